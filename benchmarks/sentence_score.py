"""The sentence score against people's ratings, and against caption length.

Usage: python -m benchmarks.sentence_score COCO_CAPTIONS_JSON RATINGS_CSV...

Each ratings file has the columns text and rating. One setting of the score, `_ABOUT_THINGS`, was
chosen on such ratings, so a cross-validated figure repeats that choice without the rated fold.
"""

import csv
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import spearmanr

import tellwise
from benchmarks import results
from tellwise.language.grammar import as_sentence

_SETTINGS = [(0.6, 0.7), (0.55, 0.75), (0.6, 0.75), (0.55, 0.8), (0.65, 0.8)]
_FOLDS = 5


def scores(texts: list[str], method: str = "tellwise") -> np.ndarray:
    return np.array([tellwise.imageability(text, method=method) for text in texts])


def against_people(path: Path) -> dict[str, str]:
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
    columns = {"Ours": scores(texts), "Cross-validated": held_out, "Mean word rating": means}
    columns["Eq. 1"] = scores(texts, "paper")
    title = f"People's ratings of {len(texts)} texts (`{path.name}`)"
    return _row(title, columns, ratings)


def against_length(path: Path) -> dict[str, str]:
    texts = [as_sentence(row["caption"]) for row in json.loads(path.read_bytes())["annotations"]]
    columns = {"Ours": scores(texts), "Eq. 1": scores(texts, "paper")}
    return _row("The length of COCO's captions", columns, [len(text.split()) for text in texts])


def _row(title: str, columns: Mapping[str, ArrayLike], truth: ArrayLike) -> dict[str, str]:
    cells = {name: f"{spearmanr(each, truth).statistic:.3f}" for name, each in columns.items()}
    return {"Against": title, **cells}


if __name__ == "__main__":
    captions, *rated = map(Path, sys.argv[1:])
    results.store("sentence-score", [*map(against_people, rated), against_length(captions)])
