"""Phrases for given boxes: pooled from the whole photo's features, or from a crop encoded anew.

Usage: python -m benchmarks.region_views REGIONS.json PHOTO_FOLDER [--limit 50]

The region adapter learned on pooled boxes. No row is steered by the detector.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

from benchmarks import results
from tellwise.boxes import WHOLE, Box, in_shares, shared
from tellwise.datasets import read_regions
from tellwise.dense.phrases import Asked, phrases_for
from tellwise.evaluation.run import scenes
from tellwise.language.lexicon import Lexicon
from tellwise.metrics import overlap_scores
from tellwise.request import Request
from tellwise.scene import Models, Scene

_MARGIN = 0.2  # of the box's side, all round


def cropped(scene: Scene, box: Box) -> tuple[Scene, Box]:
    """The box with its surroundings, and where it lies in that crop."""
    across, down = _MARGIN * box.width, _MARGIN * box.height
    view = Box(box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down)
    view = shared(view, WHOLE)
    width, height = scene.picture.size
    corners = (view.x * width, view.y * height, view.right * width, view.bottom * height)
    inside = Box(box.x - view.x, box.y - view.y, box.width, box.height)
    crop = Scene(scene.models, scene.picture.crop(corners))
    return crop, in_shares(inside, (view.width, view.height))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("regions", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--limit", type=int, default=50)
    options = parser.parse_args()
    photos = read_regions(options.regions, options.folder)[: options.limit]
    waiting = scenes(Models(None, "cpu"), [it.path for it in photos], "Describing", patches=True)
    views = {"Pooled": lambda scene, box: (scene, box), "Cropped": cropped}
    phrases, seconds, references, lexicon = defaultdict(list), defaultdict(float), [], Lexicon()
    for photo, scene in zip(photos, waiting, strict=True):
        _ = scene.context
        for region in photo.regions:
            references.append(region.phrases)
            for name, view in views.items():
                started = time.process_time()
                seen, box = view(scene, in_shares(region.box, scene.size))
                phrases[name] += phrases_for(seen, [Asked(box)], Request(), lexicon)
                seconds[name] += time.process_time() - started
    rows = [
        {
            f"{len(own)} boxes": name,
            "CIDEr-D": results.ranged(
                overlap_scores(own, references, meteor=False)["cider_d"], ".2f"
            ),
            "CPU time against pooling": f"{seconds[name] / seconds['Pooled']:.1f}",
        }
        for name, own in phrases.items()
    ]
    results.store("region-views", rows)


if __name__ == "__main__":
    main()
