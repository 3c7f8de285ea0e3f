"""Which way up a picture is, by a linear probe on the middle of SigLIP's image encoder."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors import safe_open
from safetensors.numpy import save_file

from tellwise.arrays import Floats
from tellwise.errors import ModelError
from tellwise.vision.match import Matcher

SHIPPED = Path(__file__).parent / "data" / "upright.safetensors"
TURNS = (0, 90, 180, 270)

_VERSION = 1
# Later layers keep what things are, and forget how they lie.
_LAYERS = 7
# What lies above what tells more than what is there.
_SLOPE_WEIGHT = 2


def turn_needed(image: Image.Image, matcher: Matcher) -> int:
    """Degrees clockwise that stand the image upright: 0, 90, 180 or 270; 0 if it is unclear."""
    tile = matcher.tile(image)
    return Probe.load(SHIPPED, matcher.name).turn(lambda by: layout(turned(tile, by), matcher))


def turned(image: Image.Image, degrees: int) -> Image.Image:
    """The image turned clockwise."""
    return image.rotate(-degrees, expand=True)


def layout(image: Image.Image, matcher: Matcher) -> Floats:
    """The patches' mean, then how they change from top to bottom and from left to right."""
    patches = matcher.patches(image, _LAYERS)
    wave = np.cos(np.pi * (np.arange(len(patches)) + 0.5) / len(patches))
    slope = _SLOPE_WEIGHT * wave / (wave.std() * len(wave))
    parts = [patches.mean((0, 1)), slope @ patches.mean(1), slope @ patches.mean(0)]
    return np.concatenate(parts, dtype=np.float32)


@dataclass(frozen=True)
class Probe:
    """Scores each of `TURNS` from a `layout`: about 1 for the one needed, and 0 for the others."""

    weight: Floats
    bias: Floats
    margin: float
    """How far a turn's score must lead for it to be believed."""

    def turn(self, layout_after: Callable[[int], Floats]) -> int:
        """The turn needed by a picture that has this layout after each turn.

        One look settles most upright pictures. The others are looked at all four ways up, which
        cancels whatever in them only resembles a turned scene.
        """
        first = self.weight @ layout_after(0) + self.bias
        if first[0] - first[1:].max() > self.margin:
            return 0
        looks = [first, *(self.weight @ layout_after(by) + self.bias for by in TURNS[1:])]
        scores = np.mean([np.roll(look, quarters) for quarters, look in enumerate(looks)], axis=0)
        return TURNS[scores.argmax()] if scores.max() - scores[0] > self.margin else 0

    def save(self, path: Path, model: str) -> None:
        about = {"version": _VERSION, "model": model, "margin": self.margin}
        save_file({"weight": self.weight, "bias": self.bias}, path, {"probe": json.dumps(about)})

    @staticmethod
    @cache
    def load(path: Path, model: str) -> "Probe":
        with safe_open(path, "np") as file:
            about = json.loads(file.metadata()["probe"])
            if (about["version"], about["model"]) != (_VERSION, model):
                raise ModelError(
                    f"{path} is version {about['version']} for {about['model']}, "
                    f"not version {_VERSION} for {model}"
                )
            return Probe(file.get_tensor("weight"), file.get_tensor("bias"), about["margin"])
