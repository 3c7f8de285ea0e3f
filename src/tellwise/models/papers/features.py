"""What the frozen networks make of a photo, and its cache, which all three models share."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from tellwise.arrays import Floats
from tellwise.boxes import WHOLE, Box
from tellwise.errors import ImageError
from tellwise.images import SEEN_SIDE, load_image
from tellwise.models.papers.backbones import BACKBONES, Backbone
from tellwise.storage import cache_folder, replacing
from tellwise.vision.detection import Detection
from tellwise.vision.detector import Detector, default_detector

# Raise this with any change to decoding, or to a backbone's or the detector's output.
_VERSION = 3

Features = dict[str, Floats]
"""By name: grid [14, 14, width] and summary [width], the whole image pooled; with objects, also
boxes [objects, 4] in shares, classes [objects, classes] and regions [objects, width]."""


@dataclass(frozen=True)
class Sight:
    """How a model sees."""

    backbone: str = "siglip"
    objects: int = 0
    detector_cells: int = 120
    """The detector sees the photo as this many squares of 32 pixels."""


class Eyes:
    """Computes features. They are rounded as in the cache, so a model meets what it learned on."""

    def __init__(self, sight: Sight) -> None:
        self.sight = sight

    def __call__(self, image: Image.Image) -> Features:
        features = self._grid(image)
        return features | self._objects(image, features["grid"]) if self.sight.objects else features

    def cached(self, photo: Path) -> Features:
        """Keyed by the file's content. The grid is kept apart, for models with other objects."""
        try:
            with photo.open("rb") as file:
                key = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise ImageError(f"{photo}: {error.strerror}") from error
        sight = self.sight
        folder = cache_folder() / "features" / f"{sight.backbone}-{_VERSION}"
        features = _kept(folder / "grids" / key, photo, self._grid)
        if not sight.objects:
            return features
        entry = folder / f"objects-{sight.objects}-{sight.detector_cells}" / key
        return features | _kept(entry, photo, lambda image: self._objects(image, features["grid"]))

    def detections(self, photo: Path) -> list[Detection]:
        """The cached objects, each under its likeliest class."""
        features, labels = self.cached(photo), self._detector.labels
        return [
            Detection(labels[int(classes.argmax())], float(classes.max()), Box(*box.tolist()))
            for box, classes in zip(features["boxes"], features["classes"], strict=True)
            if int(classes.argmax()) in labels
        ]

    def _grid(self, image: Image.Image) -> Features:
        grid = self._backbone.grid(image)
        (summary,) = self._backbone.pool(grid, np.array([WHOLE], np.float32))
        return _rounded(grid=grid, summary=summary)

    def _objects(self, image: Image.Image, grid: Floats) -> Features:
        boxes, classes = self._detector.surest(image, self.sight.objects, self.sight.detector_cells)
        regions = self._backbone.pool(grid.astype(np.float32), boxes)
        return _rounded(boxes=boxes, classes=classes, regions=regions)

    @cached_property
    def _backbone(self) -> Backbone:
        return BACKBONES[self.sight.backbone]()

    @cached_property
    def _detector(self) -> Detector:
        return default_detector()


def _rounded(**features: Floats) -> Features:
    return {name: np.ascontiguousarray(values, np.float16) for name, values in features.items()}


def _kept(entry: Path, photo: Path, compute: Callable[[Image.Image], Features]) -> Features:
    entry = entry.with_suffix(".safetensors")
    try:
        return load_file(entry)
    except (OSError, SafetensorError):  # not there yet, or damaged
        features = compute(load_image(photo, min_side=SEEN_SIDE))
        with replacing(entry) as draft:
            save_file(features, draft)
        return features
