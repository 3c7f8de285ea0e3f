"""Gather what the shipped adapter is trained on into one metadata file.

Usage: python -m scripts.assemble_training_set COCO_FOLDER DRAWN_FOLDER OUT.jsonl

COCO_FOLDER has train/ and extra/, captions_train.json, and instances_*.json for both.
DRAWN_FOLDER is what scripts.drawn_pictures wrote.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from tellwise.datasets import Photo, Reference, read_captions, read_instances
from tellwise.language.grammar import as_sentence, dangles, has_doubled_word, has_preamble
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.metrics import named_objects

LADDERS = Path(__file__).parents[1] / "data" / "ladders.jsonl.gz"

# Openings that waste words, and quotations, which are illegible in these small photos.
_UNWANTED = re.compile(r'^(an? (image|picture|photo) of|this|there|here)\b|["()?!]', re.IGNORECASE)


def is_tidy(text: str) -> bool:
    return not (
        _UNWANTED.search(text) or dangles(text) or has_doubled_word(text) or has_preamble(text)
    )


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


def write_rows(rows: list[tuple[Path, Reference]], out: Path) -> None:
    lines = (json.dumps({"file_name": str(path.resolve()), **asdict(each)}) for path, each in rows)
    out.write_text("\n".join(lines) + "\n", "utf-8")


def photo_captions(coco: Path) -> Iterator[tuple[Path, Reference]]:
    """Each ladder's captions that pass the checks, and people's captions of the same photo."""
    for photo, references, present in vouched_for(LADDERS, coco):
        for caption in photo.captions:
            at_level = score_text(caption.text, Lexicon()).level == caption.level
            if (
                at_level
                and is_tidy(caption.text)
                and present.issuperset(named_objects(caption.text))
            ):
                yield photo.path, caption
        yield from ((photo.path, each) for each in references if is_tidy(as_sentence(each.text)))


def drawn_captions(folder: Path) -> Iterator[tuple[Path, Reference]]:
    for picture in read_captions(None, folder):
        for caption in picture.captions:
            # Plain captions count twice, to hold their own against five a photo.
            yield from [(picture.path, caption)] * (1 if caption.level else 2)


def main(coco: Path, drawn: Path, out: Path) -> None:
    rows = [*photo_captions(coco), *drawn_captions(drawn)]
    write_rows(rows, out)
    kinds = Counter(
        "drawn" if drawn in path.parents else "model-labelled" if each.model_labelled else "human"
        for path, each in rows
    )
    print(f"{len({path for path, _ in rows})} pictures; captions: {dict(kinds)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
