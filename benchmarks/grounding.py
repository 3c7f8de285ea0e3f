"""The pointing game.

Usage: python -m benchmarks.grounding COCO_FOLDER [--split test] [--limit N] [--grad-cam-photos 30]

The words are those of each photo's first human caption that name a labelled class. A point hits if
it is in one of that class's boxes.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks import results
from benchmarks.grounding_cases import read_cases
from tellwise.boxes import holds
from tellwise.explain.grounding import locate
from tellwise.explain.heat import grad_cam_heat, peak
from tellwise.metrics import ratio_measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--grad-cam-photos", type=int, default=30, help="it is slow")
    options = parser.parse_args()
    cases, hits = read_cases(options.coco, options.split, options.limit), defaultdict(list)
    for number, (case, scene) in enumerate(cases.with_scenes()):
        text = case.captions[0]
        if not (named := dict(case.labelled_phrases(text))):
            continue
        located = [each for each in locate(scene, text) if each.phrase in named]
        points = {
            "The image's centre": [(0.5, 0.5)] * len(named),
            "Attention alone": [peak(each.heat) for each in located],
            "With the detector, as in `explain`": [
                it.point if it.is_placed else None for it in located
            ],
        }
        if number < options.grad_cam_photos:
            points["Grad-CAM"] = list(map(peak, grad_cam_heat(scene, text, list(named))))
        for method, own in points.items():
            pairs = zip(own, named.values(), strict=True)
            hits[method].append(
                [any(at and holds(box, at) for box in boxes) for at, boxes in pairs]
            )

    rows = []
    for method, by_photo in hits.items():
        words = list(map(len, by_photo))
        rate = results.ranged(ratio_measure(list(map(sum, by_photo)), words), ".0%")
        rows.append({"Pointing game": method, "Hits": rate, "Words": sum(words)})
    results.store("grounding", rows)


if __name__ == "__main__":
    main()
