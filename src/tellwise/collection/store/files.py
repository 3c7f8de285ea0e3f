"""What is on record of the files that hold texts: how each was last seen, and whose text it has."""

from typing import NamedTuple

from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import packed, unpacked

Stamp = tuple[int, int]
"""A file's size and time."""

ABSENT, UNKNOWN = (-1, -1), (-2, -2)


class Seen(NamedTuple):
    """A file as it was when last read or written."""

    photo: int | None
    size: int
    modified: int
    caption: str | None
    own: bool
    """False if its caption is a person's."""
    state: str | None = None
    """What it was last brought up to date with."""
    agreed: str | None = None
    """The caption that it and its photo last had in common, which tells who changed since."""


class FileRecords:
    """The records alone. `export.ledger` adds the files themselves."""

    def __init__(self, collection: Collection) -> None:
        self._db = collection.db

    def seen(self, path: str) -> Seen | None:
        columns = ", ".join(Seen._fields)
        rows = self._db.rows(f"SELECT {columns} FROM files WHERE path = ?", packed(path))
        return Seen(*rows[0]) if rows else None

    def note(self, path: str, kind: str, seen: Seen) -> None:
        sql = "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._db.rows(sql, packed(path), kind, *seen)

    def agree(self, path: str, caption: str) -> None:
        sql = "UPDATE files SET agreed = ?1, state = NULL WHERE path = ?2 AND agreed IS NOT ?1"
        self._db.rows(sql, caption, packed(path))

    def has_agreed(self, photo: int, kind: str, caption: str) -> bool:
        sql = "SELECT 1 FROM files WHERE photo = ? AND kind = ? AND agreed = ?"
        return bool(self._db.value(sql, photo, kind, caption))

    def kinds(self) -> list[str]:
        """Those of the files that have been read or written for single photos."""
        sql = "SELECT DISTINCT kind FROM files WHERE photo IS NOT NULL"
        return [kind for (kind,) in self._db.rows(sql)]

    def owns(self, path: str, field: str, digest: bytes, moved_with: int | None = None) -> bool:
        """moved_with: a photo that the file may have been renamed along with."""
        sql = "SELECT 1 FROM claims WHERE field = ? AND digest = ? AND"
        return bool(
            self._db.value(f"{sql} path = ?", field, digest, packed(path))
            or (moved_with and self._db.value(f"{sql} photo = ?", field, digest, moved_with))
        )

    def claim(self, path: str, field: str, digest: bytes, photo: int | None) -> None:
        self._db.rows("REPLACE INTO claims VALUES (?, ?, ?, ?)", packed(path), field, digest, photo)

    def disclaim(self, path: str, photo: int | None) -> None:
        # The plus keeps SQLite to the path, since many files may have no photo.
        self._db.rows("DELETE FROM claims WHERE path = ? AND +photo IS ?", packed(path), photo)

    def with_text(self, photo: int) -> list[tuple[str, str, Seen]]:
        """The path and kind of a photo's files that hold a caption, or what cannot be read."""
        rows = self._db.rows(
            f"SELECT path, kind, {', '.join(Seen._fields)} FROM files"
            " WHERE photo = ? AND (caption IS NOT NULL OR NOT own) AND size != ? ORDER BY path",
            *(photo, UNKNOWN[0]),
        )
        return [(unpacked(path), kind, Seen(*rest)) for path, kind, *rest in rows]

    def photos_not_agreed(self) -> list[int]:
        """Those with a file whose person's text they have not taken in."""
        rows = self._db.rows(
            "SELECT DISTINCT photo FROM files, photos WHERE photos.id = photo AND NOT missing"
            " AND NOT own AND (agreed IS NULL OR agreed IS NOT files.caption) ORDER BY files.path"
        )
        return [photo for (photo,) in rows]
