"""The encoder of `--effort quick`: the same network on a smaller tile, with a distilled update.

It makes as many image tokens as the full one and was trained to make the same, so every adapter
works with it. `scripts/distil_encoder.py` trains the update. A base model without one uses its
full encoder.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from tellwise.arrays import Floats, interpolation
from tellwise.models.engine.base import BaseModel

QUICK_UPDATE = Path(__file__).parent / "data" / "quick_encoder.safetensors"

_VERSION = 1


class SmallerTile(BaseModel):
    """A base model whose encoder sees `side` pixels a side, with its positions resampled."""

    def __init__(self, base: BaseModel, side: int) -> None:
        super().__init__(base.folder, f"{base.name} at {side}")
        self.encoder = replace(base.encoder, image_size=side)

    def patch_embedding(self) -> tuple[Floats, Floats]:
        weight, positions = super().patch_embedding()
        side, known = self.encoder.patches_per_side, self.encoder.grid_side
        shrink = interpolation((np.arange(side) + 0.5) / side, known)
        rows = np.tensordot(shrink, positions.reshape(known, known, -1), 1)
        return weight, (shrink @ rows).reshape(side * side, -1)


class QuickModel(SmallerTile):
    """The same with an update merged into its weights as they are read.

    The update has `NAME.a` and `NAME.b`, the low-rank factors of a projection's change, and
    `NAME.shift`, which is added to a bias.
    """

    def __init__(self, base: BaseModel, update: Path) -> None:
        about = _about(update)
        super().__init__(base, int(about["side"]))
        self.name += f", update {about['digest']}"  # so that a new one is prepared anew
        self._file = update

    def patch_embedding(self) -> tuple[Floats, Floats]:
        weight, positions = super().patch_embedding()
        return weight, positions + self._part("positions.shift")

    def encoder_projection(self, layer: int, projection: str) -> tuple[Floats, Floats]:
        weight, bias = super().encoder_projection(layer, projection)
        name = f"layers.{layer}.{projection}"
        return weight + self._change(name), bias + self._part(f"{name}.shift")

    @cached_property
    def connector(self) -> Floats:
        return super().connector + self._change("connector")

    def _change(self, name: str) -> Floats:
        return self._part(f"{name}.b").T @ self._part(f"{name}.a")

    def _part(self, name: str) -> Floats:
        with safe_open(self._file, "np") as file:
            return np.asarray(file.get_tensor(name) * file.get_tensor(f"{name}.scale"), np.float32)


def quick_model(base: BaseModel) -> BaseModel | None:
    """With the update in the package; or None, if there is none for this model."""
    fits = QUICK_UPDATE.exists() and _about(QUICK_UPDATE)["base"] == base.name
    return QuickModel(base, QUICK_UPDATE) if fits else None


def save_update(update: Mapping[str, Floats], base: BaseModel, side: int, path: Path) -> None:
    """In int8, with a scale for each row."""
    stored, digest = {}, hashlib.sha256()
    for name, values in update.items():
        scale = np.abs(values).max(-1, keepdims=True).clip(1e-12) / np.float32(127)
        stored[name], stored[f"{name}.scale"] = np.rint(values / scale).astype(np.int8), scale
        digest.update(values.tobytes())
    about = {"version": str(_VERSION), "base": base.name, "side": str(side)}
    save_file(stored, path, about | {"digest": digest.hexdigest()[:12]})


def _about(update: Path) -> dict[str, str]:
    with safe_open(update, "np") as file:
        return dict(file.metadata())
