"""What a published architecture offers the rest of Tellwise."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from PIL import Image

from tellwise.arrays import Floats
from tellwise.boxes import Box
from tellwise.language.lexicon import Lexicon
from tellwise.models.engine.torch_backend.runtime import torch_device
from tellwise.models.papers.features import Eyes
from tellwise.models.papers.network import Inputs, Network
from tellwise.request import Request
from tellwise.results import Caption, Region
from tellwise.search.beams import Proposal
from tellwise.search.frame import Frame


@dataclass(frozen=True)
class Ask:
    """One sentence to find."""

    encoded: Inputs
    request: Request

    @cached_property
    def frame(self) -> Frame:
        return Frame.of(self.request)


class Said(NamedTuple):
    phrase: str
    attribute: str


Described = tuple[Box, float, Said]
"""A box in shares of the image's sides, its confidence, and what is said of it."""


class PaperModel(ABC):
    """A `Writer`. The methods that raise NotImplementedError serve abilities in `catalogue`."""

    network_type: ClassVar[type[Network[Any]]]

    def __init__(self, network: Any) -> None:
        self.network = network
        self.eyes = Eyes(network.recipe.sight)

    @classmethod
    def load(cls, path: Path, device: str) -> Self:
        return cls(cls.network_type.load(path).to(torch_device(device)))

    def encode(self, image: Image.Image | Path) -> Inputs:
        """A file's features are cached."""
        features = self.eyes.cached(image) if isinstance(image, Path) else self.eyes(image)
        inputs: Inputs = self.network.take(features)
        return inputs

    def job(self, encoded: Inputs, request: Request) -> Ask:
        return Ask(encoded, request)

    @abstractmethod
    def propose(self, ask: Ask, count: int, lexicon: Lexicon) -> list[Proposal]:
        """From 1 to `count` sentences. The first is the same whatever the count."""

    @abstractmethod
    def likelihood(self, job: Ask, sentences: Sequence[str]) -> list[Floats]:
        """Each word's log-probability."""

    def attention(self, encoded: Inputs, text: str, spans: Sequence[tuple[int, int]]) -> Floats:
        """Where it looks as it writes each span of characters: [spans, rows, columns]."""
        raise NotImplementedError

    def regions(
        self, encoded: Inputs, boxes: Sequence[Box], request: Request, most: int | None = None
    ) -> list[Described]:
        """These boxes, or with none the surest that it finds."""
        raise NotImplementedError

    def describe_regions(
        self, encoded: Inputs, boxes: Sequence[Box], request: Request, lexicon: Lexicon
    ) -> tuple[Caption, list[Region]]:
        """A sentence fused from these boxes, or from those that it finds; all in shares."""
        raise NotImplementedError

    def best(self, jobs: Sequence[Ask], lexicon: Lexicon) -> list[Caption]:
        return [self.propose(job, 1, lexicon)[0].checked.caption for job in jobs]

    def propose_many(
        self, jobs: Sequence[Ask], count: int, lexicon: Lexicon
    ) -> list[list[Proposal]]:
        return [self.propose(job, count, lexicon) for job in jobs]


def best_first(proposals: Iterable[Proposal]) -> list[Proposal]:
    return sorted(proposals, key=lambda each: (each.checked.shortfall, -each.score))


def pool_of(first: Proposal, others: Iterable[Proposal], count: int) -> list[Proposal]:
    """The first, and then the best of the other wordings that meet the limits."""
    kept = {first.sentence: first}
    for each in best_first(others):
        if not each.checked.shortfall:
            kept.setdefault(each.sentence, each)
    return list(kept.values())[:count]
