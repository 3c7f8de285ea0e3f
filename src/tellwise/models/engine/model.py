"""The default engine: read an image once, then propose sentences for any number of requests."""

import logging
import math
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from tellwise.arrays import Floats
from tellwise.errors import ModelError
from tellwise.language.lexicon import Lexicon
from tellwise.language.preloading import preload
from tellwise.models.devices import choose_device
from tellwise.models.engine.adapter import DEFAULT_LAYOUT, SHIPPED, Adapter, Role
from tellwise.models.engine.base import BaseModel, default_base
from tellwise.models.engine.context import Context
from tellwise.models.engine.controls import Controls
from tellwise.models.engine.feature_cache import FeatureCache
from tellwise.models.engine.quick import quick_model
from tellwise.models.engine.reader import Reader
from tellwise.models.engine.reading import ImageEncoder, Reading
from tellwise.models.engine.runtimes import open_backend
from tellwise.models.engine.stepper import Lane, run_searches
from tellwise.models.protocol import UNADAPTED, Job, Question
from tellwise.models.searching import SearchingModel, Try, beam_search
from tellwise.models.side_by_side import side_by_side
from tellwise.search.attempts import Attempt
from tellwise.search.beams import Proposal

# Attention's cost grows with the square of a pass's length, and so does its memory.
_FEWEST_QUESTIONS_A_PASS, _MOST_QUESTIONS_A_PASS = 3, 12
# A step reads every weight however few its rows, so more photos share it; each holds 20 MB.
_PHOTOS_ON_A_CPU = 16

_log = logging.getLogger(__name__)


class Engine(SearchingModel[Reading, Context]):
    """The frozen base model with Tellwise's adapters, on OpenVINO or PyTorch.

    It writes by default. Beside any other model, it still places and describes regions.
    """

    why_silent = "its adapter may be damaged"

    def __init__(
        self, base: BaseModel, adapter: Adapter, device: str, folder: Path | None = None
    ) -> None:
        """`folder` may hold region and fusion adapters to use in place of the shipped ones."""
        self.base = base
        self.device = device
        self.reader = Reader(base, open_backend(base, adapter, device))
        self.encoder = ImageEncoder(base, device, self.reader)
        self._adapters: dict[str, Adapter] = {Role.CAPTION: adapter}
        self._active_adapter: str = Role.CAPTION
        self._prompted = WeakKeyDictionary[Context, dict[str, Context]]()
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
    def _quick_encoder(self) -> ImageEncoder:
        quick = quick_model(self.base)
        return ImageEncoder(quick, self.device, self.reader) if quick else self.encoder

    @property
    def batch_size(self) -> int:
        return max(self.reader.backend.batch_size, _PHOTOS_ON_A_CPU)

    def encode(self, picture: Image.Image) -> Reading:
        preload()
        return Reading(picture, self.encoder)

    def quickly(self, encoded: Reading) -> Reading:
        if self._quick_encoder is self.encoder:
            return encoded
        encoded.quick = encoded.quick or Reading(encoded.picture, self._quick_encoder)
        return encoded.quick

    def start(self, encoded: Reading) -> Context:
        return encoded.context

    def prefetch(self, encoded: Sequence[Reading]) -> None:
        unread = [each for each in encoded if not each.has_features]
        for encoder in {each.encoder for each in unread}:
            encoder.read([each for each in unread if each.encoder is encoder])

    def cached_encoder(
        self, files: Sequence[Path], *, regions: bool = False
    ) -> Callable[[Path, Image.Image], Reading]:
        cache = FeatureCache(self.base, self.device, self.encoder, patches=regions)
        cache.fill(files)

        def encode(file: Path, picture: Image.Image) -> Reading:
            reading = self.encode(picture)
            reading.features = cache[file]
            return reading

        return encode

    def search(self, tries: Sequence[Try[Context]], lexicon: Lexicon) -> list[list[Proposal]]:
        jobs = self._with_prompts_read([each.job for each in tries])
        lanes = [self._lane(job, it.attempt, lexicon) for job, it in zip(jobs, tries, strict=True)]
        for adapter in dict.fromkeys(job.adapter for job in jobs):
            self._use_adapter(adapter)
            own = [lane for lane, job in zip(lanes, jobs, strict=True) if job.adapter == adapter]
            run_searches(self.base, self.reader.backend, own)
        return [lane.search.finished for lane in lanes]

    def has_own(self, role: Role) -> bool:
        """Whether the user's adapter takes the place of the shipped one."""
        return bool(self._folder and role.file(self._folder).exists())

    def is_fine_tuned(self, job: Job[Context]) -> bool:
        return job.adapter != UNADAPTED and self.has_own(Role(job.adapter or Role.CAPTION))

    def ask(self, asked: Sequence[tuple[Reading, Sequence[Question]]]) -> list[list[Floats]]:
        """The base model answers, in passes that keep all the back end's streams busy."""
        streams = self.reader.backend.streams
        share = math.ceil(sum(len(questions) for _, questions in asked) / streams)
        size = min(max(share, _FEWEST_QUESTIONS_A_PASS), _MOST_QUESTIONS_A_PASS)
        passes = [
            (reading.context, [questions[at] for at in part])
            for reading, questions in asked
            for part in np.array_split(range(len(questions)), math.ceil(len(questions) / size))
        ]
        answers = chain(*self.reader.answer_all(passes))
        return [list(islice(answers, len(questions))) for _, questions in asked]

    def likelihood(self, job: Job[Context], sentences: Sequence[str]) -> list[Floats]:
        """Under only those controls that the user asked for."""
        (job,) = self._with_prompts_read([job])
        self._use_adapter(job.adapter)
        steering = Controls(job.attempts[0].aim, job.request.level)
        return self.reader.logprobs(job.start, sentences, steering)

    def _with_prompts_read(self, jobs: Sequence[Job[Context]]) -> list[Job[Context]]:
        """A picture's latest prompts are kept, for the next rung of the ladder."""
        prompts: dict[Context, dict[str, None]] = defaultdict(dict)
        for job in jobs:
            if job.prompt:
                prompts[job.start][job.prompt] = None
        unread = [
            (image, list(own))
            for image, own in prompts.items()
            if own.keys() - self._prompted.get(image, {})
        ]
        read = side_by_side(
            lambda it: self.reader.prompted(*it), unread, self.reader.backend.streams
        )
        for (image, own), contexts in zip(unread, read, strict=True):
            self._prompted[image] = dict(zip(own, contexts, strict=True))
        return [
            replace(job, start=self._prompted[job.start][job.prompt]) if job.prompt else job
            for job in jobs
        ]

    def _use_adapter(self, name: str) -> None:
        name = name or Role.CAPTION
        if name not in self._adapters:
            self._adapters[name] = (
                Adapter.untrained(self.base.decoder, self._adapters[Role.CAPTION].layout)
                if name == UNADAPTED
                else _own_or_shipped(self.base, Role(name), self._folder)
            )
        if name != self._active_adapter:
            self.reader.backend.set_adapter(self._adapters[name])
            self._active_adapter = name

    def _lane(self, job: Job[Context], attempt: Attempt, lexicon: Lexicon) -> Lane:
        search = beam_search(self.base, job, attempt, lexicon)
        steering = Controls(attempt.aim, job.request.level or attempt.level)
        return Lane(job.start, steering, search, attempt.guidance)


def _own_or_shipped(base: BaseModel, role: Role, folder: Path | None) -> Adapter:
    return Adapter.load(folder if folder and role.file(folder).exists() else SHIPPED, base, role)
