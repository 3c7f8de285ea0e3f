"""What a review asks of a collection: an order to work in, and a training set."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tellwise.collection.export.formats.tables import Contents, write_jsonl
from tellwise.collection.store.collection import DRAFT, Collection, View
from tellwise.errors import RequestError
from tellwise.storage import replacing

_MOST_WEIGHED = 300


class TrainingSet(NamedTuple):
    file: Path
    photos: int
    command: str


def ids_to_review(
    collection: Collection, view: View, search: str, lesson: Callable[[int], float]
) -> list[int]:
    """The doubtful, the model's other drafts, people's texts, the uncaptioned, the approved.

    The first few hundred of those drafts are ordered by `lesson`, which is too slow for all.
    """
    rows = collection.stages(view, search)
    ids = [photo for photo, _ in rows]
    start = sum(stage < DRAFT for _, stage in rows)
    drafts = slice(start, start + min(sum(stage == DRAFT for _, stage in rows), _MOST_WEIGHED))
    ids[drafts] = sorted(ids[drafts], key=lesson, reverse=True)
    return ids


def write_training_set(collection: Collection) -> TrainingSet:
    """The approved captions, in a file beside the collection's own."""
    approved = [each for each in collection.photos("approved") if each.caption and not each.error]
    if not approved:
        raise RequestError("no caption is approved yet")
    file, left_out = collection.db.file.with_suffix(".approved.jsonl"), dict[str, str]()
    with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="") as out:
        write_jsonl(Contents(collection.folder, approved.__iter__, left_out), out)
    sources = ["--captions", str(file), "--images", str(collection.folder)]
    command = shlex.join(["tellwise", "train", "adapter", *sources, "--out", "my-adapter"])
    return TrainingSet(file, len(approved) - len(left_out), command)
