"""Caption quality, obedience to limits and the dial, on one split of COCO.

Usage: python -m benchmarks.quality COCO_FOLDER [--split test] [--model base] [--only plain,...]

COCO_FOLDER has SPLIT/, captions_SPLIT.json and instances_SPLIT.json.
"""

import argparse
import json
from itertools import cycle, islice
from pathlib import Path

from tellwise.datasets import read_captions, read_instances
from tellwise.evaluation import report
from tellwise.evaluation.run import caption_photos
from tellwise.language.lexicon import Lexicon
from tellwise.request import BANDS, LEVELS, Request
from tellwise.scene import Models

# Photos take a condition's requests in turn.
CONDITIONS = {
    "plain": [Request()],
    "bands": [Request(words=band) for band in BANDS],
    "exact": [Request(words=(count, count)) for count in range(6, 25)],
    "characters": [Request(max_chars=limit) for limit in (30, 40, 50, 60, 80, 125)],
    **{f"level_{level}": [Request(words=(10, 14), level=level)] for level in LEVELS},
    "alt-text": [Request.of(preset="alt-text")],
    "news": [Request.of(preset="news")],
    "training-set": [Request.of(preset="training-set")],
}


def show(name: str, figures: report.Figures) -> None:
    cells = (f"{key} {it.value:.3f} [{it.low:.3f}, {it.high:.3f}]" for key, it in figures.items())
    print(f"{name}: {'; '.join(cells)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--only", default=",".join(CONDITIONS))
    parser.add_argument("--save", type=Path, help="write the captions here, by condition and photo")
    options = parser.parse_args()

    coco, split, names = options.coco, options.split, options.only.split(",")
    photos = read_captions(coco / f"captions_{split}.json", coco / split)[: options.limit]
    labels = report.labels_for(photos, read_instances(coco / f"instances_{split}.json"))
    paths, lexicon = [photo.path for photo in photos], Lexicon()
    asked = [list(islice(cycle(CONDITIONS[name]), len(photos))) for name in names]
    written = caption_photos(Models(options.model, "cpu"), paths, asked, lexicon)
    by_name = dict(zip(names, written, strict=True))
    if options.save:
        saved = {name: dict(zip(map(str, paths), by_name[name], strict=True)) for name in names}
        options.save.write_text(json.dumps(saved, indent=1), "utf-8")
    for name, captions, requests in zip(names, written, asked, strict=True):
        quality = report.quality(captions, photos, labels, meteor=name == "plain")
        show(name, quality | report.control(captions, requests, lexicon))
    if all(f"level_{level}" in by_name for level in LEVELS):
        show("dial", report.dial([by_name[f"level_{level}"] for level in LEVELS], lexicon))


if __name__ == "__main__":
    main()
