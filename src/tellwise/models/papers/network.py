"""What the three networks share: how they take in features, and how they are stored."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from tellwise.errors import ModelError
from tellwise.models.papers import model_file
from tellwise.models.papers.backbones import BACKBONES
from tellwise.models.papers.features import Features, Sight
from tellwise.models.papers.vocabulary import END, START, Vocabulary
from tellwise.storage import replacing

Inputs = dict[str, Tensor]
"""Features after `Network.take`, of one photo or stacked."""

IGNORED = -100


@dataclass(frozen=True)
class Recipe:
    backbone: str = field(default="siglip", metadata={"choices": BACKBONES})
    least_count: int = 5
    """Of a word in the vocabulary."""
    published_schedule: bool = False
    """Otherwise the rate rises for 3% of the run, holds until halfway, and falls."""
    bf16: bool = True
    """Where the device has it."""

    @property
    def sight(self) -> Sight:
        return Sight(self.backbone)


RecipeT = TypeVar("RecipeT", bound=Recipe)


class Reduction(nn.Module):
    """Centres and scales frozen features, and keeps at most `width` principal components."""

    mean: Tensor
    basis: Tensor

    def __init__(self, given: int, width: int) -> None:
        super().__init__()
        self.width = min(given, width)
        self.register_buffer("mean", torch.zeros(given))
        self.register_buffer("basis", torch.ones((given, width) if width < given else ()))

    def fit(self, rows: Tensor) -> None:
        self.mean = rows.mean(0)
        if self.basis.ndim:
            centred = rows - self.mean
            variances, axes = torch.linalg.eigh((centred.T @ centred).double())
            variances, axes = variances[-self.width :], axes[:, -self.width :]
            # Half-whitened. The signs are fixed so that a run can be resumed on another machine.
            scales = (variances.clamp(min=0) + 1e-3 * variances.mean() + 1e-12) ** -0.25
            self.basis = (axes * axes.sum(0).sign() * scales).float()
        spread = self(rows).square().mean().sqrt()
        self.basis = self.basis / spread if spread > 1e-6 else torch.zeros_like(self.basis)

    def forward(self, rows: Tensor) -> Tensor:
        centred = rows - self.mean
        return centred @ self.basis if self.basis.ndim else centred * self.basis


class Network(nn.Module, Generic[RecipeT]):
    """`widths` are those of the features by name, as the backbone and the detector give them."""

    architecture: ClassVar[str]
    recipe_type: ClassVar[type[Recipe]]

    def __init__(
        self, recipe: RecipeT, widths: Mapping[str, int], vocabularies: Sequence[Vocabulary]
    ) -> None:
        super().__init__()
        self.recipe, self.widths, self.vocabularies = recipe, dict(widths), list(vocabularies)
        self.reductions = nn.ModuleDict()

    def reduce(self, name: str, width: int) -> int:
        """Have this feature reduced, and return the width that it will have."""
        self.reductions[name] = reduction = Reduction(self.widths[name], width)
        return reduction.width

    def fit_reductions(self, sample: Iterable[Features]) -> None:
        rows: dict[str, list[Tensor]] = {name: [] for name in self.reductions}
        for number, features in enumerate(sample):
            for name, own in rows.items():
                given = torch.tensor(features[name]).reshape(-1, self.widths[name])
                own.append(given[number % 13 :: 13] if name == "grid" else given)
        for name, reduction in self.reductions.items():
            assert isinstance(reduction, Reduction)
            reduction.fit(torch.cat(rows[name]).float())

    def take(self, features: Features) -> Inputs:
        """One photo's inputs."""
        taken = {
            name: torch.from_numpy(np.array(values)).to(self.device).float()
            for name, values in features.items()
            if name != "grid" or name in self.reductions
        }
        return taken | {name: each(taken[name]) for name, each in self.reductions.items()}

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def save(self, folder: Path) -> None:
        about = {
            "version": str(model_file.VERSION),
            "architecture": self.architecture,
            "recipe": json.dumps(asdict(self.recipe)),
            "widths": json.dumps(self.widths),
            "vocabularies": json.dumps([each.words for each in self.vocabularies]),
        }
        weights = {name: value.contiguous() for name, value in self.state_dict().items()}
        with replacing(folder / model_file.FILE) as draft:
            draft.write_bytes(save(weights, about))

    @classmethod
    def load(cls, path: Path) -> Self:
        about = model_file.about(path)
        try:
            recipe: Any = cls.recipe_type(**json.loads(about["recipe"]))
            vocabularies = list(map(Vocabulary, json.loads(about["vocabularies"])))
            with torch.device("meta"):  # no memory is taken on the word of the file's header
                network = cls(recipe, json.loads(about["widths"]), vocabularies)
            network.load_state_dict(load_file(path), assign=True)
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise ModelError(f"{path}: damaged; its weights do not fit its settings") from error
        if recipe.backbone not in BACKBONES:
            raise ModelError(f"{path}: needs the backbone {recipe.backbone!r}; upgrade Tellwise")
        return network.eval().requires_grad_(False)


def stacked(photos: Sequence[Inputs]) -> Inputs:
    return {name: torch.stack([each[name] for each in photos]) for name in photos[0]}


def padded(rows: Sequence[Sequence[int]], fill: int, device: torch.device) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[fill] * (longest - len(row))] for row in rows], device=device)


def teacher_forced(texts: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """What a decoder reads at each step, and what it should write then."""
    read = padded([[START, *text] for text in texts], END, device)
    return read, padded([[*text, END] for text in texts], IGNORED, device)


def logprobs_of(logits: Tensor, wanted: Tensor) -> list[Any]:
    """For each row, an array of its wanted tokens' log-probabilities."""
    losses = nn.functional.cross_entropy(logits.mT, wanted, reduction="none")
    return [-row[own != IGNORED].cpu().numpy() for row, own in zip(losses, wanted, strict=True)]


class TiedWords(nn.Module):
    """One table that both embeds words and scores them."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(words, width) / width**0.5)
        self.bias = nn.Parameter(torch.zeros(words))

    def forward(self, tokens: Tensor) -> Tensor:
        return nn.functional.embedding(tokens, self.table) * math.sqrt(self.table.shape[1]) / 2

    def logits(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, self.table, self.bias).float()

    @torch.no_grad()
    def start_from(self, vectors: Tensor | None, texts: Iterable[Sequence[int]]) -> None:
        """Begin with the words' frequencies and, if given, their pretrained vectors."""
        self.bias.copy_(log_frequencies(texts, len(self.bias)))
        if vectors is not None:
            reduction = Reduction(vectors.shape[1], self.table.shape[1])
            reduction.fit(vectors)
            self.table[:, : reduction.width] = reduction(vectors) / self.table.shape[1] ** 0.5


def log_frequencies(texts: Iterable[Sequence[int]], words: int) -> Tensor:
    tokens = np.fromiter((token for text in texts for token in (*text, END)), np.int64)
    return torch.tensor(np.bincount(tokens, minlength=words) + 1.0).log().log_softmax(0).float()
