"""All that people and labelling models have said of each picture."""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.marked import Marked
from tellwise.datasets import Reference
from tellwise.language.grammar import as_sentence

LABELS = Path(__file__).parents[2] / "data"
_UNSUITABLE = {"000000508730.webp"}  # unclothed children


@dataclass
class Labels:
    people: list[str] = field(default_factory=list)
    ladder: list[Reference] = field(default_factory=list)
    """Plain model-labelled captions, fit to be learned."""
    others: list[str] = field(default_factory=list)
    """Model-labelled text that is true, but says more than the base model can see."""
    facts: list[str] = field(default_factory=list)
    """Phrases that are meant to list all that is plain to see."""
    objects: Counter[str] = field(default_factory=Counter)


def rows_of(name: str) -> Iterator[dict]:
    return map(json.loads, gzip.decompress((LABELS / f"{name}.jsonl.gz").read_bytes()).splitlines())


def labels_in(data: Path, splits: tuple[str, ...] = ("train", "extra")) -> dict[Path, Labels]:
    found: dict[Path, Labels] = defaultdict(Labels)
    for split in splits:
        boxes = json.loads((data / "coco" / f"instances_{split}.json").read_bytes())
        paths = {it["id"]: data / "coco" / split / it["file_name"] for it in boxes["images"]}
        classes = {it["id"]: it["name"] for it in boxes["categories"]}
        for box in boxes["annotations"]:
            found[paths[box["image_id"]]].objects[classes[box["category_id"]]] += 1
        if (file := data / "coco" / f"captions_{split}.json").exists():
            for caption in json.loads(file.read_bytes())["annotations"]:
                found[paths[caption["image_id"]]].people.append(as_sentence(caption["caption"]))
    if "train" in splits:
        for row in rows_of("plain-ladders"):
            reference = Reference(row["text"], row.get("level"), model_labelled=True)
            found[data / row["file_name"]].ladder.append(reference)
        for row in (*rows_of("ladders"), *rows_of("descriptions")):
            found[data / "coco" / row["file_name"]].others.append(row["text"])
        for row in rows_of("facts"):
            found[data / row["file_name"]].facts += row["facts"]
    return {
        path: own
        for path, own in found.items()
        if (own.people or own.ladder) and path.name not in _UNSUITABLE
    }


def marked_in(data: Path, name: str) -> list[Marked]:
    return [Marked.parse(data / row["file_name"], row["marked"]) for row in rows_of(name)]
