"""Gather what the shipped fusion adapter is trained on into one metadata file.

Usage: python -m scripts.assemble_dense_set COCO_FOLDER OUT.jsonl

A model-labelled description is kept only if it is tidy and the labelled boxes, or people's captions
of the photo, vouch for every object in it.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from scripts.tuning.captions import is_tidy
from tellwise.datasets import Photo, Reference, read_captions, read_instances
from tellwise.metrics import named_objects

DESCRIPTIONS = Path(__file__).parents[1] / "data" / "descriptions.jsonl.gz"


def vouched_for(
    labelled: Path, coco: Path
) -> Iterator[tuple[Photo, tuple[Reference, ...], frozenset[str]]]:
    """Each model-labelled photo, with people's captions of it and the classes known to be in it."""
    human = {
        photo.path: photo.captions
        for photo in read_captions(coco / "captions_train.json", coco / "train")
    }
    boxes = read_instances(coco / "instances_train.json")
    boxes |= read_instances(coco / "instances_extra.json")
    for photo in read_captions(labelled, coco):
        references = human.get(photo.path, ())
        named = (named_objects(reference.text) for reference in references)
        yield photo, references, boxes[str(int(photo.path.stem))].union(*named)


def main(coco: Path, out: Path) -> None:
    rows = [
        (photo.path, caption)
        for photo, _, present in vouched_for(DESCRIPTIONS, coco)
        for caption in photo.captions
        if is_tidy(caption.text)
        and '"' not in caption.text
        and present.issuperset(named_objects(caption.text))
    ]
    lines = (json.dumps({"file_name": str(path.resolve()), **asdict(each)}) for path, each in rows)
    out.write_text("\n".join(lines) + "\n", "utf-8")
    print(f"{len(rows)} descriptions of {len({path for path, _ in rows})} photos")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
