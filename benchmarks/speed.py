"""Tellwise's jobs and its peers, in turn, on the same photos and weights.

Usage: python -m benchmarks.speed PHOTO_FOLDER [--photos 16] [--slow-photos 4] [--only PATTERN]
                                  [--llama-server PROGRAM] [--released SRC_FOLDER]

Each runs in a process of its own. "Cold" is from starting that process to its first caption, and
the rest is timed warm. The peers decode greedily up to their first full stop. Needs Linux or macOS.
"""

import argparse
import multiprocessing
import re
import resource
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from tellwise.models.engine.base import SMOLVLM
from tellwise.models.engine.prompt import QUESTION

System = Callable[[Sequence[Path]], object]


class Cost(NamedTuple):
    seconds: float
    """A photo."""
    gigabytes: float
    first_done_at: float


def tellwise(job: str = "caption", *, together: bool = False, **choices: Any) -> System:
    from tellwise import Captioner

    warnings.simplefilter("ignore")
    run = partial(getattr(Captioner(device="cpu"), job), **choices)
    return run if together else lambda paths: [run(path) for path in paths]


def transformers(dtype: str, *, tiled: bool = False) -> System:
    import torch
    from PIL import Image
    from transformers import AutoModelForImageTextToText, AutoProcessor

    processor = AutoProcessor.from_pretrained(SMOLVLM.repository, revision=SMOLVLM.revision)
    model = AutoModelForImageTextToText.from_pretrained(
        SMOLVLM.repository, revision=SMOLVLM.revision, dtype=dtype
    )
    content = [{"type": "image"}, {"type": "text", "text": QUESTION}]
    prompt = processor.apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True
    )
    stops = processor.tokenizer.convert_tokens_to_ids([".", "<end_of_utterance>"])

    @torch.inference_mode()
    def caption(path: Path) -> str:
        image = Image.open(path).convert("RGB")
        inputs = processor(
            text=prompt, images=[image], do_image_splitting=tiled, return_tensors="pt"
        )
        inputs = inputs.to(model.dtype)
        tokens = model.generate(**inputs, do_sample=False, max_new_tokens=40, eos_token_id=stops)
        return str(processor.decode(tokens[0, inputs.input_ids.shape[1] :]))

    return lambda paths: [caption(path) for path in paths]


def llama_cpp(server: Path) -> System:
    from benchmarks.llama_cpp import llama_cpp

    return llama_cpp(server)


def measure(load: Callable[[], System], paths: Sequence[Path]) -> Cost:
    system = load()
    system(paths[:1])
    first_done_at, started = time.time(), time.perf_counter()
    system(paths)
    seconds = (time.perf_counter() - started) / len(paths)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Cost(seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024), first_done_at)


def apart(work: Any, *arguments: Any, source: Path | None = None) -> Any:
    """In a new process, which takes Tellwise from `source` if that is given."""
    with (
        patch.object(sys, "path", [str(source), *sys.path] if source else sys.path),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        return process.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=16)
    parser.add_argument("--slow-photos", type=int, default=4, help="for the slower rows")
    parser.add_argument("--only", default="", help="the rows to run, besides the first")
    parser.add_argument("--llama-server", type=Path, help="its memory is not measured")
    parser.add_argument("--released", type=Path, help="an older version's src/, to compare with")
    options = parser.parse_args()
    paths, many, few = sorted(options.folder.iterdir()), options.photos, options.slow_photos
    systems = {
        "transformers, bf16": (partial(transformers, "bfloat16"), few),
        "transformers, fp32": (partial(transformers, "float32"), few),
        "transformers, bf16, tiled": (partial(transformers, "bfloat16", tiled=True), 1),
        "transformers, fp32, tiled": (partial(transformers, "float32", tiled=True), 1),
        "caption": (tellwise, many),
        "caption, together": (partial(tellwise, together=True), many),
        "caption, together, quick": (partial(tellwise, together=True, effort="quick"), many),
        "caption, careful": (partial(tellwise, effort="careful"), few),
        "20 candidates": (partial(tellwise, candidates=20), few),
        "grid": (partial(tellwise, "grid"), max(few // 2, 1)),
        "describe": (partial(tellwise, "describe"), few),
    }
    if options.released:
        systems |= {f"released {it}": systems[it] for it in ("caption", "caption, together")}
    if options.llama_server:
        systems["llama.cpp"] = (partial(llama_cpp, options.llama_server), few)
    peer: tuple[float, float] | None = None
    for name, (load, count) in systems.items():
        if peer and not re.search(options.only, name):
            continue
        started = time.time()
        source = options.released if name.startswith("released") else None
        cost = apart(measure, load, paths[:count], source=source)
        cold = cost.first_done_at - started
        peer = peer or (cost.seconds, cold)
        memory = "" if name == "llama.cpp" else f", peak {cost.gigabytes:.2f} GB"
        print(
            f"{name}: {cost.seconds:.2f} s a photo over {count} ({peer[0] / cost.seconds:.2f}x),"
            f" cold {cold:.1f} s ({peer[1] / cold:.2f}x){memory}",
            flush=True,
        )


if __name__ == "__main__":
    main()
