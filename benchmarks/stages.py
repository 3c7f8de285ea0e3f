"""Where the time of `caption` goes, and how near the encoder comes to this CPU's int8 peak.

Usage: python -m benchmarks.stages PHOTO_FOLDER [--photos 16]

It runs on one thread, so that stages do not overlap, and counts CPU time. The peak is the best rate
of one large int8 product in OpenVINO, with nothing around it.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import results
from tellwise import Captioner
from tellwise.graphs import nodes
from tellwise.graphs.prepare import compile_for_cpu
from tellwise.graphs.threads import share_the_cpu
from tellwise.models.engine.base import EncoderShape
from tellwise.vision.ocr import default_text_reader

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
            started = time.process_time()
            request.infer(share_outputs=True)
            rates.append(2 * rows * inputs * outputs / (time.process_time() - started))
    return max(rates)


def operations(shape: EncoderShape) -> int:
    """Of one tile: in the projections, which are int8, and in attention, which is not."""
    tokens = shape.patches_per_side**2
    return shape.layers * (24 * tokens * shape.width**2 + 4 * tokens**2 * shape.width)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=16)
    options = parser.parse_args()
    (first, *paths), seconds = sorted(options.folder.iterdir())[: options.photos + 1], Counter()
    share_the_cpu(1)
    captioner = Captioner(device="cpu")
    captioner.caption(first)
    default_text_reader().prepare()

    def clock(owner: Any, name: str, stage: str) -> None:
        work = getattr(owner, name)

        def timed(*arguments: Any, **keywords: Any) -> Any:
            started = time.process_time()
            result = work(*arguments, **keywords)
            seconds[stage] += time.process_time() - started
            return result

        setattr(owner, name, timed)

    engine = captioner._models.engine
    clock(engine, "prefetch", "Encoder")
    clock(engine.reader, "images", "Prefix")
    clock(engine, "search", "Search")
    clock(engine, "ask", "Checks' questions")
    clock(default_text_reader(), "sees_text", "Reading text")
    clock(default_text_reader(), "read", "Reading text")
    started = time.process_time()
    list(captioner.stream(paths))
    whole = time.process_time() - started
    seconds["Encoder"] -= seconds["Prefix"]  # which is part of prefetching
    seconds["The rest"] = whole - seconds.total()
    row = {stage: f"{own / whole:.0%}" for stage, own in seconds.most_common()}
    rate = operations(engine.base.encoder) * len(paths) / seconds["Encoder"]
    row["Encoder against the int8 peak"] = f"{rate / int8_peak():.0%}"
    results.store("stages", [row], timed=True)


if __name__ == "__main__":
    main()
