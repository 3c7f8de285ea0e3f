"""Which file each photo is, and what was learned from looking at it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import folded, packed, storable, unpacked
from tellwise.collection.store.photo import Photo, file_digest, searchable


class File(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def size(self) -> int: ...
    @property
    def modified(self) -> int: ...


class Known(NamedTuple):
    """A photo's file as it was at the last scan."""

    id: int
    path: str
    size: int
    modified: int
    digest: bytes | None
    missing: bool
    changed: bool


def known(collection: Collection) -> Iterator[Known]:
    """Every photo, and last those that are gone."""
    for number, path, *rest in collection.db.rows(
        "SELECT id, path, size, modified, digest, missing, changed FROM photos ORDER BY missing, id"
    ):
        yield Known(number, unpacked(path), *rest)


def starting_with(collection: Collection, start: str) -> list[tuple[str, int, int]]:
    """The path, size and time of the photos whose path starts so, in any letter case."""
    sql = "SELECT path, size, modified FROM photos WHERE NOT missing AND instr(searchable, ?) = 1"
    rows = collection.db.rows(sql, folded(storable(start)))
    return [(unpacked(path), size, modified) for path, size, modified in rows]


def add(collection: Collection, files: Iterable[File]) -> None:
    collection.db.each(
        "INSERT INTO photos (path, size, modified, searchable) VALUES (?, ?, ?, ?)",
        ((packed(file.path), file.size, file.modified, searchable(file.path)) for file in files),
    )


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


def note_gone(collection: Collection, photos: Iterable[int]) -> None:
    collection.db.each("UPDATE photos SET missing = TRUE WHERE id = ?", ([it] for it in photos))


def note_found(collection: Collection, photo: Known, file: File) -> None:
    """The photo is that file now."""
    db = collection.db
    (texts,) = db.rows("SELECT caption, description FROM photos WHERE id = ?", photo.id)
    db.rows(
        "UPDATE photos SET missing = FALSE, error = NULL, path = ?, size = ?, modified = ?,"
        " picture = CASE WHEN ? THEN picture END, digest = ?, changed = ?, searchable = ?"
        " WHERE id = ?",
        *(packed(file.path), file.size, file.modified),
        *(photo.digest is not None, photo.digest, photo.changed),
        *(searchable(file.path, *texts), photo.id),
    )


def note_look(collection: Collection, photo: int, digest: bytes, picture: bytes) -> None:
    collection.db.rows(
        "UPDATE photos SET digest = ?1, picture = ?2, changed = FALSE, error = NULL,"
        " tags = CASE WHEN tagged = ?2 THEN tags END WHERE id = ?3",
        *(digest, picture, photo),
    )


def note_failure(collection: Collection, photo: int, cause: str) -> None:
    collection.db.rows("UPDATE photos SET error = ? WHERE id = ?", storable(cause), photo)


def note_rewritten(collection: Collection, photo: Photo, size: int, modified: int) -> None:
    """Tellwise itself has written text into the photo's file, and left its picture alone."""
    collection.db.rows(
        "UPDATE photos SET size = ?, modified = ?, digest = ? WHERE id = ? AND NOT changed",
        *(size, modified, file_digest(collection.folder / photo.path), photo.id),
    )


def lost_pictures(collection: Collection, low: bytes, high: bytes) -> list[tuple[int, bytes]]:
    """The captioned photos that are gone, with their fingerprints, if those are in the range."""
    return collection.db.rows(
        "SELECT id, picture FROM photos"
        " WHERE missing AND picture BETWEEN ? AND ? AND caption IS NOT NULL",
        *(low, high),
    )


def merge(collection: Collection, new: Photo, lost: Photo) -> Photo:
    """The photo that seemed new is one that was lost."""
    db = collection.db
    with db.transaction():
        for table in ("files", "feedback"):
            db.rows(f"UPDATE {table} SET photo = ? WHERE photo = ?", lost.id, new.id)
        db.rows("DELETE FROM photos WHERE id = ?", new.id)
        db.rows(
            "UPDATE photos SET missing = FALSE, path = ?, size = ?, modified = ?, searchable = ?"
            " WHERE id = ?",
            *(packed(new.path), new.size, new.modified),
            *(searchable(new.path, lost.caption, lost.description), lost.id),
        )
        return collection.get(lost.id)
