"""Fits the probe that tells a picture's genre from the engine's image tokens.

    python -m scripts.train_kinds DATA ROWS

ROWS is the folder that scripts.alt_texts filled. A picture's genre is the one in its prompts.
The shipped probe saw about 1,000 of them, mostly COCO photos and those of selected.jsonl.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from scripts.alt_texts.plots import draw_plots
from scripts.alt_texts.words import labels
from scripts.probes import fit_linear
from tellwise.arrays import Floats
from tellwise.scene import Models
from tellwise.vision.kinds import GENRES, SHIPPED, Probe

_INVERSE_PENALTY = 0.03
_LEAST_SPREAD = 0.1  # of the mean spread, so that no rarely used direction is blown up


def examples(rows: Path) -> dict[str, str]:
    """Each picture's name and genre."""
    prompted = defaultdict(Counter)
    for row in map(json.loads, (rows / "train.jsonl").read_bytes().splitlines()):
        prompted[row["image"]][re.findall(r"of this ([a-z ]+)\.$", row["prompt"])[0]] += 1
    found = {
        name: max(own, key=lambda it: (it in GENRES, own[it])) for name, own in prompted.items()
    }
    found |= {name: label["genre"] for name, label in labels().items() if name in found}
    return {name: genre if genre in GENRES else "chart" for name, genre in found.items()}


def fit(means: Floats, genres: list[str], model: str, c: float = _INVERSE_PENALTY) -> Probe:
    # Photos are most of the examples, and not so much of what users have.
    weights = {genre: (len(genres) / count) ** 0.5 for genre, count in Counter(genres).items()}
    return Probe(*fit_linear(means, genres, c, weights, _LEAST_SPREAD), model)


def main(data: Path, rows: Path) -> None:
    genres, engine = examples(rows) | draw_plots(rows), Models(None, "auto").engine
    paths = [(rows if name.startswith("extra/") else data) / name for name in genres]
    encode = engine.cached_encoder(paths)
    means = np.array([encode(path, None).features.tokens.mean(0) for path in paths])
    fit(means, list(genres.values()), engine.base.name).save(SHIPPED)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
