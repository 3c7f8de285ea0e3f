"""Phrases for labelled boxes, and DenseCap's mAP over the detector's. Needs Java, for METEOR.

Usage: python -m benchmarks.regions REGIONS.json PHOTO_FOLDER [--limit 100]
"""

import argparse
from pathlib import Path

from benchmarks import results
from tellwise.datasets import read_regions
from tellwise.evaluation.regions import region_figures
from tellwise.language.lexicon import Lexicon
from tellwise.scene import Models


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("regions", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--limit", type=int, default=100)
    options = parser.parse_args()
    photos = read_regions(options.regions, options.folder)[: options.limit]
    figures = region_figures(Models(None, "cpu"), photos, Lexicon(), meteor=True)
    given = figures["given_boxes"]
    row = {
        "Boxes": len(given["cider_d"].per_photo),
        "CIDEr-D": results.ranged(given["cider_d"], ".2f"),
        "METEOR": f"{given['meteor'].value:.3f}",
        "DenseCap's mAP": results.ranged(figures["found_boxes"]["map"], ".1%"),
    }
    results.store("regions", [row])


if __name__ == "__main__":
    main()
