"""How often a turned picture is righted, and how often an upright one is turned.

Usage: python -m benchmarks.upright FOLDER...

Every picture in a folder must be upright. Each is tried as it is, and in one seeded turn.
"""

import sys
from pathlib import Path
from random import Random

from benchmarks import results
from tellwise.images import load_image
from tellwise.metrics import mean_measure
from tellwise.progress import tracked
from tellwise.vision.match import Matcher, default_matcher
from tellwise.vision.upright import TURNS, turn_needed, turned


def row(folder: Path, matcher: Matcher) -> dict[str, str]:
    paths = sorted(path for path in folder.iterdir() if path.suffix != ".json")
    random = Random(0)
    outcomes = []
    for path in tracked(folder.name, paths):
        tile, needed = matcher.tile(load_image(path)), random.choice(TURNS[1:])
        found = turn_needed(turned(tile, -needed), matcher)
        outcomes.append((found == needed, found == 0, turn_needed(tile, matcher) != 0))
    names = ("Turned, and righted", "Turned, and left so", "Upright, and turned")
    shares = (results.ranged(mean_measure(own), ".1%") for own in zip(*outcomes, strict=True))
    return {"": f"{len(paths)} {folder.name} photos", **dict(zip(names, shares, strict=True))}


if __name__ == "__main__":
    results.store("upright", [row(Path(each), default_matcher()) for each in sys.argv[1:]])
