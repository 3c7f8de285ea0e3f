"""Whether memory stays flat over many captions in one process, with the real model.

Usage: python -m benchmarks.memory PHOTO_FOLDER [--photos 2000] [--effort normal]

Memory swings with each batch, so each fifth of the run gives its highest. Needs Linux.
"""

import argparse
import resource
from pathlib import Path

import numpy as np

from benchmarks import results
from tellwise import Captioner

_PARTS = 5


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=2000)
    parser.add_argument("--effort", default="normal")
    options = parser.parse_args()
    paths = sorted(options.folder.iterdir())[: options.photos]
    captions = Captioner(device="cpu").stream(paths, effort=options.effort)
    parts = np.array_split([resident_megabytes() for _ in captions], _PARTS)
    row, done = {"Captions": f"`--effort {options.effort}`"}, 0
    for part in parts:
        row[f"{done + 1:,} to {(done := done + len(part)):,}"] = f"{part.max():,.0f} MB"
    row["Last against second"] = f"{parts[-1].max() / parts[1].max() - 1:+.1%}"
    results.store("memory", [row])


if __name__ == "__main__":
    main()
