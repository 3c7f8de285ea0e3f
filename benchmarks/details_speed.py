"""The time and memory of paragraphs and tags, beside a caption's and plain transformers'.

Usage: python -m benchmarks.details_speed PHOTO_FOLDER [--photos 5]

Each runs warm in a process of its own, one photo at a time. transformers writes as many tokens as
Tellwise's paragraph of the same photo has, greedily, in the faster of its two types.
"""

import multiprocessing
import resource
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import typer

from benchmarks import results

IN_DETAIL = "Describe this image in detail."
WORDS = 40, 90

Writer = Callable[[Path], str]


def tellwise(job: str, **style: object) -> Writer:
    from tellwise import Captioner

    warnings.simplefilter("ignore")
    write = getattr(Captioner(device="cpu"), job)
    return lambda path: str(write(path, **style))


def transformers() -> Callable[[Sequence[Path], int | str], list[str]]:
    """It takes photos, and the most tokens or else a text whose length it must write."""
    import torch
    from PIL import Image

    from benchmarks.peer import Transformers, faster_cpu_type

    peer = Transformers("cpu", faster_cpu_type())
    content = [{"type": "image"}, {"type": "text", "text": IN_DETAIL}]
    prompt = peer.processor.apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True
    )

    @torch.inference_mode()
    def write(paths: Sequence[Path], length: int | str) -> list[str]:
        exact = len(peer.processor.tokenizer.tokenize(length)) if isinstance(length, str) else None
        images = [[Image.open(path).convert("RGB")] for path in paths]
        inputs = peer.processor(text=[prompt] * len(paths), images=images, return_tensors="pt")
        tokens = peer.model.generate(
            **inputs.to(peer.model.dtype),
            do_sample=False,
            min_new_tokens=exact,
            max_new_tokens=exact or length,
        )
        written = tokens[:, inputs.input_ids.shape[1] :]
        return [it.strip() for it in peer.processor.batch_decode(written, skip_special_tokens=True)]

    return write


def _as_long_as(texts: dict[Path, str]) -> Writer:
    write = transformers()
    return lambda path: write([path], texts[path])[0]


def _timed(load: Callable[[], Writer], paths: Sequence[Path]) -> tuple[float, float, list[str]]:
    """Seconds a photo, peak gigabytes, and the texts."""
    write = load()
    write(paths[0])
    started = time.perf_counter()
    texts = list(map(write, paths))
    seconds = (time.perf_counter() - started) / len(paths)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024), texts


def main(folder: Path, photos: int = 5) -> None:
    paths = sorted(folder.iterdir())[:photos]

    def run(load: Callable[..., Writer], *arguments: object, **style: object):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(_timed, partial(load, *arguments, **style), paths).result()

    paragraph = run(tellwise, "caption", words=WORDS)
    peer = run(_as_long_as, dict(zip(paths, paragraph[2], strict=True)))
    caption = run(tellwise, "caption")
    costs = {
        "transformers, as many tokens as the paragraph": (peer, peer, "transformers"),
        "Paragraph, 40-90 words": (paragraph, peer, "transformers"),
        "Caption": (caption, caption, "a caption"),
        "Tags": (run(tellwise, "tags"), caption, "a caption"),
    }
    rows = [
        {
            "Job": job,
            "Seconds a photo": f"{cost[0]:.2f}",
            "Time": "" if cost is other else f"{cost[0] / other[0]:.2f} of that of {name}",
            "Peak memory": f"{cost[1]:.1f} GB",
        }
        for job, (cost, other, name) in costs.items()
    ]
    results.store("details-speed", rows, timed=True)


if __name__ == "__main__":
    typer.run(main)
