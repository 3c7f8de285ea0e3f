"""Small graph-building helpers that the encoder and the decoder share."""

from functools import cache
from typing import TypeAlias

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from tellwise.arrays import Floats
from tellwise.graphs.prepare import compile_for_cpu
from tellwise.rotation import WEIGHT_LIMIT, hadamard, rotate

Node: TypeAlias = ov.Node | ov.Output

_MIDDLE = 128


def floats(values: Floats | float) -> Node:
    return ops.constant(np.asarray(values, np.float32))


def reshape(node: Node, *shape: int) -> Node:
    """As numpy's, except that 0 keeps that axis's size."""
    return ops.reshape(node, list(shape), special_zero=True)


def project(node: Node, weight: Node) -> Node:
    return ops.matmul(node, weight, False, True)


def int8_rows(weight: Floats, limit: int = 127) -> tuple[Node, Floats]:
    """Store a weight as int8 with a scale a row; return its node and the values it now holds."""
    peak = np.abs(weight).max(axis=1, keepdims=True)
    scale = np.maximum(peak, 1e-12) / np.float32(limit)
    steps = np.rint(weight / scale).astype(np.int8)
    node = ops.multiply(ops.convert(ops.constant(steps), np.float32), floats(scale))
    return node, steps * scale


def project_bytes(
    node: Node, weight: Floats, centre: Floats, bias: Floats, *, gelu: bool = False
) -> Node:
    """`(node - centre) @ weight.T + bias` in integers, for [1, rows, inputs] scaled to 0..255.

    It is a convolution because OpenVINO's integer matrix product is no faster than floats on CPUs
    with only AVX2, where its convolution is. With fixed shapes, the transposes compile to nothing.
    """
    as_bytes = ops.transpose(_as_bytes(node), [0, 2, 1])
    kernel, stored = int8_rows(weight[:, :, None], _weight_limit())
    product = ops.convolution(as_bytes, kernel, [1], [0], [0], [1])
    product = ops.add(product, floats((bias - stored[:, :, 0] @ centre)[None, :, None]))
    return ops.transpose(ops.gelu(product, "tanh") if gelu else product, [0, 2, 1])


def frozen(node: Node, weight: Floats, *, integers: bool) -> Node:
    """`node @ weight.T` for [1, rows, inputs], with int8 weights; `integers` needs no ranges."""
    if not integers:
        return project(node, int8_rows(weight)[0])
    outputs, width = weight.shape
    rotation = hadamard(width)
    rotated = reshape(project(reshape(node, -1, len(rotation)), floats(rotation)), 1, -1, width)
    peak = ops.reduce_max(ops.absolute(rotated), [-1], keep_dims=True)
    step = ops.add(ops.multiply(peak, floats(1 / (_MIDDLE - 1))), floats(1e-12))
    scaled = ops.add(ops.divide(rotated, step), floats(_MIDDLE))
    centre = np.full(width, _MIDDLE, np.float32)
    if _has_fast_product():  # as the rows vary, a convolution's transposes would be real work
        kernel, stored = int8_rows(rotate(weight), _weight_limit())
        product = ops.add(project(_as_bytes(scaled), kernel), floats(-stored[None, None] @ centre))
    else:
        product = project_bytes(scaled, rotate(weight), centre, np.zeros(outputs, np.float32))
    return ops.multiply(product, step)


@cache
def _has_fast_product() -> bool:
    """Whether OpenVINO has its blocked kernel for an integer matrix product on this CPU."""
    rows = ops.parameter([1, 4, 64], np.float32)
    product = project(_as_bytes(rows), int8_rows(np.ones((64, 64), np.float32))[0])
    steps = compile_for_cpu(ov.Model([product], [rows])).get_runtime_model().get_ops()
    return any("brgemm" in step.get_rt_info()["primitiveType"].astype(str) for step in steps)


@cache
def _weight_limit() -> int:
    """All eight bits if this CPU adds up the largest bytes without saturating, as VNNI does."""
    columns = ops.parameter([1, 64, 64], np.float32)
    kernel, _ = int8_rows(np.ones((64, 64, 1), np.float32))
    sums = ops.convolution(_as_bytes(columns), kernel, [1], [0], [0], [1])
    found = compile_for_cpu(ov.Model([sums], [columns]))(np.full((1, 64, 64), 255, np.float32))[0]
    return 127 if np.allclose(found, 64 * 255) else WEIGHT_LIMIT


def _as_bytes(node: Node) -> Node:
    top = floats(255)
    return ops.fake_quantize(node, floats(0), top, floats(0), top, 256)
