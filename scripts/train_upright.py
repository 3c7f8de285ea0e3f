"""Fit the probe that tells which way up a picture is.

Usage: python -m scripts.train_upright COCO_FOLDER GRAPHICS_FOLDER

COCO_FOLDER holds train/, extra/ (photos without people) and val/, on which the margin is set.
GRAPHICS_FOLDER holds at least 60 screenshots, charts, signs and drawings.
"""

import sys
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np
from sklearn.linear_model import Ridge

from tellwise.arrays import Floats
from tellwise.images import load_image
from tellwise.progress import tracked
from tellwise.vision.match import default_matcher
from tellwise.vision.upright import SHIPPED, TURNS, Probe, layout, turned

_VALIDATION_PHOTOS = 120
_PENALTY = 0.3  # as a share of the layouts' total variance
# The margin is the widest that still rights this share of turned photos.
_RIGHTED = 0.92


def fit(layouts: Floats, turns: list[int]) -> Probe:
    ridge = Ridge(alpha=_PENALTY * layouts.var(axis=0).sum())
    ridge.fit(layouts, np.equal.outer(turns, TURNS).astype(np.float32))
    return Probe(np.ascontiguousarray(ridge.coef_), ridge.intercept_, margin=0)


def share_right(probe: Probe, photos: list[dict[int, Floats]], turns: tuple[int, ...]) -> float:
    """Each photo is shown in need of each of `turns`."""
    return np.mean(
        [
            probe.turn(lambda by, photo=photo, turn=turn: photo[(by - turn) % 360]) == turn
            for photo in photos
            for turn in turns
        ]
    )


def main(coco: Path, graphics: Path) -> None:
    matcher = default_matcher()

    def layouts(path: Path, turns: tuple[int, ...]) -> dict[int, Floats]:
        tile = matcher.tile(load_image(path))
        return {by: layout(turned(tile, by), matcher) for by in turns}

    random, paths = Random(0), []
    for folder, count in ((coco / "train", 420), (coco / "extra", 220), (graphics, 60)):
        pictures = sorted(path for path in folder.iterdir() if path.suffix != ".jsonl")
        paths += random.sample(pictures, count)
    # Each picture is seen one way up: for the same cost, that shows four times as many scenes.
    examples = list(zip(paths, cycle(TURNS)))
    seen = [layouts(path, (-turn,))[-turn] for path, turn in tracked("Training", examples)]
    probe = fit(np.array(seen), [turn for _, turn in examples])

    held_out = sorted((coco / "val").iterdir())[:_VALIDATION_PHOTOS]
    photos = [layouts(path, TURNS) for path in tracked("Validating", held_out)]
    options = (replace(probe, margin=hundredths / 100) for hundredths in range(50, -1, -1))
    probe = next(each for each in options if share_right(each, photos, TURNS[1:]) >= _RIGHTED)
    probe.save(SHIPPED, matcher.name)
    righted, kept = (share_right(probe, photos, turns) for turns in (TURNS[1:], (0,)))
    print(f"margin {probe.margin}: rights {righted:.1%} of turned, turns {1 - kept:.1%} of upright")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
