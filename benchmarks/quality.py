"""Caption quality, obedience to limits and the dial, on one split of COCO.

Usage: python -m benchmarks.quality COCO_FOLDER [--split test] [--model base] [--limit N]
                                    [--only plain,quick,...] [--store]

COCO_FOLDER has SPLIT/, captions_SPLIT.json and instances_SPLIT.json. `--store` keeps each of the
docs' tables whose conditions all ran.
"""

import argparse
import json
from collections.abc import Mapping
from itertools import cycle, islice
from pathlib import Path

from benchmarks import results
from tellwise.datasets import read_captions, read_instances
from tellwise.evaluation import report
from tellwise.evaluation.run import caption_photos
from tellwise.language.lexicon import Lexicon
from tellwise.metrics import paired_difference
from tellwise.request import BANDS, LEVELS, Request
from tellwise.scene import Models

# Photos take a condition's requests in turn.
CONDITIONS = {
    "plain": [Request()],
    "quick": [Request.of(effort="quick")],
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


def plain_rows(figures: Mapping[str, report.Figures], photos: str) -> list[dict[str, str]]:
    overlaps = {"BLEU-1": "bleu_1", "BLEU-4": "bleu_4", "METEOR": "meteor", "ROUGE-L": "rouge_l"}
    rows = [
        {
            photos: name,
            **{title: f"{own[key].value:.3f}" for title, key in overlaps.items() if key in own},
            "CIDEr-D": results.ranged(own["cider_d"], ".2f"),
            "CHAIRi": results.ranged(own["chair_i"], ".1%"),
            "Object recall": f"{own['object_recall'].value:.0%}",
            "Words": f"{own['words'].value:.1f}",
        }
        for name, own in (("Checked", figures["plain"]), ("`--effort quick`", figures["quick"]))
    ]
    gap = paired_difference(figures["quick"]["cider_d"], figures["plain"]["cider_d"])
    return [*rows, {photos: "Paired difference", "CIDEr-D": results.ranged(gap, "+.2f")}]


def length_rows(figures: Mapping[str, report.Figures], photos: str) -> list[dict[str, str]]:
    asked = {
        "bands": ("The four bands", "length_hit"),
        "exact": ("Exactly 6 to 24 words", "length_hit"),
        "characters": ("At most 30 to 125 characters", "characters_hit"),
    }
    return [
        {
            f"{photos}, asked in turn for": title,
            "Within the limit": f"{figures[name][hit].value:.0%}",
            "CIDEr-D": results.ranged(figures[name]["cider_d"], ".2f"),
        }
        for name, (title, hit) in asked.items()
    ]


def level_rows(figures: Mapping[str, report.Figures], photos: str) -> list[dict[str, str]]:
    columns = {
        "Level hit": ("level_hit", ".0%"),
        "Length hit": ("length_hit", ".0%"),
        "Score": ("imageability", ".2f"),
        "General noun": ("general_noun", ".0%"),
        "Colour or material": ("colour_or_material", ".0%"),
    }
    return [
        {photos: f"Level {level}", **_cells(figures[f"level_{level}"], columns)} for level in LEVELS
    ]


def ladder_rows(figures: Mapping[str, report.Figures], photos: str) -> list[dict[str, str]]:
    def columns(suffix: str) -> dict[str, tuple[str, str]]:
        return {
            "Variety of 5": ("variety", ".2f"),
            "Low < mid < high": (f"ordered{suffix}", ".0%"),
            "Range": (f"range{suffix}", ".2f"),
            **{f"RMSE, {it}": (f"rmse_{it}{suffix}", ".2f") for it in ("low", "mid", "high")},
        }

    scores = {"By our score": "", "By the paper's Eq. 1": "_paper"}
    return [{photos: name, **_cells(figures["dial"], columns(it))} for name, it in scores.items()]


def _cells(figures: report.Figures, columns: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    return {title: f"{figures[key].value:{form}}" for title, (key, form) in columns.items()}


# Each with the conditions that it needs.
TABLES = {
    "plain": (plain_rows, {"plain", "quick"}),
    "length": (length_rows, {"bands", "exact", "characters"}),
    "levels": (level_rows, {"dial"}),
    "ladders": (ladder_rows, {"dial"}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--only", default=",".join(CONDITIONS))
    parser.add_argument("--save", type=Path, help="write the captions here, by condition and photo")
    parser.add_argument("--store", action="store_true")
    parser.add_argument("--no-meteor", action="store_true", help="it takes Java a while to load")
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
    figures = {}
    for name, captions, requests in zip(names, written, asked, strict=True):
        meteor = name in ("plain", "quick") and not options.no_meteor
        quality = report.quality(captions, photos, labels, meteor=meteor)
        figures[name] = quality | report.control(captions, requests, lexicon)
    if all(f"level_{level}" in by_name for level in LEVELS):
        figures["dial"] = report.dial([by_name[f"level_{level}"] for level in LEVELS], lexicon)
    for name, own in figures.items():
        show(name, own)
    for name, (rows, needed) in TABLES.items():
        if options.store and needed <= figures.keys():
            results.store(name, rows(figures, f"{len(photos)} {split} photos"))


if __name__ == "__main__":
    main()
