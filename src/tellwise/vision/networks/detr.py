"""DETR (Carion et al. 2020) as an OpenVINO graph that takes an image of any size."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from safetensors import safe_open
from safetensors.numpy import load_file

from tellwise.arrays import Floats, Pixels
from tellwise.graphs.nodes import Node, floats, project, reshape
from tellwise.graphs.prepare import has_fast_integers, prepared
from tellwise.vision.layouts import DETR_BACKBONE, EPSILON, cell_positions
from tellwise.vision.networks.resnet import STRIDE, resnet

DETECTOR_RANGES = Path(__file__).parents[1] / "data" / "detector_ranges.safetensors"


class Detr:
    """The network in a folder that holds its checkpoint. `name` tells it apart in the cache."""

    def __init__(self, folder: Path, name: str) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self.labels = {int(index): str(label) for index, label in config["id2label"].items()}
        self._width = config["d_model"]
        ranges = _shipped_ranges(name) if has_fast_integers() else {}
        self._model = prepared(
            name,
            "detector-int8" if ranges else "detector",
            lambda: build_detr(config, load_file(folder / "model.safetensors"), ranges),
        )

    def __call__(self, pixels: Pixels) -> tuple[Floats, Floats]:
        """Each query's probabilities [queries, labels] and box (centre, then sides, in shares)."""
        rows, columns = (math.ceil(side / STRIDE) for side in pixels.shape[:2])
        request = self._model.create_infer_request()  # one a call, so threads may share the model
        positions = cell_positions(rows, columns, self._width)
        scores, boxes = request.infer([pixels, positions]).to_tuple()
        return scores[0, :, :-1], boxes[0]  # the last class is "nothing"


def _shipped_ranges(model: str) -> dict[str, Floats]:
    """The int8 ranges, or none if they were measured on another model."""
    with safe_open(DETECTOR_RANGES, "np") as file:
        return load_file(DETECTOR_RANGES) if file.metadata()["model"] == model else {}


def backbone_of(weights: Mapping[str, Floats]) -> dict[str, Floats]:
    names = (name for name in weights if name.startswith(DETR_BACKBONE))
    return {name.removeprefix(DETR_BACKBONE): weights[name] for name in names}


def build_detr(
    config: Mapping[str, Any], weights: Mapping[str, Floats], ranges: Mapping[str, Floats]
) -> ov.Model:
    """Pixels [height, width, 3] and their cells' positions to each query's classes and box.

    With `ranges`, the backbone runs in int8.
    """
    width = config["d_model"]

    def linear(hidden: Node, name: str) -> Node:
        weight = weights[f"{name}.weight"]
        product = project(hidden, floats(weight.reshape(len(weight), -1)))
        return ops.add(product, floats(weights[f"{name}.bias"]))

    def norm(hidden: Node, name: str) -> Node:
        normal = ops.mvn(hidden, [-1], True, EPSILON, "inside_sqrt")
        scaled = ops.multiply(normal, floats(weights[f"{name}.weight"]))
        return ops.add(scaled, floats(weights[f"{name}.bias"]))

    def attend(hidden: Node, at: Node, source: Node, source_at: Node, name: str) -> Node:
        """Positions are added to the queries and keys of every layer, but never to values."""
        heads = config[f"{name.split('.')[1]}_attention_heads"]
        inputs = {"q": ops.add(hidden, at), "k": ops.add(source, source_at), "v": source}
        query, key, value = (
            ops.transpose(
                reshape(linear(rows, f"{name}.{part}_proj"), 1, -1, heads, width // heads),
                [0, 2, 1, 3],
            )
            for part, rows in inputs.items()
        )
        attended = ops.scaled_dot_product_attention(query, key, value)
        attended = reshape(ops.transpose(attended, [0, 2, 1, 3]), 1, -1, width)
        return norm(ops.add(hidden, linear(attended, f"{name}.out_proj")), f"{name}_layer_norm")

    def feed_forward(hidden: Node, layer: str) -> Node:
        change = linear(ops.relu(linear(hidden, f"{layer}.fc1")), f"{layer}.fc2")
        return norm(ops.add(hidden, change), f"{layer}.final_layer_norm")

    pixels = ops.parameter([-1, -1, 3], np.uint8, name="pixels")
    positions = ops.parameter([1, -1, width], np.float32, name="positions")
    features = resnet(pixels, backbone_of(weights), ranges)
    cells = linear(ops.transpose(reshape(features, 0, 0, -1), [0, 2, 1]), "model.input_projection")
    for index in range(config["encoder_layers"]):
        layer = f"model.encoder.layers.{index}"
        cells = attend(cells, positions, cells, positions, f"{layer}.self_attn")
        cells = feed_forward(cells, layer)

    learned = weights["model.query_position_embeddings.weight"][None]
    queries, found = floats(learned), floats(np.zeros_like(learned))
    for index in range(config["decoder_layers"]):
        layer = f"model.decoder.layers.{index}"
        found = attend(found, queries, found, queries, f"{layer}.self_attn")
        found = attend(found, queries, cells, positions, f"{layer}.encoder_attn")
        found = feed_forward(found, layer)
    found = norm(found, "model.decoder.layernorm")

    scores = ops.softmax(linear(found, "class_labels_classifier"), -1)
    for index in (0, 1):
        found = ops.relu(linear(found, f"bbox_predictor.layers.{index}"))
    boxes = ops.sigmoid(linear(found, "bbox_predictor.layers.2"))
    return ov.Model([scores, boxes], [pixels, positions], "detector")
