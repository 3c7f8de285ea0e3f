"""Photos a second on a GPU: Tellwise, and transformers in bf16 at several batch sizes.

Usage: python -m benchmarks.gpu PHOTO_FOLDER [--photos 640] [--device cuda]

Each is timed warm, from files to captions, in one process.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import torch

from benchmarks import results
from benchmarks.peer import Transformers
from tellwise import Captioner

PEER_BATCHES = (8, 32, 128)


def rate(run: Callable[[Sequence[Path]], Sequence], paths: Sequence[Path], batch: int) -> float:
    """After one batch of other photos, on which both set themselves up."""
    run(paths[-batch:])
    timed = paths[:-batch][: 8 * batch]
    started = time.perf_counter()
    run(timed)
    return len(timed) / (time.perf_counter() - started)


def rates(paths: Sequence[Path], device: str) -> Iterator[tuple[str, float]]:
    captioner, largest = Captioner(device=device), min(max(PEER_BATCHES), len(paths) // 2)
    yield (
        "`caption --effort quick`",
        rate(partial(captioner.caption, effort="quick"), paths, largest),
    )
    yield "`caption`, checked", rate(captioner.caption, paths, largest)
    peer = Transformers(device.removeprefix("torch-"), torch.bfloat16)
    for batch in sorted({min(each, largest) for each in PEER_BATCHES}, reverse=True):
        some = [*paths[:-batch][: 4 * batch], *paths[-batch:]]
        yield f"Transformers, batches of {batch}", rate(partial(peer, batch=batch), some, batch)


def table(measured: dict[str, float], card: str) -> list[dict[str, str]]:
    best = max(value for name, value in measured.items() if name.startswith("Transformers"))
    return [
        {
            card: name,
            "Photos a second": f"{value:.0f}",
            "Against the best peer": f"{value / best:.2f}",
        }
        for name, value in measured.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=640)
    parser.add_argument("--device", default="cuda")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    measured = {}
    for name, value in rates(sorted(options.folder.iterdir())[: options.photos], options.device):
        print(f"{name}: {value:.1f} photos a second", flush=True)
        measured[name] = value
    card = torch.cuda.get_device_name() if options.device.startswith("cuda") else options.device
    results.store("gpu", table(measured, card))


if __name__ == "__main__":
    main()
