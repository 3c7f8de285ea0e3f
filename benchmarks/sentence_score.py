"""The sentence score against people's ratings, and against caption length.

Usage: python -m benchmarks.sentence_score COCO_CAPTIONS_JSON RATINGS_CSV...

Each ratings file has the columns text and rating. One setting of the score, `_ABOUT_THINGS`, was
chosen on such ratings, so a cross-validated figure repeats that choice without the rated fold.
"""

import csv
import json
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.stats import spearmanr

import tellwise
from tellwise.language.grammar import as_sentence

_SETTINGS = [(0.6, 0.7), (0.55, 0.75), (0.6, 0.75), (0.55, 0.8), (0.65, 0.8)]
_FOLDS = 5


def scores(texts: list[str], method: str = "tellwise") -> np.ndarray:
    return np.array([tellwise.imageability(text, method=method) for text in texts])


def against_people(path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    texts, ratings = [row["text"] for row in rows], np.array([float(row["rating"]) for row in rows])
    options = []
    for setting in _SETTINGS:
        with patch("tellwise.language.score._ABOUT_THINGS", setting):
            options.append(scores(texts))
    held_out = np.empty(len(texts))
    folds = np.random.default_rng(0).permutation(len(texts)) % _FOLDS
    for fold in range(_FOLDS):
        seen = folds != fold
        fits = [spearmanr(option[seen], ratings[seen]).statistic for option in options]
        held_out[~seen] = options[np.argmax(fits)][~seen]
    means = [np.mean([part.rating for part in tellwise.score(text).parts] or [0]) for text in texts]
    columns = {"ours": scores(texts), "cross-validated": held_out, "word mean": means}
    columns["Eq. 1"] = scores(texts, "paper")
    cells = (f"{name} {spearmanr(each, ratings).statistic:.3f}" for name, each in columns.items())
    print(f"{path.name}, Spearman: {', '.join(cells)}")


def against_length(path: Path) -> None:
    texts = [as_sentence(row["caption"]) for row in json.loads(path.read_bytes())["annotations"]]
    lengths = [len(text.split()) for text in texts]
    for method in ("tellwise", "paper"):
        print(
            f"length, {method}: Spearman {spearmanr(scores(texts, method), lengths).statistic:.3f}"
        )


if __name__ == "__main__":
    against_length(Path(sys.argv[1]))
    for argument in sys.argv[2:]:
        against_people(Path(argument))
