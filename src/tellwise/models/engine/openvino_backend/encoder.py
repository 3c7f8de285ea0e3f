"""The image encoder as an OpenVINO graph, in floats or with int8 projections."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from safetensors import safe_open
from safetensors.numpy import load_file

from tellwise.arrays import Floats, Pixels
from tellwise.graphs.nodes import (
    Node,
    floats,
    int8_rows,
    project,
    project_bytes,
    reshape,
)
from tellwise.graphs.prepare import compile_for_cpu, has_bfloat16
from tellwise.models.engine.base import VISION, BaseModel

ENCODER_RANGES = Path(__file__).parents[1] / "data" / "encoder_ranges.safetensors"
QUICK_RANGES = ENCODER_RANGES.with_name("quick_encoder_ranges.safetensors")

_SMOOTHING = 0.6
_LOWEST_GELU = -0.17

_Scale = tuple[Floats, Floats]
"""By channel, the value of byte 0 and the step to the next."""


def encoder_ranges(base: BaseModel) -> dict[str, Floats]:
    """The shipped int8 ranges, or none if they were measured on another model."""
    for path in filter(Path.exists, (ENCODER_RANGES, QUICK_RANGES)):
        with safe_open(path, "np") as file:
            if file.metadata()["base"] == base.name:
                return load_file(path)
    return {}


def build_encoder(base: BaseModel, ranges: Mapping[str, Floats]) -> ov.Model:
    """Pixels [side, side, 3] to image tokens [tokens, width] and patches [side, side, width].

    A projection runs in int8 if `ranges` has its input's low, mean and high by channel, under
    the name `layer.projection`; the node that feeds it carries the same name.
    """
    shape = base.encoder
    side, patch = shape.patches_per_side, shape.patch_size
    # Once the projections are in int8, attention in float32 is half of the time.
    attention_type = ov.Type.bf16 if ranges and has_bfloat16() else ov.Type.f32

    def norm(hidden: Node, name: str) -> Node:
        normal = ops.mvn(hidden, [-1], True, shape.epsilon, "inside_sqrt")
        scaled = ops.multiply(normal, floats(base.weight(f"{VISION}.{name}.weight")))
        return ops.add(scaled, floats(base.weight(f"{VISION}.{name}.bias")))

    def linear(hidden: Node, layer: int, projection: str, *, gelu: bool = False) -> Node:
        name = f"{layer}.{projection}"
        hidden.set_friendly_name(name)
        weight, bias = base.encoder_projection(layer, projection)
        if name in ranges:
            low, mean, high = ranges[name]
            scale = (
                _neuron_scale(high) if projection == "down" else _smoothed_scale(low, high, weight)
            )
            return _int8_linear(hidden, weight, bias, mean, scale, gelu=gelu)
        result = ops.add(project(hidden, floats(weight)), floats(bias))
        return ops.gelu(result, "tanh") if gelu else result

    pixels = ops.parameter([shape.image_size, shape.image_size, 3], np.uint8, name="pixels")
    rows = reshape(ops.convert(pixels, np.float32), side, patch, side, patch * 3)
    patches = reshape(ops.transpose(rows, [0, 2, 1, 3]), 1, side * side, -1)
    weight, bias = base.patch_embedding()
    hidden = ops.add(project(patches, floats(weight)), floats(bias))

    for layer in range(shape.layers):
        qkv = linear(norm(hidden, f"encoder.layers.{layer}.layer_norm1"), layer, "qkv")
        query, key, value = (
            ops.transpose(reshape(part, 1, side * side, shape.heads, -1), [0, 2, 1, 3])
            for part in ops.split(ops.convert(qkv, attention_type), 2, 3).outputs()
        )
        attended = ops.convert(ops.scaled_dot_product_attention(query, key, value), np.float32)
        attended = reshape(ops.transpose(attended, [0, 2, 1, 3]), 1, side * side, -1)
        hidden = ops.add(hidden, linear(attended, layer, "out"))
        wide = linear(norm(hidden, f"encoder.layers.{layer}.layer_norm2"), layer, "up", gelu=True)
        hidden = ops.add(hidden, linear(wide, layer, "down"))

    cells = shape.tokens_per_side
    final = reshape(norm(hidden, "post_layernorm"), side, side, -1)
    if side != shape.grid_side:
        rows = ops.matmul(floats(shape.stretch), reshape(final, side, -1), False, False)
        final = ops.matmul(floats(shape.stretch), reshape(rows, 0, side, -1), False, False)
    blocks = reshape(final, cells, shape.shuffle, cells, -1)
    merged = reshape(ops.transpose(blocks, [0, 2, 1, 3]), cells * cells, -1)
    tokens = project(merged, int8_rows(base.connector)[0])
    return ov.Model([tokens, final], [pixels], "encoder")


def _int8_linear(
    hidden: Node, weight: Floats, bias: Floats, mean: Floats, scale: _Scale, *, gelu: bool
) -> Node:
    origin, step = scale
    scaled = ops.add(ops.multiply(hidden, floats(np.reciprocal(step))), floats(-origin / step))
    # Centring on the mean input cancels the weights' rounding error there.
    centre = (mean - origin) / step
    return project_bytes(scaled, weight * step, centre, bias + weight @ mean, gelu=gelu)


def _smoothed_scale(low: Floats, high: Floats, weight: Floats) -> _Scale:
    """A few channels are far wider than the rest: part of their width moves into the weights.

    This is SmoothQuant (Xiao et al. 2023).
    """
    width = np.maximum(high - low, 1e-3)
    step = width**_SMOOTHING / np.maximum(np.abs(weight).max(axis=0), 1e-5) ** (1 - _SMOOTHING)
    step *= (width / step).max() / 255
    return (low + high) / 2 - 127.5 * step, step


def _neuron_scale(high: Floats) -> _Scale:
    """A neuron fires so rarely that its own measured range would clip it on other pictures.

    So each gets at least the room that nearly all of the layer's have needed.
    """
    step = (np.maximum(high, np.quantile(high, 0.99)) - _LOWEST_GELU) / np.float32(255)
    origin = np.floor(_LOWEST_GELU / step) * step  # so that zero, the usual value, is exact
    return origin.astype(np.float32), step.astype(np.float32)


def measure_ranges(base: BaseModel, tiles: Iterable[Pixels]) -> dict[str, Floats]:
    """The ranges that `build_encoder` takes, as seen on these tiles."""
    graph = build_encoder(base, ranges={})
    inputs = [node for node in graph.get_ordered_ops() if node.friendly_name[0].isdigit()]
    graph.add_outputs([node.output(0) for node in inputs])
    encoder = compile_for_cpu(graph)
    seen = [
        [np.stack([rows.min(0), rows.mean(0), rows.max(0)]) for (rows,) in outputs.to_tuple()[2:]]
        for outputs in map(encoder, tiles)
    ]
    ranges = {}
    for node, by_tile in zip(inputs, zip(*seen, strict=True), strict=True):
        low, mean, high = np.stack(by_tile, axis=1)
        ranges[node.friendly_name] = np.stack([low.min(0), mean.mean(0), high.max(0)])
    return ranges
