"""People's labels in coco/labels, as captions with their false words marked."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.marked import Marked
from tellwise.claims.parsing import statements
from tellwise.claims.questions import COLOUR_ANSWERS
from tellwise.language.word_classes import NUMBERS


def peoples_labels(data: Path, split: str) -> Iterator[Marked]:
    def rows(name: str) -> Iterator[tuple[Path, dict]]:
        for line in (data / "coco" / "labels" / f"{name}.jsonl").read_bytes().splitlines():
            row = json.loads(line)
            path = data / row["folder"] / f"{row['image_id']:012}.webp"
            if row["folder"] == f"coco/{split}":
                yield path, row

    pairs = [it for it in rows("sugarcrepe") if not it[1]["type"].startswith("swap")]
    pairs += [it for it in rows("valse_foil") if it[1]["type"] == "relations"]
    for path, row in pairs:
        yield from _differences(path, row["true"].strip(), row["false"].strip())
    for path, row in rows("vqa"):
        given = " ".join(row["answers"]).split()
        counted = re.fullmatch(
            r"How many (\w+s|people) (are there|are in .*|can .*)\?", row["question"]
        )
        coloured = re.fullmatch(r"What color is the (\w+)\?", row["question"])
        if counted and row["answer"] in ("1", *NUMBERS):
            near = [it for it in NUMBERS if it.isdigit() and it not in given]
            wrong = min(near, key=lambda it: abs(int(it) - int(row["answer"]) + 0.1))
            yield Marked.parse(path, f"[{wrong}] {{{counted[1]}}}.")
            if row["answer"] != "1":
                yield Marked.parse(path, f"{row['answer']} {{{counted[1]}}}.")
        elif coloured and row["answer"] in COLOUR_ANSWERS:
            yield Marked.parse(path, f"The {row['answer']} {{{coloured[1]}}}.")


def _differences(path: Path, true: str, false: str) -> Iterator[Marked]:
    """A true caption's claims hold. Where its foil adds just one, that one is false."""
    yield Marked(path, true, (), ())
    shared = {it.value for it in statements(true)}
    if len(own := [it for it in statements(false) if it.value not in shared]) == 1:
        rest = tuple(it.span for it in statements(false) if it not in own)
        yield Marked(path, false, (own[0].span,), rest)
