"""The trained part of the default engine, and its file format.

Low-rank updates (LoRA) and control embeddings in the decoder's upper layers. They act on caption
tokens only, so an image's prefix is the same for every beam, request and adapter.
"""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tellwise.arrays import Floats
from tellwise.errors import ModelError
from tellwise.models.engine import controls
from tellwise.models.engine.base import BaseModel, DecoderShape
from tellwise.storage import replacing

SHIPPED = Path(__file__).parent / "data"

_FORMAT = "tellwise-adapter"
_VERSION = 1


class Role(StrEnum):
    """What an adapter writes. The value names its file, and any command that trains it."""

    CAPTION = "adapter"
    REGION = "region-adapter"
    FUSION = "fusion-adapter"
    DETAIL = "detail-adapter"
    ALT_TEXT = "alt-text-adapter"

    def file(self, folder: Path) -> Path:
        return folder / f"{self}.safetensors"


@dataclass(frozen=True)
class Layout:
    first_layer: int
    rank: int

    def shapes(self, decoder: DecoderShape) -> dict[str, tuple[int, int]]:
        """Each weight's name and its [outputs, inputs]."""
        shapes = {}
        for layer in range(self.first_layer, decoder.layers):
            shapes[f"{layer}_controls"] = (decoder.width, controls.WIDTH)
            for projection, (inputs, outputs) in decoder.projections.items():
                shapes[f"{layer}_{projection}_a"] = (self.rank, inputs)
                shapes[f"{layer}_{projection}_b"] = (outputs, self.rank)
        return shapes


# Leaving the lower layers alone spares them the backward pass.
DEFAULT_LAYOUT = Layout(first_layer=12, rank=8)


@dataclass(frozen=True)
class Adapter:
    layout: Layout
    weights: dict[str, Floats]

    @classmethod
    def untrained(cls, decoder: DecoderShape, layout: Layout, seed: int = 0) -> "Adapter":
        """An adapter that changes nothing yet."""
        random = np.random.default_rng(seed)
        weights = {
            name: random.standard_normal(shape, np.float32) * np.float32(shape[1] ** -0.5)
            if name.endswith("_a")
            else np.zeros(shape, np.float32)
            for name, shape in layout.shapes(decoder).items()
        }
        return cls(layout, weights)

    @classmethod
    def load(cls, folder: Path, base: BaseModel, role: Role = Role.CAPTION) -> "Adapter":
        path = role.file(folder)
        if not path.is_file():
            raise ModelError(f"{folder}: no {path.name} here; `tellwise train {role}` makes one")
        try:
            with safe_open(path, "np") as file:
                about = file.metadata() or {}
                names = file.keys()
                weights = {name: file.get_tensor(name).astype(np.float32) for name in names}
            if about["format"] != _FORMAT:
                raise KeyError(about["format"])
            if int(about["version"]) > _VERSION:
                raise ModelError(f"{path}: made by a newer Tellwise; upgrade to use it")
            layout = Layout(int(about["first_layer"]), int(about["rank"]))
            trained_on = about["base"]
        except (SafetensorError, OSError, KeyError, ValueError) as error:
            raise ModelError(f"{path}: damaged, or not a Tellwise adapter") from error
        shapes = {name: weight.shape for name, weight in weights.items()}
        if trained_on != base.name or shapes != layout.shapes(base.decoder):
            raise ModelError(f"{path}: does not fit {base.name} (trained on {trained_on})")
        return cls(layout, weights)

    def save(self, folder: Path, base: BaseModel, role: Role = Role.CAPTION) -> None:
        about = {
            "format": _FORMAT,
            "version": str(_VERSION),
            "base": base.name,
            "first_layer": str(self.layout.first_layer),
            "rank": str(self.layout.rank),
        }
        halves = {name: weight.astype(np.float16) for name, weight in self.weights.items()}
        with replacing(role.file(folder)) as draft:
            draft.write_bytes(save(halves, about))
