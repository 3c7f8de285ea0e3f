"""A bottleneck ResNet as part of an OpenVINO graph, with its batch norms folded away."""

from collections.abc import Mapping

import numpy as np
import openvino.opset13 as ops

from tellwise.arrays import Floats
from tellwise.graphs.nodes import Node, floats

STRIDE = 32

_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255
_EPSILON = 1e-5


def resnet(pixels: Node, weights: Mapping[str, Floats]) -> Node:
    """Bytes [height, width, 3] to features [1, channels, rows, columns], by torchvision's names."""

    def convolve(hidden: Node, name: str, norm: str, stride: int = 1) -> Node:
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + _EPSILON)
        kernel = weights[f"{name}.weight"] * gain[:, None, None, None]
        bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain
        padding = [kernel.shape[-1] // 2] * 2
        product = ops.convolution(hidden, floats(kernel), [stride] * 2, padding, padding, [1, 1])
        return ops.add(product, floats(bias[None, :, None, None]))

    def bottleneck(hidden: Node, name: str, stride: int) -> Node:
        narrow = ops.relu(convolve(hidden, f"{name}.conv1", f"{name}.bn1"))
        narrow = ops.relu(convolve(narrow, f"{name}.conv2", f"{name}.bn2", stride))
        if f"{name}.downsample.0.weight" in weights:
            hidden = convolve(hidden, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return ops.relu(ops.add(convolve(narrow, f"{name}.conv3", f"{name}.bn3"), hidden))

    planes = ops.transpose(ops.unsqueeze(ops.convert(pixels, np.float32), 0), [0, 3, 1, 2])
    centred = ops.subtract(planes, floats(_MEAN[None, :, None, None]))
    normal = ops.divide(centred, floats(_DEVIATION[None, :, None, None]))
    stem = ops.relu(convolve(normal, "conv1", "bn1", stride=2))
    hidden = ops.max_pool(stem, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
    for stage in (1, 2, 3, 4):
        block = 0
        while f"layer{stage}.{block}.conv1.weight" in weights:
            stride = 2 if stage > 1 and block == 0 else 1
            hidden = bottleneck(hidden, f"layer{stage}.{block}", stride)
            block += 1
    return hidden
