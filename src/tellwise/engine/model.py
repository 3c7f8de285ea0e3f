"""The default engine: encode an image once, then propose captions for any number of requests."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from PIL import Image

from tellwise.arrays import Floats, Pixels
from tellwise.engine.adapter import DEFAULT_LAYOUT, SHIPPED, Adapter
from tellwise.engine.backend import HIDDEN, Memory, choose_device, open_backend, open_encoder
from tellwise.engine.base import BaseModel, Features, default_base
from tellwise.engine.controls import Controls
from tellwise.engine.prompt import prefix_tokens
from tellwise.engine.stepper import Lane, run_searches
from tellwise.errors import ModelError
from tellwise.language.lexicon import Lexicon
from tellwise.request import Request
from tellwise.results import Caption
from tellwise.search.attempts import Attempt, plan
from tellwise.search.beams import BeamSearch, Proposal
from tellwise.search.frame import Frame
from tellwise.search.limits import check, heirs

UNADAPTED = "base"
"""The model name that stands for the base model with no adapter."""

PHOTOS_AT_ONCE = 8
# More rows a step are hardly cheaper each, and every one holds memory.
_ROWS_AT_ONCE = 64

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Encoded:
    prefix: Memory


class Engine:
    def __init__(self, base: BaseModel, adapter: Adapter, device: str) -> None:
        self.base = base
        self.device = device
        self._backend = open_backend(base, adapter, device)
        _log.info("Using %s", self._backend.description)

    @classmethod
    def open(cls, model: str | os.PathLike[str] | None, device: str) -> "Engine":
        device = choose_device(device)
        if model is not None and model != UNADAPTED and not Path(model).is_dir():
            raise ModelError(f"{model}: no such folder")
        base = default_base()
        if model == UNADAPTED:
            return cls(base, Adapter.untrained(base.decoder, DEFAULT_LAYOUT), device)
        return cls(base, Adapter.load(SHIPPED if model is None else Path(model), base), device)

    @cached_property
    def encoder(self) -> Callable[[Pixels], Features]:
        return open_encoder(self.base, self.device)

    def encode(self, image: Image.Image) -> Encoded:
        return self.read(self.encoder(self.base.pixels(image)).tokens)

    def read(self, image_tokens: Floats) -> Encoded:
        """Pass the image's tokens and the prompt through the frozen decoder."""
        tokens = prefix_tokens(self.base, image_tokens)
        shape = self.base.decoder
        # One hidden slot stands for no memory, since back ends dislike empty arrays.
        nothing = self._backend.zeros((shape.layers, 2, 1, shape.key_heads, 1, shape.head_width))
        bias = np.pad(tokens.bias, ((0, 0), (0, 0), (1, 0)), constant_values=HIDDEN)
        return Encoded(self._backend.decode(replace(tokens, bias=bias), nothing)[1])

    def propose(
        self, jobs: Sequence[tuple[Encoded, Request]], lexicon: Lexicon
    ) -> list[list[Proposal]]:
        """Each job's captions, never none: those that meet its limits first, then the nearest."""
        frames = [Frame.of(request) for _, request in jobs]
        plans = [plan(request, frame) for (_, request), frame in zip(jobs, frames, strict=True)]
        found: list[list[Proposal]] = [[] for _ in jobs]
        for attempts in zip(*plans, strict=True):
            lanes = {
                index: self._lane(*jobs[index], frames[index], attempt, lexicon)
                for index, attempt in enumerate(attempts)
                if not found[index] or (found[index][0].checked.shortfall and not attempt.relaxed)
            }
            for batch in _batches(list(lanes.values())):
                run_searches(self.base, self._backend, batch)
            for index, lane in lanes.items():
                found[index] += lane.search.finished
                found[index].sort(key=lambda each: (each.checked.shortfall, -each.score))
        if not all(found):
            raise ModelError("the model wrote no sentence; its adapter may be damaged")
        return found

    def best(self, jobs: Sequence[tuple[Encoded, Request]], lexicon: Lexicon) -> list[Caption]:
        return [candidates[0].checked.caption for candidates in self.propose(jobs, lexicon)]

    def _lane(
        self, image: Encoded, request: Request, frame: Frame, attempt: Attempt, lexicon: Lexicon
    ) -> Lane:
        search = BeamSearch(
            self.base,
            attempt.rules,
            attempt.width,
            partial(check, request=request, frame=frame, lexicon=lexicon),
            self._heir_tokens(request),
        )
        return Lane(image.prefix, Controls(attempt.aim, request.level), search, attempt.guidance)

    def _heir_tokens(self, request: Request) -> dict[int, int]:
        pairs = (
            (self.base.tokens(f" {word}"), self.base.tokens(f" {heir}"))
            for word, heir in heirs(request).items()
        )
        return {word[0]: heir[0] for word, heir in pairs if len(word) == len(heir) == 1}


def _batches(lanes: Sequence[Lane]) -> Iterator[list[Lane]]:
    """Lanes of one size together, since a step pads every lane to its widest."""
    by_rows = defaultdict(list)
    for lane in lanes:
        by_rows[lane.rows].append(lane)
    for rows, alike in by_rows.items():
        together = max(_ROWS_AT_ONCE // rows, 1)
        yield from (alike[start : start + together] for start in range(0, len(alike), together))
