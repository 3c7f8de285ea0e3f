"""What a review asks of a collection: an order to work in, new photos, and a training set."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tellwise.collection.export.formats.tables import Contents, write_jsonl
from tellwise.collection.store.collection import VIEWS, Collection, View, _condition
from tellwise.collection.store.database import packed
from tellwise.collection.store.photo import Photo, file_digest, searchable
from tellwise.errors import RequestError
from tellwise.storage import replacing

_DRAFT = 1
_STAGE = f"""CASE WHEN approved THEN 4 WHEN {VIEWS["doubtful"]} THEN 0
    WHEN caption IS NULL THEN 3 WHEN writer IS NULL THEN 2 ELSE {_DRAFT} END"""
_MOST_WEIGHED = 300


class TrainingSet(NamedTuple):
    file: Path
    photos: int
    command: str


def ids_by_path(collection: Collection, view: View, search: str) -> list[int]:
    where, terms = _condition(view, search)
    rows = collection.db.rows(f"SELECT id FROM photos WHERE {where} ORDER BY path", *terms)
    return [photo for (photo,) in rows]


def ids_to_review(
    collection: Collection, view: View, search: str, lesson: Callable[[int], float]
) -> list[int]:
    """The doubtful, the model's other drafts, people's texts, the uncaptioned, the approved.

    The first few hundred of those drafts are ordered by `lesson`, which is too slow for all.
    """
    where, terms = _condition(view, search)
    rows = collection.db.rows(
        f"SELECT id, {_STAGE} AS stage FROM photos WHERE {where} ORDER BY stage, doubt DESC, path",
        *terms,
    )
    ids = [photo for photo, _ in rows]
    start = sum(stage < _DRAFT for _, stage in rows)
    drafts = slice(start, start + min(sum(stage == _DRAFT for _, stage in rows), _MOST_WEIGHED))
    ids[drafts] = sorted(ids[drafts], key=lesson, reverse=True)
    return ids


def add_photo(collection: Collection, path: str) -> Photo:
    """Take in one new file, without a scan of the whole folder."""
    file, db = collection.folder / path, collection.db
    status, digest = file.stat(), file_digest(file)
    with db.transaction():
        db.rows(
            "INSERT OR IGNORE INTO photos (path, size, modified, digest, searchable)"
            " VALUES (?, ?, ?, ?, ?)",
            *(packed(path), status.st_size, status.st_mtime_ns, digest, searchable(path)),
        )
        found = db.value("SELECT id FROM photos WHERE NOT missing AND path = ?", packed(path))
        return collection.get(found)


def change_mark(collection: Collection) -> str:
    """Differs after any change, by this process or by another."""
    (row,) = collection.db.rows("SELECT total_changes(), data_version FROM pragma_data_version")
    return "-".join(map(str, row))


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
