"""Whether `focus` brings in an object that the plain caption left out, and `ignore` drops one.

Usage: python -m benchmarks.focus COCO_FOLDER [--split test] [--limit N] [--ignore-photos 20]

Each photo gives at most one case of each: a labelled box, drawn at random, of 2% of it or more.
"""

import argparse
import random
from pathlib import Path

from benchmarks import results
from benchmarks.grounding_cases import read_cases
from tellwise.boxes import Box
from tellwise.choosing import Chooser, Wish
from tellwise.language.lexicon import Lexicon
from tellwise.metrics import mean_measure, named_objects
from tellwise.request import Request
from tellwise.scene import Scene
from tellwise.vision.detection import filling

_LEAST_AREA = 0.02


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--ignore-photos", type=int, default=20)
    options = parser.parse_args()
    cases, chance = read_cases(options.coco, options.split, options.limit), random.Random(0)
    request, choose = Request(), Chooser(Lexicon())

    def caption(scene: Scene, *focus: Box) -> str:
        return choose([Wish(scene, request, focus)])[0].caption

    named, dropped = [], []
    for case, scene in cases.with_scenes():
        large = [(label, box) for label, box in case.boxes if box.area >= _LEAST_AREA]
        plain = caption(scene)
        if left_out := [each for each in large if each[0] not in named_objects(plain)]:
            label, box = chance.choice(left_out)
            if not filling(box, scene.detections):
                del scene.features  # such a box is pooled from patches, which the cache lacks
            text = caption(scene, box)
            named.append(label in named_objects(text))
            print(f"focus on {label}: {plain} -> {text}", flush=True)
        labels = [label for label, _ in case.boxes]
        only = [it for it in large if it[0] in named_objects(plain) and labels.count(it[0]) == 1]
        if only and len(dropped) < options.ignore_photos:
            label, box = chance.choice(only)
            text = caption(scene.without((box,)))
            dropped.append(label not in named_objects(text))
            print(f"ignore {label}: {plain} -> {text}", flush=True)
    outcomes = {"`--focus` names it": named, "`--ignore` drops it": dropped}
    rows = [
        {"": name, "Share": results.ranged(mean_measure(own), ".0%"), "Cases": len(own)}
        for name, own in outcomes.items()
        if own
    ]
    results.store("focus", rows)


if __name__ == "__main__":
    main()
