"""Measure the ranges that the int8 encoder ships with.

Usage: python -m scripts.calibrate_encoder IMAGE...
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from tellwise.engine.base import Floats, default_base
from tellwise.engine.openvino_backend.encoder import build_encoder
from tellwise.engine.openvino_backend.prepare import ENCODER_RANGES, compile_for_cpu
from tellwise.images import load_image


def main(paths: list[Path]) -> None:
    base = default_base()
    graph = build_encoder(base, ranges={})
    inputs = [node for node in graph.get_ordered_ops() if node.friendly_name[0].isdigit()]
    graph.add_outputs([node.output(0) for node in inputs])
    encoder = compile_for_cpu(graph)
    seen: dict[str, list[Floats]] = defaultdict(list)
    for path in paths:
        outputs = encoder(base.pixels(load_image(path))).to_tuple()[1:]
        for node, (values,) in zip(inputs, outputs, strict=True):
            seen[node.friendly_name].append(
                np.stack([values.min(axis=0), values.mean(axis=0), values.max(axis=0)])
            )
    ranges = {}
    for name, rows in seen.items():
        low, mean, high = np.stack(rows, axis=1)
        ranges[name] = np.stack([low.min(axis=0), mean.mean(axis=0), high.max(axis=0)])
    save_file(ranges, ENCODER_RANGES, metadata={"base": base.name})


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
