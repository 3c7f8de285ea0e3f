"""Gather what the shipped fusion adapter is trained on into one metadata file.

Usage: python -m scripts.assemble_dense_set COCO_FOLDER OUT.jsonl

A model-labelled description is kept only if it is tidy and the labelled boxes, or people's captions
of the photo, vouch for every object in it.
"""

import sys
from pathlib import Path

from scripts.assemble_training_set import is_tidy, vouched_for, write_rows
from tellwise.metrics import named_objects

DESCRIPTIONS = Path(__file__).parents[1] / "data" / "descriptions.jsonl.gz"


def main(coco: Path, out: Path) -> None:
    rows = [
        (photo.path, caption)
        for photo, _, present in vouched_for(DESCRIPTIONS, coco)
        for caption in photo.captions
        if is_tidy(caption.text) and present.issuperset(named_objects(caption.text))
    ]
    write_rows(rows, out)
    print(f"{len(rows)} descriptions of {len({path for path, _ in rows})} photos")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
