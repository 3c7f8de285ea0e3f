"""How well captions fit their pictures, by SigLIP.

Usage: python -m benchmarks.match unlike PICTURES_FOLDER    (from benchmarks.unlike_coco_pictures)
       python -m benchmarks.match own CAPTIONS_JSON         (from benchmarks.quality --save)

`unlike` compares the adapter with the base model, and counts quotations of absent words.
`own` asks whether an abstract caption still picks out its own photo among 100.
"""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tellwise.arrays import Floats
from tellwise.evaluation.run import caption_photos
from tellwise.images import load_image
from tellwise.language.lexicon import Lexicon
from tellwise.metrics import mean_measure, paired_difference
from tellwise.models.protocol import UNADAPTED
from tellwise.request import Request
from tellwise.scene import Models
from tellwise.vision.match import default_matcher


def cosines(paths: Sequence[Path], sets: Sequence[Sequence[str]]) -> list[Floats]:
    """For each set of captions, [captions, pictures]."""
    matcher = default_matcher()
    pictures = np.array([matcher.embed_image(load_image(path)) for path in paths])
    return [matcher.embed_texts(captions) @ pictures.T for captions in sets]


def invents_quote(caption: str, visible: str) -> bool:
    quoted = " ".join(re.findall(r'"([^"]*)"', caption))
    return not set(re.findall(r"\w+", quoted.lower())) <= set(re.findall(r"\w+", visible.lower()))


def unlike(folder: Path) -> None:
    visible = json.loads((folder / "texts.json").read_bytes())
    paths = [folder / name for name in visible]
    adapted, base = (
        caption_photos(Models(model, "cpu"), paths, [[Request()] * len(paths)], Lexicon())[0]
        for model in (None, UNADAPTED)
    )
    for row in zip(visible, adapted, base, strict=True):
        print(*row, sep=" | ")
    matches = [mean_measure(each.diagonal().tolist()) for each in cosines(paths, [adapted, base])]
    for name, captions, match in zip(("adapter", "base"), (adapted, base), matches, strict=True):
        invented = sum(map(invents_quote, captions, visible.values()))
        quoting = sum('"' in caption for caption in captions)
        print(f"{name}: match {match.value:.4f}; {quoting} captions quote, {invented} wrongly")
    gain = paired_difference(*matches)
    print(f"adapter - base: {gain.value:.4f} [{gain.low:.4f}, {gain.high:.4f}]")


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
    {"unlike": unlike, "own": own}[sys.argv[1]](Path(sys.argv[2]))
