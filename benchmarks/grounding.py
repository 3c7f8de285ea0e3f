"""The pointing game, and how well `support` tells a true noun from a swapped one.

Usage: python -m benchmarks.grounding COCO_FOLDER [--split test] [--limit N] [--grad-cam-photos 30]

The words are those of each photo's first human caption that name a labelled class. A point hits if
it is in one of that class's boxes.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

from sklearn.metrics import roc_auc_score

from benchmarks.grounding_cases import read_cases
from tellwise.boxes import holds
from tellwise.explain.grounding import locate
from tellwise.explain.heat import grad_cam_heat, peak
from tellwise.explain.support import SUPPORTED, clues, support_from
from tellwise.metrics import ratio_measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--grad-cam-photos", type=int, default=30, help="it is slow")
    options = parser.parse_args()
    cases, chance = read_cases(options.coco, options.split, options.limit), random.Random(0)
    hits, supports = defaultdict(list), defaultdict(list)
    for number, (case, scene) in enumerate(cases.with_scenes()):
        text = case.captions[0]
        if not (named := dict(case.labelled_phrases(text))):
            continue
        located = [each for each in locate(scene, text) if each.phrase in named]
        points = {
            "image centre": [(0.5, 0.5)] * len(named),
            "attention alone": [peak(each.heat) for each in located],
            "attention and detector": [each.point if each.is_placed else None for each in located],
        }
        if number < options.grad_cam_photos:
            points["Grad-CAM"] = list(map(peak, grad_cam_heat(scene, text, list(named))))
        for method, own in points.items():
            pairs = zip(own, named.values(), strict=True)
            hits[method].append(
                [any(at and holds(box, at) for box in boxes) for at, boxes in pairs]
            )
        swaps = list(cases.swaps(case, text, chance))
        given = iter(clues(scene, [it for swap in swaps for it in (swap.true, swap.false)]))
        for swap in swaps:
            for is_true, clue in ((True, next(given)), (False, next(given))):
                supports[f"{swap.kind} absent class"].append((is_true, support_from(clue)))
                alone = support_from(clue[:1])
                supports[f"{swap.kind} absent class, no detector"].append((is_true, alone))

    for method, by_photo in hits.items():
        rate = ratio_measure(list(map(sum, by_photo)), list(map(len, by_photo)))
        words = sum(map(len, by_photo))
        print(f"{method}: {rate.value:.1%} [{rate.low:.1%}, {rate.high:.1%}] of {words} words")
    for kind, pairs in supports.items():
        flagged = [
            sum(it < SUPPORTED for true, it in pairs if true == side) for side in (False, True)
        ]
        print(
            f"support, {kind}: AUC {roc_auc_score(*zip(*pairs, strict=True)):.3f}; of "
            f"{len(pairs) // 2} pairs, {flagged[0]} false and {flagged[1]} true nouns flagged"
        )


if __name__ == "__main__":
    main()
