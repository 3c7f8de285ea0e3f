"""The boundary that hides every model. Code above it asks what a model can do, never which it is.

A model is known by its `Spec` before it is loaded, so a wrong request is refused without waiting.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple

from PIL import Image
from typing_extensions import TypeVar

from tellwise.arrays import Floats
from tellwise.boxes import Box
from tellwise.images import SEEN_SIDE
from tellwise.language.lexicon import Lexicon
from tellwise.request import Request
from tellwise.results import Caption, Region
from tellwise.search.attempts import Attempt, in_language, plan
from tellwise.search.beams import Proposal
from tellwise.search.frame import Frame
from tellwise.search.limits import check
from tellwise.search.mentions import Mentions

UNADAPTED = "base"
"""The name of the default engine with no adapter."""
PHOTOS_AT_ONCE = 8
"""How many pictures a model is given together, unless its `batch_size` is larger."""

Encoded = TypeVar("Encoded", default=Any)
"""A picture as one model holds it."""
Start = TypeVar("Start", default=Any)
"""What one model begins a sentence from. For most it is the encoded picture."""

Question = tuple[str, Sequence[str]]
"""Its text, and the answers among which the model's probability is shared out."""


class Ability(StrEnum):
    """What a model can do beyond a caption of a given length. Each value completes "cannot"."""

    # What users may ask of it
    IMAGEABILITY = "set the imageability"
    FOCUS = "focus on a box"
    EXPLAIN = "explain a caption"
    GRAD_CAM = "explain by Grad-CAM"
    DESCRIBE = "describe regions"
    INSTRUCTION = "follow an instruction"
    LANGUAGE = "write in another language"

    # The optional methods of `Model`
    ASK = "answer questions"
    LIKELIHOOD = "score a given sentence"
    ATTENTION = "show where it looked"
    REGIONS = "find regions"

    # The optional fields of a `Job`
    PROMPT = "write after a given prompt"
    ADAPTERS = "write through the default engine's adapters and weighted attention"


@dataclass(frozen=True)
class Spec:
    """A model that has not been loaded yet."""

    name: str
    """The same from any working folder, and fit to be stored: it holds no secret."""
    label: str
    """What messages call it."""
    abilities: frozenset[Ability]
    load: Callable[[str], "Model"]
    """Takes the device."""
    input_side: int = SEEN_SIDE
    """A picture need not be decoded any larger than this on its shorter side."""
    is_remote: bool = False
    """Another process runs it, so the device does not matter to it."""
    notice: str = ""
    """What the user must be told, once, before it is shown a picture."""


@dataclass(frozen=True)
class Job(Generic[Start]):
    """One sentence to write."""

    start: Start
    request: Request
    mentions: Mentions | None = None
    """Things to steer it toward naming."""
    planner: Callable[[Request, Frame], list[Attempt]] = plan
    prompt: str = ""
    """Takes the place of "Caption this image."."""
    adapter: str = ""
    """An `engine.adapter.Role`, or UNADAPTED; by default the one for captions."""

    @cached_property
    def frame(self) -> Frame:
        return Frame.of(self.request)

    @cached_property
    def attempts(self) -> list[Attempt]:
        """The rungs of its retry ladder."""
        return in_language(self.planner(self.request, self.frame), self.request)

    def proposal(self, sentence: str, score: float, lexicon: Lexicon) -> Proposal:
        """A sentence, measured against the limits."""
        return Proposal(check(sentence, self.request, self.frame, lexicon), score, sentence)


class Said(NamedTuple):
    phrase: str
    attribute: str


Described = tuple[Box, float, Said]
"""A box in shares of the image's sides, its confidence, and what is said of it."""


class Model(ABC, Generic[Encoded, Start]):
    """A loaded model. Only `encode` and `propose` are required."""

    @abstractmethod
    def encode(self, picture: Image.Image) -> Encoded:
        """It may put the work off until the result is used."""

    @abstractmethod
    def propose(self, jobs: Sequence[Job[Start]], lexicon: Lexicon) -> list[list[Proposal]]:
        """Each job's sentences, never none: those that meet its limits first, then the nearest."""

    @property
    def batch_size(self) -> int:
        """How many pictures it is best given together."""
        return PHOTOS_AT_ONCE

    def quickly(self, encoded: Encoded) -> Encoded:
        """The picture as `--effort quick` may see it, at less cost and in less detail."""
        return encoded

    def start(self, encoded: Encoded) -> Start:
        return encoded  # type: ignore[return-value]

    def prefetch(self, encoded: Sequence[Encoded]) -> None:
        """Do now, for all of these together, the work that `encode` put off."""

    def cached_encoder(
        self, files: Sequence[Path], *, regions: bool = False
    ) -> Callable[[Path, Image.Image], Encoded]:
        """As `encode`, for a dataset's files, whose features a model may keep on disk."""
        return lambda _, picture: self.encode(picture)

    def propose_many(
        self, jobs: Sequence[Job[Start]], count: int, lexicon: Lexicon
    ) -> list[list[Proposal]]:
        """For each job, from 1 to `count` distinct sentences. The first is that of `propose`."""
        return [found[:count] for found in self.propose(jobs, lexicon)]

    def search_once(self, jobs: Sequence[Job[Start]], lexicon: Lexicon) -> list[list[Proposal]]:
        """A cheap try for each job, which may find nothing."""
        return self.propose(jobs, lexicon)

    def is_fine_tuned(self, job: Job[Start]) -> bool:
        """Whether weights that the user trained write it. The checks may not know their words."""
        return False

    def ask(self, asked: Sequence[tuple[Encoded, Sequence[Question]]]) -> list[list[Floats]]:
        """ASK: for each question about each picture, the log-probability of each answer."""
        raise NotImplementedError

    def likelihood(self, job: Job[Start], sentences: Sequence[str]) -> list[Floats]:
        """LIKELIHOOD: the log-probability of each token of each sentence."""
        raise NotImplementedError

    def attention(self, encoded: Encoded, text: str, spans: Sequence[tuple[int, int]]) -> Floats:
        """ATTENTION: where it looks at each span of characters: [spans, rows, columns]."""
        raise NotImplementedError

    def regions(
        self, encoded: Encoded, boxes: Sequence[Box], request: Request, most: int | None = None
    ) -> list[Described]:
        """REGIONS: these boxes, or with none the surest that it finds."""
        raise NotImplementedError

    def describe_regions(
        self, encoded: Encoded, boxes: Sequence[Box], request: Request, lexicon: Lexicon
    ) -> tuple[Caption, list[Region]]:
        """REGIONS: a sentence fused from these boxes, or from those that it finds."""
        raise NotImplementedError
