"""A bottleneck ResNet as part of an OpenVINO graph, in floats or with int8 convolutions."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from safetensors.numpy import load_file

from tellwise.arrays import Floats, Pixels
from tellwise.graphs.nodes import Node, floats
from tellwise.graphs.prepare import compile_for_cpu, prepared
from tellwise.rotation import WEIGHT_LIMIT
from tellwise.vision.layouts import EPSILON, IMAGENET_DEVIATION, IMAGENET_MEAN, batch_norm_after

STRIDE = 32

_SMOOTHING = 0.5
_QUIETEST = 0.01  # of the loudest channel: others may have been silent only while measured


class _Planes(NamedTuple):
    node: Node  # [1, channels, rows, columns]
    step: Floats  # by channel: the true values are the node's times this
    mean: Floats | None = None  # of the true values by channel, if the node holds bytes


def resnet(pixels: Node, weights: Mapping[str, Floats], ranges: Mapping[str, Floats]) -> Node:
    """Bytes [height, width, 3] to features [1, channels, rows, columns], by torchvision's names.

    With the `ranges` of `measure_ranges`, all but the first convolution run in int8. Batch norms
    and each channel's byte step are folded into the weights.
    """

    def shared_step(*names: str) -> Floats:
        if not ranges:
            return np.ones(len(weights[f"{names[0]}.weight"]), np.float32)
        high = np.max([ranges[name][1] for name in names], axis=0)
        # Part of the channels' unevenness stays in the bytes, and part moves into the weights.
        shares = np.maximum(high / high.max(), _QUIETEST) ** _SMOOTHING
        return np.asarray(shares * high.max() / 255, np.float32)

    def convolve(given: _Planes, name: str, step: Floats, stride: int = 1) -> Node:
        norm = batch_norm_after(name)
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + EPSILON)
        bias = (weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain) / step
        exact = weights[f"{name}.weight"] * np.outer(gain / step, given.step)[:, :, None, None]
        if given.mean is None:
            kernel = floats(exact)
        else:
            kernel, error = _int8_kernel(exact)
            bias += error.sum(axis=(2, 3)) @ (given.mean / given.step)  # cancels it on average
        padding = [exact.shape[-1] // 2] * 2
        product = ops.convolution(given.node, kernel, [stride] * 2, padding, padding, [1, 1])
        return ops.add(product, _by_channel(bias))

    def activate(total: Node, name: str, step: Floats) -> _Planes:
        active = ops.relu(total, name=name)
        if not ranges:
            return _Planes(active, step)
        low, top = floats(0), floats(255)
        return _Planes(ops.fake_quantize(active, low, top, low, top, 256), step, ranges[name][0])

    def layer(given: _Planes, name: str, stride: int = 1) -> _Planes:
        step = shared_step(name)
        return activate(convolve(given, name, step, stride), name, step)

    def bottleneck(given: _Planes, name: str, step: Floats, stride: int) -> _Planes:
        narrow = layer(layer(given, f"{name}.conv1"), f"{name}.conv2", stride)
        shortcut = given.node
        if f"{name}.downsample.0.weight" in weights:
            shortcut = convolve(given, f"{name}.downsample.0", step, stride)
        total = ops.add(convolve(narrow, f"{name}.conv3", step), shortcut)
        return activate(total, f"{name}.conv3", step)

    colours = ops.transpose(ops.unsqueeze(ops.convert(pixels, np.float32), 0), [0, 3, 1, 2])
    centred = _Planes(
        ops.subtract(colours, _by_channel(IMAGENET_MEAN)), np.reciprocal(IMAGENET_DEVIATION)
    )
    stem = layer(centred, "conv1", stride=2)
    pooled = ops.max_pool(stem.node, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
    hidden = stem._replace(node=pooled)
    for stage in ("layer1", "layer2", "layer3", "layer4"):
        count = sum(name.startswith(stage) and name.endswith("conv1.weight") for name in weights)
        blocks = [f"{stage}.{index}" for index in range(count)]
        # With one step for the whole stage, its shortcuts add bytes as they are.
        step = shared_step(*(f"{block}.conv3" for block in blocks))
        for block in blocks:
            halves = block == blocks[0] and stage != "layer1"
            hidden = bottleneck(hidden, block, step, stride=2 if halves else 1)
    return ops.multiply(hidden.node, _by_channel(hidden.step))


def grid_encoder(folder: Path, name: str, side: int) -> Callable[[Pixels], Floats]:
    """A classifier's pixels [side, side, 3] to its last features [rows, columns, channels]."""

    def build() -> ov.Model:
        pixels = ops.parameter([side, side, 3], np.uint8)
        planes = resnet(pixels, load_file(folder / "model.safetensors"), ranges={})
        return ov.Model([ops.transpose(ops.squeeze(planes, 0), [1, 2, 0])], [pixels])

    model = prepared(name, f"backbone-{side}", build)
    return lambda pixels: model.create_infer_request().infer(pixels)[0]


def _by_channel(values: Floats) -> Node:
    return floats(values[None, :, None, None])


def _int8_kernel(exact: Floats) -> tuple[Node, Floats]:
    """The kernel with a scale for each filter, and what rounding took from it."""
    scale = np.abs(exact).max(axis=(1, 2, 3), keepdims=True, initial=1e-12) / WEIGHT_LIMIT
    steps = np.rint(exact / scale).astype(np.int8)
    kernel = ops.multiply(ops.convert(ops.constant(steps), np.float32), floats(scale))
    return kernel, exact - steps * scale


def measure_ranges(weights: Mapping[str, Floats], images: Iterable[Pixels]) -> dict[str, Floats]:
    """Each activation's mean and high by channel on these images, named after its convolution."""
    pixels = ops.parameter([-1, -1, 3], np.uint8)
    graph = ov.Model([resnet(pixels, weights, ranges={})], [pixels])
    activations = [node for node in graph.get_ordered_ops() if node.get_type_name() == "Relu"]
    graph.add_outputs([node.output(0) for node in activations])
    seen = [
        [
            (planes.mean(axis=(1, 2)), planes.max(axis=(1, 2)))
            for (planes,) in outputs.to_tuple()[1:]
        ]
        for outputs in map(compile_for_cpu(graph), images)
    ]
    ranges = {}
    for node, by_image in zip(activations, zip(*seen, strict=True), strict=True):
        mean, high = np.stack(by_image, axis=1)
        ranges[node.friendly_name] = np.stack([mean.mean(axis=0), high.max(axis=0)])
    return ranges
