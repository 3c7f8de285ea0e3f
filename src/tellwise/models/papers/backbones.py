"""Frozen image networks, chosen by name. Each gives a 14 by 14 grid, and pools it over boxes."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np
from PIL import Image
from safetensors import safe_open

from tellwise.arrays import Floats, log_softmax
from tellwise.hub import Pinned
from tellwise.vision.match import SIGLIP, Matcher

SIDE = 14


class Backbone(Protocol):
    def grid(self, image: Image.Image) -> Floats:
        """[SIDE, SIDE, width]"""

    def pool(self, grid: Floats, boxes: Floats) -> Floats:
        """A vector for each box [boxes, 4], given in shares of the image's sides."""


def coverage(boxes: Floats) -> Floats:
    """How each box's area is spread over the cells: [boxes, SIDE * SIDE], each row summing to 1."""
    edges = np.linspace(0, 1, SIDE + 1)
    starts = np.minimum(boxes[:, :2, None], 1 - 1e-3)
    ends = starts + np.maximum(boxes[:, 2:, None], 1e-3)
    overlap = (np.minimum(ends, edges[1:]) - np.maximum(starts, edges[:-1])).clip(0)
    cells = (overlap[:, 1, :, None] * overlap[:, 0, None, :]).reshape(len(boxes), -1)
    return np.asarray(cells / cells.sum(axis=1, keepdims=True), np.float32)


class Siglip:
    """A box is embedded by SigLIP's own pooling head, which is shown only that box's patches."""

    _HEADS = _LAYERS = 12

    def __init__(self) -> None:
        folder = SIGLIP.folder()
        self._matcher = Matcher(folder, SIGLIP.name)
        with safe_open(folder / "model.safetensors", "np") as file:
            names = file.keys()
            self._weights: dict[str, Floats] = {
                name.removeprefix("vision_model.").removeprefix("head."): file.get_tensor(name)
                for name in names
                if name.startswith(("vision_model.head.", "vision_model.post_layernorm."))
            }
        by_head = (3, self._HEADS, -1)
        weight = self._weights["attention.in_proj_weight"]
        to_query, to_key, self._to_value = weight.reshape(*by_head, weight.shape[1])
        query_bias, _, self._value_bias = self._weights["attention.in_proj_bias"].reshape(by_head)
        query = to_query @ self._weights["probe"].ravel() + query_bias
        self._probes = np.einsum("hd,hdw->hw", query, to_key) / query.shape[1] ** 0.5

    def grid(self, image: Image.Image) -> Floats:
        return self._matcher.patches(image, self._LAYERS)

    def pool(self, grid: Floats, boxes: Floats) -> Floats:
        patches = self._scaled(grid.reshape(SIDE * SIDE, -1), "post_layernorm")
        inside = np.log(coverage(boxes) + 1e-30)
        attention = np.exp(log_softmax((self._probes @ patches.T)[:, None] + inside))
        values = attention @ patches @ self._to_value.mT + self._value_bias[:, None]
        pooled = self._linear(np.concatenate(values, axis=1), "attention.out_proj")
        normal = (pooled - pooled.mean(1, keepdims=True)) / pooled.std(1, keepdims=True)
        wide = self._linear(self._scaled(normal, "layernorm"), "mlp.fc1")
        gelu = wide / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * wide * (1 + 0.044715 * wide * wide)))
        embedded = pooled + self._linear(gelu, "mlp.fc2")
        return np.asarray(embedded / np.linalg.norm(embedded, axis=1, keepdims=True), np.float32)

    def _linear(self, rows: Floats, name: str) -> Floats:
        return rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _scaled(self, rows: Floats, name: str) -> Floats:
        return rows * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


class ResNet:
    """An ImageNet classifier's last convolution. A box is the mean of the cells that it covers."""

    def __init__(self, pinned: Pinned) -> None:
        from tellwise.vision.networks.resnet import STRIDE, grid_encoder

        self._size = SIDE * STRIDE, SIDE * STRIDE
        self._encode = grid_encoder(pinned.folder(), pinned.name, SIDE * STRIDE)

    def grid(self, image: Image.Image) -> Floats:
        return self._encode(np.array(image.resize(self._size, Image.Resampling.BILINEAR)))

    def pool(self, grid: Floats, boxes: Floats) -> Floats:
        return coverage(boxes) @ grid.reshape(SIDE * SIDE, -1)


_RESNET_50 = Pinned(
    "timm/resnet50.a1_in1k",
    "767268603ca0cb0bfe326fa87277f19c419566ef",
    ("model.safetensors",),
    "100 MB",
)

BACKBONES: dict[str, Callable[[], Backbone]] = {
    "siglip": Siglip,
    "resnet-50": partial(ResNet, _RESNET_50),
}
