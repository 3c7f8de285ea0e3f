"""Count how people word captions, and fit the shipped ranker.

Usage: python -m scripts.train_ranker COCO_FOLDER POOLS.jsonl

The phrases come from the train split. POOLS holds candidates for photos of the ranker split, which
no adapter has seen: `tellwise evaluate --candidates 20 --pools POOLS.jsonl` writes it.
"""

import json
import lzma
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from tellwise.datasets import read_captions, read_instances
from tellwise.evaluation.pools import read_pools
from tellwise.evaluation.rankers import Judge
from tellwise.metrics import named_objects
from tellwise.ranking import learned, phrases
from tellwise.ranking.evidence import evidence_of

FEATURES = (
    "likelihood",
    "log_probability",
    "match",
    "consensus",
    "idiom",
    "length_gap",
    "coverage",
    "unsupported",
)
# CIDEr-D alone hardly minds an invented object.
COST_OF_INVENTION = 0.5
_FEWEST_PHOTOS = 2
_SHARPNESS, _DECAY, _STEPS, _RATE = 4.0, 0.02, 300, 0.5


def write_phrases(coco: Path) -> None:
    photos, captions, echoes = Counter(), Counter(), Counter()
    for photo in read_captions(coco / "captions_train.json", coco / "train", need_files=False):
        used = Counter()
        for caption in photo.captions:
            used.update({phrases.ANY_PHRASE, *phrases.phrases_of(phrases.words_of(caption.text))})
        photos.update(used.keys())
        captions.update(used)
        echoes.update({phrase: count * (count - 1) for phrase, count in used.items()})
    kept = sorted(phrase for phrase, count in photos.items() if count >= _FEWEST_PHOTOS)
    rows = (f"{it}\t{photos[it]}\t{captions[it]}\t{echoes[it]}\n" for it in kept)
    phrases.TABLE.write_bytes(lzma.compress("".join(rows).encode()))


def examples(coco: Path, path: Path) -> tuple[list[list[dict[str, float]]], list[np.ndarray]]:
    """Each photo's candidates' evidence, and what each candidate is worth."""
    photos = read_captions(coco / "captions_ranker.json", coco / "ranker", need_files=False)
    references = {photo.id: [each.text for each in photo.captions] for photo in photos}
    labels, pools = read_instances(coco / "instances_ranker.json"), read_pools(path)
    texts = [[entry.caption.caption for entry in pool.entries] for pool in pools.values()]
    ciders = Judge(texts, [references[photo] for photo in pools]).each["cider_d"]
    values = []
    for photo, own, cider in zip(pools, texts, ciders, strict=True):
        present = labels[photo].union(*map(named_objects, references[photo]))
        invented = np.array([len(set(named_objects(text)) - present) for text in own])
        values.append(cider - COST_OF_INVENTION * invented)
    return list(map(evidence_of, pools.values())), values


def fit(tables: list[np.ndarray], values: list[np.ndarray]) -> np.ndarray:
    """Weights that maximise the value of a softened first choice, scaled to predict differences."""
    centred = [table - table.mean(0) for table in tables]
    spread = np.concatenate(centred).std(0)
    weights = np.zeros(len(spread))
    for _ in range(_STEPS):
        slope = -_DECAY * weights
        for table, value in zip(centred, values, strict=True):
            chances = np.exp(_SHARPNESS * table @ (weights / spread))
            chances /= chances.sum()
            slope += (
                _SHARPNESS * (chances * (value - chances @ value)) @ table / spread / len(tables)
            )
        weights += _RATE * slope
    scores = np.concatenate(centred) @ (weights / spread)
    gains = np.concatenate([value - value.mean() for value in values])
    return weights / spread * (scores @ gains) / (scores @ scores)


def main(coco: Path, pools: Path) -> None:
    write_phrases(coco)
    evidence, values = examples(coco, pools)
    tables = [np.array([[each[name] for name in FEATURES] for each in own]) for own in evidence]
    weights = dict(zip(FEATURES, fit(tables, values).round(4).tolist(), strict=True))
    stored = {"version": learned.VERSION, "photos": len(tables), "weights": weights}
    learned.WEIGHTS.write_text(json.dumps(stored) + "\n", "utf-8")
    print(stored)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
