"""What --overwrite replaced, kept for `tellwise restore`."""

from typing import NamedTuple

from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import packed, unpacked

_LATEST_BACKUPS = """
    SELECT max(id), path, field, kind, photo FROM backups WHERE NOT restored GROUP BY path, field
"""
# The photos whose person's text has only been followed by a model's.
_OVERWRITTEN_TEXTS = """
    SELECT photo, max(history.id) FROM history, photos
    WHERE photos.id = photo AND reason = 'overwrite' AND NOT undone
        AND NOT missing AND photos.writer IS NOT NULL AND NOT photos.approved
    GROUP BY photo
"""


class Backup(NamedTuple):
    id: int
    path: str
    field: str
    kind: str
    photo: int | None


def keep(
    collection: Collection, path: str, kind: str, field: str, content: bytes, photo: int | None
) -> None:
    values = packed(path), field, content
    same = "SELECT 1 FROM backups WHERE path = ? AND field = ? AND content = ? AND NOT restored"
    if not collection.db.value(same, *values):
        sql = "INSERT INTO backups (path, field, content, kind, photo) VALUES (?, ?, ?, ?, ?)"
        collection.db.rows(sql, *values, kind, photo)


def latest(collection: Collection) -> list[Backup]:
    """Of each field of each file."""
    rows = collection.db.rows(_LATEST_BACKUPS)
    return [Backup(number, unpacked(path), *rest) for number, path, *rest in rows]


def content_of(collection: Collection, backup: Backup) -> bytes:
    return bytes(collection.db.value("SELECT content FROM backups WHERE id = ?", backup.id))


def note_restored(collection: Collection, backup: Backup) -> None:
    collection.db.rows("UPDATE backups SET restored = TRUE WHERE id = ?", backup.id)


def overwritten_texts(collection: Collection) -> list[tuple[int, int]]:
    """Each photo with the step that replaced its person's text."""
    return collection.db.rows(_OVERWRITTEN_TEXTS)


def own_files_of_restored(collection: Collection) -> list[tuple[str, int]]:
    """The kind and the photo of the files that may still hold the model's text."""
    return collection.db.rows(
        "SELECT kind, files.photo FROM files, history WHERE history.photo = files.photo"
        " AND own AND size >= 0 AND reason = 'overwrite' AND undone GROUP BY 1, 2"
    )


def restorable(collection: Collection) -> int:
    """How many photos and other files have something to restore."""
    return int(
        collection.db.value(
            f"SELECT count(*) FROM (SELECT coalesce(photo, path) FROM ({_LATEST_BACKUPS})"
            f" UNION SELECT photo FROM ({_OVERWRITTEN_TEXTS}))"
        )
    )
