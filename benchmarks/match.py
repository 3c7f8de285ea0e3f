"""Whether an abstract caption still picks out its own photo among 100, by SigLIP.

Usage: python -m benchmarks.match CAPTIONS_JSON    (from benchmarks.quality --save)
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tellwise.arrays import Floats
from tellwise.images import load_image
from tellwise.vision.match import default_matcher


def cosines(paths: Sequence[Path], sets: Sequence[Sequence[str]]) -> list[Floats]:
    """For each set of captions, [captions, pictures]."""
    matcher = default_matcher()
    pictures = np.array([matcher.embed_image(load_image(path)) for path in paths])
    return [matcher.embed_texts(captions) @ pictures.T for captions in sets]


def own(saved: Path) -> None:
    by_name = json.loads(saved.read_bytes())
    names = ["level_1", "level_3"]
    paths = list(by_name[names[0]])[:100]
    sets = [[by_name[name][path] for path in paths] for name in names]
    for name, table in zip(names, cosines([Path(path) for path in paths], sets), strict=True):
        ranks = (table > table.diagonal()[:, None]).sum(1) + 1
        shares = (f"top {top}: {(ranks <= top).mean():.2f}" for top in (1, 10))
        print(f"{name}, own photo among {len(paths)}: {', '.join(shares)}")


if __name__ == "__main__":
    own(Path(sys.argv[1]))
