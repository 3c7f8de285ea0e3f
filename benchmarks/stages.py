"""Where the time of `caption` goes, and how near the encoder comes to this CPU's int8 peak.

Usage: python -m benchmarks.stages PHOTO_FOLDER [--photos 16]

It runs on one thread, so that stages do not overlap. The peak is the best rate of one large
int8 product in OpenVINO, with nothing around it.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from tellwise import Captioner, scene
from tellwise.graphs import nodes
from tellwise.graphs.prepare import compile_for_cpu
from tellwise.graphs.threads import share_the_cpu
from tellwise.models.engine.base import EncoderShape

_PRODUCTS = ((1024, 768, 3072), (2048, 2048, 2048), (1024, 4096, 1024))


def int8_peak() -> float:
    """Operations a second."""
    rates = []
    for rows, inputs, outputs in _PRODUCTS:
        given = nodes.ops.parameter([1, rows, inputs], np.float32)
        weight = np.random.default_rng(0).standard_normal((outputs, inputs), np.float32)
        product = nodes.project_bytes(given, weight, weight[0] * 0, weight[:, 0] * 0)
        request = compile_for_cpu(nodes.ov.Model([product], [given])).create_infer_request()
        for _ in range(20):
            request.infer(share_outputs=True)
            rates.append(2 * rows * inputs * outputs / request.latency * 1e3)
    return max(rates)


def operations(shape: EncoderShape) -> tuple[int, int]:
    """Of one tile: in the projections, which are int8, and in attention, which is not."""
    tokens = shape.patches_per_side**2
    return 24 * shape.layers * tokens * shape.width**2, 4 * shape.layers * tokens**2 * shape.width


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=16)
    options = parser.parse_args()
    paths, seconds = sorted(options.folder.iterdir())[: options.photos], Counter()
    share_the_cpu(1)
    captioner = Captioner(device="cpu")
    captioner.caption(paths[:8])

    def clock(owner: Any, name: str, stage: str) -> None:
        work = getattr(owner, name)

        def timed(*arguments: Any, **keywords: Any) -> Any:
            started = time.perf_counter()
            result = work(*arguments, **keywords)
            seconds[stage] += time.perf_counter() - started
            return result

        setattr(owner, name, timed)

    engine = captioner._models.engine
    clock(scene, "load_image", "reading the file")
    clock(engine, "encoder", "encoder")
    clock(engine.reader, "image", "prefix")
    clock(engine.reader.backend, "decode", "decoder steps")
    clock(engine.reader.backend, "logits", "output layer")
    clock(captioner, "caption", "whole")
    captioner.caption(paths)
    whole = seconds.pop("whole")
    seconds["decoder steps"] -= seconds["prefix"]  # which is decoded too
    seconds["search and checks"] = whole - seconds.total()
    for stage, own in seconds.items():
        print(f"{stage}: {own / whole:.1%}")
    (integers, floats), peak = operations(engine.base.encoder), int8_peak()
    rate = (integers + floats) * len(paths) / seconds["encoder"]
    print(f"encoder: {rate / 1e9:.0f} GOP/s, {rate / peak:.0%} of the int8 peak, {peak / 1e9:.0f}")


if __name__ == "__main__":
    main()
