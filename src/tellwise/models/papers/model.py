"""What the published architectures share, as models."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from PIL import Image

from tellwise.language.lexicon import Lexicon
from tellwise.models.papers.features import Eyes
from tellwise.models.papers.network import Inputs, Network
from tellwise.models.protocol import Job, Model
from tellwise.models.torch_devices import torch_device
from tellwise.search.beams import Proposal
from tellwise.search.ladder import best_first


class PaperModel(Model[Inputs, Inputs]):
    """A trained network with its image backbone. It writes for one job at a time."""

    network_type: ClassVar[type[Network[Any]]]

    def __init__(self, network: Any) -> None:
        self.network = network
        self.eyes = Eyes(network.recipe.sight)

    @classmethod
    def load(cls, path: Path, device: str) -> Self:
        return cls(cls.network_type.load(path).to(torch_device(device)))

    def encode(self, picture: Image.Image | Path) -> Inputs:
        """A file's features are cached."""
        features = self.eyes.cached(picture) if isinstance(picture, Path) else self.eyes(picture)
        inputs: Inputs = self.network.take(features)
        return inputs

    def cached_encoder(
        self, files: Sequence[Path], *, regions: bool = False
    ) -> Callable[[Path, Image.Image], Inputs]:
        return lambda file, _: self.encode(file)

    @abstractmethod
    def sentences(self, job: Job[Inputs], count: int, lexicon: Lexicon) -> list[Proposal]:
        """From 1 to `count`. The first is the same whatever the count."""

    def propose(self, jobs: Sequence[Job[Inputs]], lexicon: Lexicon) -> list[list[Proposal]]:
        return self.propose_many(jobs, 1, lexicon)

    def propose_many(
        self, jobs: Sequence[Job[Inputs]], count: int, lexicon: Lexicon
    ) -> list[list[Proposal]]:
        return [self.sentences(job, count, lexicon) for job in jobs]


def pool_of(first: Proposal, others: Iterable[Proposal], count: int) -> list[Proposal]:
    """The first, and then the best of the other wordings that meet the limits."""
    kept = {first.sentence: first}
    for each in best_first(others):
        if not each.checked.shortfall:
            kept.setdefault(each.sentence, each)
    return list(kept.values())[:count]
