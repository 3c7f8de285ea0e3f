"""Photos a second and peak memory, beside the same model under plain transformers.

Usage: python -m benchmarks.speed PHOTO_FOLDER [--photos 16] [--peer-photos 4]

Each system runs in turn in a process of its own, loaded and warmed before it is timed. The peer
gets one tile and decodes greedily up to its first full stop. Needs Linux or macOS.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tellwise.engine.base import SMOLVLM
from tellwise.engine.prompt import QUESTION

System = Callable[[Sequence[Path]], object]


def tellwise(*, together: bool) -> System:
    from tellwise import Captioner

    captioner = Captioner(device="cpu")
    if together:
        return captioner.caption
    return lambda paths: [captioner.caption(path) for path in paths]


def transformers(dtype: str) -> System:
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
            text=prompt, images=[image], do_image_splitting=False, return_tensors="pt"
        )
        inputs = inputs.to(model.dtype)
        tokens = model.generate(**inputs, do_sample=False, max_new_tokens=40, eos_token_id=stops)
        return str(processor.decode(tokens[0, inputs.input_ids.shape[1] :]))

    return lambda paths: [caption(path) for path in paths]


def measure(load: Callable[[], System], paths: Sequence[Path]) -> tuple[float, float]:
    """Seconds a photo, and peak gigabytes."""
    system = load()
    system(paths[:1])
    started = time.perf_counter()
    system(paths)
    seconds = (time.perf_counter() - started) / len(paths)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=16)
    parser.add_argument("--peer-photos", type=int, default=4, help="bf16 is slow on many CPUs")
    options = parser.parse_args()
    paths = sorted(options.folder.iterdir())
    systems = {
        "transformers, bf16": (partial(transformers, "bfloat16"), options.peer_photos),
        "transformers, fp32": (partial(transformers, "float32"), options.photos),
        "tellwise, one at a time": (partial(tellwise, together=False), options.photos),
        "tellwise, together": (partial(tellwise, together=True), options.photos),
    }
    peers: list[float] = []
    for name, (load, count) in systems.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            seconds, peak = process.submit(measure, load, paths[:count]).result()
        ratios = "".join(
            f", {peer / seconds:.2f}x {kind}"
            for peer, kind in zip(peers, ("bf16", "fp32"), strict=False)
        )
        print(
            f"{name}: {seconds:.2f} s a photo over {count}, peak {peak:.2f} GB{ratios}", flush=True
        )
        peers.append(seconds)


if __name__ == "__main__":
    main()
