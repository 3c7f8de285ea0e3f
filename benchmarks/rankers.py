"""Each ranker's choice among the same candidates.

Usage: python -m benchmarks.rankers COCO_FOLDER POOLS.jsonl [--split test] [--limit N]

The candidates are kept in POOLS, and reused.
"""

import argparse
from pathlib import Path

from benchmarks import results
from tellwise.datasets import read_captions, read_instances
from tellwise.evaluation.rankers import table_two
from tellwise.evaluation.report import labels_for
from tellwise.evaluation.run import gather_pools
from tellwise.language.lexicon import Lexicon
from tellwise.ranking.rankers import RANKERS
from tellwise.request import Request
from tellwise.scene import Models

CANDIDATES = 20
_NAMES = {"default": "No ranker", **{it: f"`{it}`" for it in RANKERS}, "oracle cider_d": "Oracle"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("pools", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--limit", type=int)
    options = parser.parse_args()
    coco, split, models = options.coco, options.split, Models(None, "cpu")
    photos = read_captions(coco / f"captions_{split}.json", coco / split)[: options.limit]
    labels = labels_for(photos, read_instances(coco / f"instances_{split}.json"))
    pools = gather_pools(models, photos, Request(), CANDIDATES, Lexicon(), options.pools)
    table = table_two(pools, [[it.text for it in photo.captions] for photo in photos], labels)
    last = {row.chosen_by: row.figures for row in table.rows}  # with the most candidates
    title = f"{len(photos)} {split} photos"
    columns = {
        "BLEU-4": ("bleu_4", ".3f"),
        "CIDEr-D": ("cider_d", ".2f"),
        "CHAIRi": ("chair_i", ".1%"),
    }
    rows = [
        {title: name} | {to: f"{last[key][of]:{form}}" for to, (of, form) in columns.items()}
        for key, name in _NAMES.items()
    ]
    gain = {to: results.ranged(table.gain[of], f"+{form}") for to, (of, form) in columns.items()}
    results.store("rankers", [*rows, {title: "`learned`'s paired gain", **gain}])


if __name__ == "__main__":
    main()
