"""How often a turned picture is righted, and how often an upright one is turned.

Usage: python -m benchmarks.upright FOLDER...

Every picture in a folder must be upright. Each is tried as it is, and in one seeded turn.
"""

import sys
from pathlib import Path
from random import Random

from tellwise.images import load_image
from tellwise.metrics import mean_measure
from tellwise.progress import tracked
from tellwise.vision.match import Matcher, default_matcher
from tellwise.vision.upright import TURNS, turn_needed, turned


def report(folder: Path, matcher: Matcher) -> None:
    paths = sorted(path for path in folder.iterdir() if path.suffix != ".json")
    random = Random(0)
    outcomes = []
    for path in tracked(folder.name, paths):
        tile, needed = matcher.tile(load_image(path)), random.choice(TURNS[1:])
        found = turn_needed(turned(tile, -needed), matcher)
        outcomes.append((found == needed, found == 0, turn_needed(tile, matcher) != 0))
    print(f"{folder}, {len(paths)} pictures")
    names = ("turned, and righted", "turned, and left so", "upright, and turned")
    for name, values in zip(names, zip(*outcomes, strict=True), strict=True):
        share = mean_measure(values)
        print(f"  {name}: {share.value:.1%} [{share.low:.1%}, {share.high:.1%}]")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        report(Path(argument), default_matcher())
