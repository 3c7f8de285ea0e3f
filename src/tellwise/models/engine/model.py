"""The default engine: read an image once, then propose sentences for any number of requests."""

import logging
import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, zip_longest
from pathlib import Path

from PIL import Image

from tellwise.arrays import Floats, Pixels
from tellwise.errors import ModelError
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import distance_from_level
from tellwise.models.engine.adapter import DEFAULT_LAYOUT, SHIPPED, Adapter, Role
from tellwise.models.engine.backend import choose_device, open_backend, open_encoder
from tellwise.models.engine.base import BaseModel, Features, default_base
from tellwise.models.engine.context import Context
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.reader import Reader
from tellwise.models.engine.side_by_side import side_by_side
from tellwise.models.engine.stepper import Lane, run_searches
from tellwise.request import Request
from tellwise.results import Caption
from tellwise.search.attempts import Attempt, plan, variations
from tellwise.search.beams import BeamSearch, Proposal
from tellwise.search.frame import Frame
from tellwise.search.limits import check, substitutes
from tellwise.search.mentions import Mentions

UNADAPTED = "base"
"""The model name that stands for the base model with no adapter."""

PHOTOS_AT_ONCE = 8
# More rows a step are hardly cheaper each, and every one holds memory.
_ROWS_AT_ONCE = 64

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """One sentence to find."""

    context: Context
    request: Request
    mentions: Mentions | None = None
    planner: Callable[[Request, Frame], list[Attempt]] = plan

    @cached_property
    def frame(self) -> Frame:
        return Frame.of(self.request)

    @cached_property
    def attempts(self) -> list[Attempt]:
        return self.planner(self.request, self.frame)


