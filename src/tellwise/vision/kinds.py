"""What kind of picture it is, by a linear probe on the mean of the engine's image tokens."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from tellwise.arrays import Floats, log_softmax
from tellwise.errors import ModelError

SHIPPED = Path(__file__).parent / "data" / "kinds.safetensors"

GENRES = {
    "photo": "photo",
    "screenshot": "screenshot",
    **dict.fromkeys(
        ("bar chart", "line chart", "pie chart", "scatter plot", "map", "table", "chart"), "chart"
    ),
    "diagram": "diagram",
    **dict.fromkeys(("book cover", "poster", "receipt", "page", "meme"), "document"),
    "artwork": "art",
    "logo": "logo",
}
"""What a caption may call a picture, and the kind that results give for it."""

GRAPHIC_KINDS = frozenset({"screenshot", "chart", "diagram"})
"""Those that consist of their text, where the others only have some."""

_VERSION = 1
# With less of its kind's probability than this, a bar chart is only called a chart.
_SURE_OF_GENRE = 0.7


class Genre(NamedTuple):
    name: str
    kind: str
    chance: float = 1.0
    """That the kind is right."""


def genre_of(tokens: Floats, model: str) -> Genre | None:
    """None if the probe was fitted to another base model's tokens, [tokens, width]."""
    probe = Probe.load(SHIPPED)
    return probe.genre(tokens.mean(0)) if probe.model == model else None


@dataclass(frozen=True)
class Probe:
    weight: Floats
    """[genres, width], for a mean token of length 1."""
    bias: Floats
    genres: tuple[str, ...]
    model: str

    def genre(self, mean: Floats) -> Genre:
        logits = self.weight @ (mean / np.linalg.norm(mean)) + self.bias
        chances = dict(zip(self.genres, np.exp(log_softmax(logits)).tolist(), strict=True))
        kinds: Counter[str] = Counter()
        for genre, chance in chances.items():
            kinds[GENRES[genre]] += chance
        ((kind, chance),) = kinds.most_common(1)
        name = max((it for it in chances if GENRES[it] == kind), key=chances.__getitem__)
        return Genre(name if chances[name] >= _SURE_OF_GENRE * chance else kind, kind, chance)

    def save(self, path: Path) -> None:
        about = {"version": _VERSION, "model": self.model, "genres": self.genres}
        weights = {"weight": self.weight, "bias": self.bias}
        dense = {name: np.ascontiguousarray(it, np.float32) for name, it in weights.items()}
        save_file(dense, path, {"probe": json.dumps(about)})

    @staticmethod
    @cache
    def load(path: Path) -> "Probe":
        with safe_open(path, "np") as file:
            about = json.loads(file.metadata()["probe"])
            if about["version"] != _VERSION:
                raise ModelError(f"{path} is not version {_VERSION} of the probe")
            weight, bias = file.get_tensor("weight"), file.get_tensor("bias")
        return Probe(weight, bias, tuple(about["genres"]), about["model"])
