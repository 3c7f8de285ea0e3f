"""Finds objects of COCO's 80 classes."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image

from tellwise.arrays import Floats, Pixels
from tellwise.boxes import WHOLE, Box, iou, shared
from tellwise.hub import Pinned
from tellwise.vision.detection import Detection

DETR = Pinned(
    "facebook/detr-resnet-50",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    ("config.json", "model.safetensors"),
    "170 MB",
)

_LOWEST_SCORE = 0.1
_SAME_OBJECT = 0.8  # intersection over union
_CELL = 32  # pixels a side of what becomes one token
_CELLS = 300
_WIDEST = 4.0
# The checkpoint also names the classes that COCO planned but never labelled.
_UNTRAINED = frozenset(
    "N/A,street sign,hat,shoe,eye glasses,plate,mirror,window,desk,door,blender".split(",")
)


class _Network(Protocol):
    labels: dict[int, str]

    def __call__(self, pixels: Pixels) -> tuple[Floats, Floats]: ...


class Detector:
    """A folder that holds a DETR checkpoint. `name` tells it apart in the cache."""

    def __init__(self, folder: Path, name: str, device: str = "cpu") -> None:
        self._network = _network(folder, name, device)
        self.labels = {
            index: label for index, label in self._network.labels.items() if label not in _UNTRAINED
        }

    def detect(self, image: Image.Image) -> tuple[Detection, ...]:
        """The objects in an RGB image, best first, doubtful ones included.

        One box may come with several labels ("car" 0.6, "truck" 0.3).
        """
        scores, boxes = self._network(working_copy(image))
        return _distinct(
            Detection(self.labels[label], float(scores[query, label]), _box(*boxes[query].tolist()))
            for query, label in np.argwhere(scores >= _LOWEST_SCORE).tolist()
            if label in self.labels
        )

    def surest(self, image: Image.Image, count: int, cells: int) -> tuple[Floats, Floats]:
        """Exactly `count` boxes [count, 4] however doubtful, and their probabilities of each class.

        The image is seen as about `cells` cells. Boxes that repeat a surer one come last.
        """
        scores, found = self._network(working_copy(image, cells))
        boxes = [_box(*box) for box in found.tolist()]
        order = np.argsort(-scores.max(axis=1)).tolist()
        kept: list[int] = []
        for query in order:
            if len(kept) < count and all(iou(boxes[query], boxes[it]) < 0.7 for it in kept):
                kept.append(query)
        kept = (kept + [query for query in order if query not in kept])[:count]
        return np.array([boxes[query] for query in kept], np.float32), scores[kept]


def default_detector(device: str = "cpu") -> Detector:
    return Detector(DETR.folder(), DETR.name, device)


def _network(folder: Path, name: str, device: str) -> _Network:
    if device == "cpu":
        from tellwise.vision.networks.detr import Detr

        return Detr(folder, name)
    from tellwise.vision.torch_networks.detr import Detr as TorchDetr

    return TorchDetr(folder, device)


def working_copy(image: Image.Image, cells: int = _CELLS) -> Pixels:
    """What the network sees: whole cells, and about as many whatever the shape.

    A strip is squeezed, as the network has learned from nothing so thin.
    """
    aspect = min(max(image.width / image.height, 1 / _WIDEST), _WIDEST)
    rows, columns = round(math.sqrt(cells / aspect)), round(math.sqrt(cells * aspect))
    size = columns * _CELL, rows * _CELL
    return np.array(image.resize(size, Image.Resampling.BILINEAR, reducing_gap=3.0))


def _box(x: float, y: float, width: float, height: float) -> Box:
    return shared(Box(x - width / 2, y - height / 2, width, height), WHOLE)


def _distinct(found: Iterable[Detection]) -> tuple[Detection, ...]:
    kept: list[Detection] = []
    for new in sorted(found, key=lambda detection: -detection.score):
        rivals = (old.box for old in kept if old.label == new.label)
        if all(iou(new.box, box) < _SAME_OBJECT for box in rivals):
            kept.append(new)
    return tuple(kept)