class Engine:
    def __init__(
        self, base: BaseModel, adapter: Adapter, device: str, folder: Path | None = None
    ) -> None:
        """`folder` may hold region and fusion adapters to use in place of the shipped ones."""
        self.base = base
        self.device = device
        self.reader = Reader(base, open_backend(base, adapter, device))
        self._adapters = {Role.CAPTION: adapter}
        self._active_role = Role.CAPTION
        self._folder = folder
        _log.info("Using %s", self.reader.backend.description)

    @classmethod
    def open(cls, model: str | os.PathLike[str] | None, device: str) -> "Engine":
        device = choose_device(device)
        folder = None if model is None or model == UNADAPTED else Path(model)
        if folder and not folder.is_dir():
            raise ModelError(f"{model}: no such folder")
        if folder and not any(role.file(folder).exists() for role in Role):
            raise ModelError(f"{model}: no adapter here; `tellwise train adapter` makes one")
        base = default_base()
        if model == UNADAPTED:
            return cls(base, Adapter.untrained(base.decoder, DEFAULT_LAYOUT), device)
        return cls(base, _own_or_shipped(base, Role.CAPTION, folder), device, folder)

    @cached_property
    def encoder(self) -> Callable[[Pixels], Features]:
        return open_encoder(self.base, self.device)

    @cached_property
    def _shared_encoder(self) -> Callable[[Pixels], Features]:
        vars(self).pop("encoder", None)  # each holds its own 150 MB, and it reopens in a moment
        return open_encoder(self.base, self.device, shared=True)

    def read(self, pictures: Sequence[Image.Image]) -> list[tuple[Features, Context]]:
        """Side by side, which suits many pictures; for one, `encoder` is quicker."""
        streams = self.reader.backend.streams
        encode = self._shared_encoder if streams > 1 else self.encoder

        def read(picture: Image.Image) -> tuple[Features, Context]:
            features = encode(self.base.pixels(picture))
            return features, self.reader.image(features.tokens)

        return side_by_side(read, pictures, streams)

    def propose(
        self, jobs: Sequence[Job], lexicon: Lexicon, role: Role = Role.CAPTION
    ) -> list[list[Proposal]]:
        """Each job's captions, never none: those that meet its limits first, then the nearest."""
        found: list[list[Proposal]] = [[] for _ in jobs]
        for attempts in zip_longest(*(job.attempts for job in jobs)):
            open_jobs = [
                (job, attempt, own)
                for job, attempt, own in zip(jobs, attempts, found, strict=True)
                if attempt and (not own or (own[0].checked.shortfall and not attempt.relaxed))
            ]
            searched = self._search([each[:2] for each in open_jobs], lexicon, role)
            for (_, _, own), more in zip(open_jobs, searched, strict=True):
                own[:] = _best_first(own + more)
        if not all(found):
            raise ModelError("the model wrote no sentence; its adapter may be damaged")
        return found

    def search_once(
        self, jobs: Sequence[Job], lexicon: Lexicon, role: Role
    ) -> list[list[Proposal]]:
        """The sentences of each job's first and cheapest search, which may find none."""
        asked = [(job, replace(job.attempts[0], enough=2)) for job in jobs]
        return list(map(_best_first, self._search(asked, lexicon, role)))

    def has_own(self, role: Role) -> bool:
        """Whether the user's adapter takes the place of the shipped one."""
        return bool(self._folder and role.file(self._folder).exists())

    def best(self, jobs: Sequence[Job], lexicon: Lexicon) -> list[Caption]:
        return [proposals[0].checked.caption for proposals in self.propose(jobs, lexicon)]

    def propose_many(
        self, jobs: Sequence[Job], count: int, lexicon: Lexicon
    ) -> list[list[Proposal]]:
        """Up to `count` distinct captions a job that meet its limits, or else only the nearest.

        The first is the one that `best` gives.
        """
        found = self.propose(jobs, lexicon)
        varied = [variations(job.request, job.attempts[0], count) for job in jobs]
        asked = [(job, each) for job, some in zip(jobs, varied, strict=True) for each in some]
        searched = iter(self._search(asked, lexicon, Role.CAPTION))
        pools = []
        for job, own, some in zip(jobs, found, varied, strict=True):
            by_search = [_best_first(next(searched)) for _ in some]
            shares = [it[: attempt.enough] for it, attempt in zip(by_search, some, strict=True)]
            pool = _distinct(chain(own[:1], *reversed(shares), own, *by_search))
            if 0 < len(pool) < count:
                wide = replace(job.attempts[1], width=count, enough=count + len(pool))
                (more,) = self._search([(job, wide)], lexicon, Role.CAPTION)
                pool = _distinct(pool + _best_first(more))
            pools.append(pool[:count] or own[:1])
        return pools

    def likelihood(
        self, job: Job, sentences: Sequence[str], role: Role = Role.CAPTION
    ) -> list[Floats]:
        """Each token's log-probability, under only those controls that the user asked for."""
        self._use_adapter(role)
        steering = Controls(job.attempts[0].aim, job.request.level)
        return self.reader.logprobs(job.context, sentences, steering)

    def _use_adapter(self, role: Role) -> None:
        if role not in self._adapters:
            self._adapters[role] = _own_or_shipped(self.base, role, self._folder)
        if role is not self._active_role:
            self.reader.backend.set_adapter(self._adapters[role])
            self._active_role = role

    def _search(
        self, asked: Sequence[tuple[Job, Attempt]], lexicon: Lexicon, role: Role
    ) -> list[list[Proposal]]:
        self._use_adapter(role)
        lanes = [self._lane(job, attempt, lexicon) for job, attempt in asked]
        backend = self.reader.backend
        batches = _batches(lanes, backend.streams)
        side_by_side(partial(run_searches, self.base, backend), batches, backend.streams)
        return [lane.search.finished for lane in lanes]

    def _lane(self, job: Job, attempt: Attempt, lexicon: Lexicon) -> Lane:
        def off_level(text: str) -> float:
            return attempt.pull * distance_from_level(text, job.request.level or 0, lexicon)

        search = BeamSearch(
            self.base,
            attempt.rules,
            attempt.width,
            partial(check, request=job.request, frame=job.frame, lexicon=lexicon),
            self._substitute_tokens(job.request),
            job.mentions,
            attempt.enough,
            off_level if attempt.pull else None,
        )
        steering = Controls(attempt.aim, job.request.level or attempt.level)
        return Lane(job.context, steering, search, attempt.guidance)

    def _substitute_tokens(self, request: Request) -> dict[int, int]:
        pairs = (
            (self.base.tokens(f" {word}"), self.base.tokens(f" {substitute}"))
            for word, substitute in substitutes(request).items()
        )
        return {
            word[0]: substitute[0]
            for word, substitute in pairs
            if len(word) == len(substitute) == 1
        }


def _own_or_shipped(base: BaseModel, role: Role, folder: Path | None) -> Adapter:
    return Adapter.load(folder if folder and role.file(folder).exists() else SHIPPED, base, role)


def _best_first(proposals: Sequence[Proposal]) -> list[Proposal]:
    return sorted(proposals, key=lambda each: (each.checked.shortfall, -each.score))


def _distinct(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Of those that meet the limits, the first of each wording."""
    kept: dict[str, Proposal] = {}
    for each in proposals:
        if not each.checked.shortfall:
            kept.setdefault(each.sentence.lower().replace(",", ""), each)
    return list(kept.values())


def _batches(lanes: Sequence[Lane], streams: int) -> list[list[Lane]]:
    """Lanes of one size together, since a step pads every lane to its widest.

    The largest come first, so that the streams end at about the same time.
    """
    by_rows = defaultdict(list)
    for lane in lanes:
        by_rows[lane.rows].append(lane)
    most_rows = min(_ROWS_AT_ONCE, sum(lane.rows for lane in lanes) / streams)
    batches = []
    for rows, alike in by_rows.items():
        count = min(math.ceil(rows * len(alike) / most_rows), len(alike))
        batches += [alike[start::count] for start in range(count)]
    return sorted(batches, key=lambda batch: -batch[0].rows * len(batch))
