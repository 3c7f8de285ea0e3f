"""Tellwise on the CPU against transformers, in turn, on the same photos and weights.

Usage: python -m benchmarks.speed PHOTO_FOLDER [--photos 24] [--llama-server PROGRAM]
       python -m benchmarks.speed PHOTO_FOLDER --jobs [--photos 3]

Each runs in a process of its own. "Cold" is from starting that process to its first result, and the
rest is timed warm, on other photos. `benchmarks/peer.py` sets up the peer. `--jobs` times the
slower calls against one caption. Needs Linux or macOS.
"""

import argparse
import multiprocessing
import resource
import sys
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import results

System = Callable[[Sequence[Path]], object]
Row = dict[str, str]

_TO_WARM_UP = 3


class Cost(NamedTuple):
    seconds: float
    """A photo."""
    cold_seconds: float
    gigabytes: float


def tellwise(job: str = "caption", *, together: bool = False, **choices: Any) -> System:
    from tellwise import Captioner

    warnings.simplefilter("ignore")
    run = partial(getattr(Captioner(device="cpu"), job), **choices)
    return run if together else lambda paths: [run(path) for path in paths]


def transformers(batch: int = 8) -> System:
    from benchmarks.peer import Transformers, faster_cpu_type

    return partial(Transformers("cpu", faster_cpu_type()), batch=batch)


def llama_cpp(server: Path) -> System:
    from benchmarks.llama_cpp import llama_cpp

    return llama_cpp(server)


def measure(load: Callable[[], System], paths: Sequence[Path], warm_up: int = 1) -> Cost:
    """In a new process, on all but the first `warm_up` photos."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        cost = process.submit(_measure, load, paths, warm_up, time.time()).result()
    print(load, cost, file=sys.stderr)
    return cost


def _measure(load: Callable[[], System], paths: Sequence[Path], warm_up: int, at: float) -> Cost:
    system = load()
    system(paths[:1])
    cold = time.time() - at
    if warm_up > 1:  # several photos take another path than one does
        system(paths[1:warm_up])
    started = time.perf_counter()
    system(paths[warm_up:])
    seconds = (time.perf_counter() - started) / len(paths[warm_up:])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Cost(seconds, cold, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024))


def against_the_peer(paths: Sequence[Path], server: Path | None) -> list[Row]:
    systems = {
        "Transformers, batches of 8": transformers,
        "`caption`, checked": partial(tellwise, together=True),
        "`caption --effort quick`": partial(tellwise, together=True, effort="quick"),
    }
    if server:
        systems["llama.cpp, one at a time"] = partial(llama_cpp, server)
    costs = {name: measure(load, paths, _TO_WARM_UP) for name, load in systems.items()}
    peer = next(iter(costs.values()))
    return [
        {
            f"{len(paths) - _TO_WARM_UP} photos": name,
            "Seconds a photo": f"{cost.seconds:.2f}",
            "Times as fast": f"{peer.seconds / cost.seconds:.1f}",
            "One photo, cold": f"{cost.cold_seconds:.1f} s",
            "Times as fast, cold": f"{peer.cold_seconds / cost.cold_seconds:.1f}",
            # Its work is done by a server, whose memory is not ours to see.
            "Peak memory": "" if "llama" in name else f"{cost.gigabytes:.1f} GB",
        }
        for name, cost in costs.items()
    ]


_JOBS: Mapping[str, Callable[[], System]] = {
    "`caption`, checked": tellwise,
    "`caption --effort careful`": partial(tellwise, effort="careful"),
    "`grid`, 20 cells": partial(tellwise, "grid"),
    "`describe`": partial(tellwise, "describe"),
}


def against_one_caption(paths: Sequence[Path]) -> list[Row]:
    costs = {name: measure(load, paths) for name, load in _JOBS.items()}
    caption = next(iter(costs.values()))
    return [
        {
            f"{len(paths) - 1} photos, one at a time": name,
            "Seconds a photo": f"{cost.seconds:.1f}",
            "Times a caption's": f"{cost.seconds / caption.seconds:.1f}",
            "Cold": f"{cost.cold_seconds:.1f} s",
            "Peak memory": f"{cost.gigabytes:.1f} GB",
        }
        for name, cost in costs.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int)
    parser.add_argument("--jobs", action="store_true")
    parser.add_argument("--llama-server", type=Path)
    options = parser.parse_args()
    paths = sorted(options.folder.iterdir())
    if options.jobs:
        results.store("jobs", against_one_caption(paths[: (options.photos or 3) + 1]), timed=True)
    else:
        some = paths[: (options.photos or 24) + _TO_WARM_UP]
        results.store("speed", against_the_peer(some, options.llama_server), timed=True)


if __name__ == "__main__":
    main()
