"""The stored part of the search index: what each picture means, and which photo shows which."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tellwise.arrays import Ints
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import storable, unpacked
from tellwise.collection.store.photo import Photo

_MODEL, _COMPARED = "index model", "index compared"
_ROWS_AT_ONCE = 4096
# A photo's entry holds while its file is as it was, or is known to have the same bytes.
_HOLDS = """(
    (indexed.size, indexed.modified) = (photos.size, photos.modified)
    OR (NOT changed AND indexed.digest = photos.digest)
)"""
_CURRENT = f"photos JOIN indexed ON photo = photos.id AND NOT missing AND {_HOLDS}"


class Shown(NamedTuple):
    """The photos that are in the index, and each one's embedding."""

    photos: Ints
    embeddings: Ints


def use_model(collection: Collection, name: str) -> None:
    """One model's embeddings mean nothing to another, so a change starts the index anew."""
    db = collection.db
    if collection.preference(_MODEL) == name:
        return
    with db.transaction():
        _expire_words(collection, "TRUE")
        db.rows("DELETE FROM indexed")
        db.rows("DELETE FROM embeddings")
        collection.set_preference(_MODEL, name)


def exists(collection: Collection) -> bool:
    """Whether any photo was ever indexed."""
    return bool(collection.db.value("SELECT 1 FROM embeddings LIMIT 1"))


def pending(collection: Collection) -> list[str]:
    """The paths of the photos that are new to the index, or have changed."""
    rows = collection.db.rows(
        "SELECT path FROM photos WHERE NOT missing AND NOT EXISTS"
        f" (SELECT 1 FROM indexed WHERE photo = photos.id AND {_HOLDS}) ORDER BY path"
    )
    return [unpacked(path) for (path,) in rows]


def failures(collection: Collection) -> dict[str, str]:
    """By path: why a photo could not be decoded."""
    sql = f"SELECT path, indexed.error FROM {_CURRENT} WHERE embedding IS NULL ORDER BY path"
    return {unpacked(path): cause for path, cause in collection.db.rows(sql)}


def of_picture(collection: Collection, picture: bytes) -> int | None:
    found = collection.db.value("SELECT id FROM embeddings WHERE picture = ?", picture)
    return None if found is None else int(found)


def add(
    collection: Collection, picture: bytes, sketch: bytes, vector: bytes, *, has_text: bool
) -> None:
    db = collection.db
    with db.transaction():
        if of_picture(collection, picture):  # Another process was quicker.
            return
        sql = "INSERT INTO embeddings (picture, sketch, vector) VALUES (?, ?, ?)"
        db.rows(sql, picture, sketch, vector)
        if has_text:
            db.rows("REPLACE INTO printed (picture) VALUES (?)", picture)


def assign(
    collection: Collection, photo: Photo, digest: bytes, picture: bytes, pixels: int
) -> None:
    """The photo, at the size and time that it has here, shows that picture."""
    with collection.db.transaction():
        if embedding := of_picture(collection, picture):
            _note(collection, photo, digest, pixels, embedding)


def note_failure(collection: Collection, photo: Photo, cause: str) -> None:
    """It is not tried again until its file changes."""
    _note(collection, photo, error=storable(cause))


def drop_unused(collection: Collection) -> None:
    """Those of pictures that were changed. A photo that is gone keeps its own: it may return."""
    unused = "embeddings WHERE NOT EXISTS (SELECT 1 FROM indexed WHERE embedding = embeddings.id)"
    with collection.db.transaction():
        collection.db.rows(f"DELETE FROM printed WHERE picture IN (SELECT picture FROM {unused})")
        collection.db.rows(f"DELETE FROM {unused}")


def vectors_after(collection: Collection, last: int) -> Iterator[list[tuple[int, bytes]]]:
    """The ids and vectors that were added after that id, in order, some at a time."""
    sql = "SELECT id, vector FROM embeddings WHERE id > ? ORDER BY id LIMIT ?"
    while rows := collection.db.rows(sql, last, _ROWS_AT_ONCE):
        yield rows
        last = rows[-1][0]


def shown(collection: Collection) -> Shown:
    ((photos, embeddings),) = collection.db.rows(
        f"SELECT group_concat(photo), group_concat(embedding) FROM {_CURRENT}"
        " WHERE embedding IS NOT NULL"
    )
    return Shown(numbers(photos), numbers(embeddings))


def numbers(listed: str | None) -> Ints:
    """From group_concat, which is several times quicker than fetching a row for each."""
    return np.fromstring(listed or "", np.int64, sep=",")


def sketches(collection: Collection, embeddings: Sequence[int]) -> dict[int, bytes]:
    sql = f"SELECT id, sketch FROM embeddings WHERE id IN ({','.join(map(str, embeddings))})"
    return dict(collection.db.rows(sql))


def last_compared(collection: Collection) -> int:
    """Up to this id, each embedding has been compared with those before it."""
    return int(collection.preference(_COMPARED) or 0)


def note_compared(collection: Collection, last: int) -> None:
    collection.set_preference(_COMPARED, last)


def unite(collection: Collection, embeddings: Sequence[int]) -> None:
    """Put these near-duplicates, and those of each of them, in one family."""
    db, listed = collection.db, ",".join(map(str, embeddings))
    theirs = f"SELECT coalesce(family, id) FROM embeddings WHERE id IN ({listed})"
    with db.transaction():
        families = {family for (family,) in db.rows(theirs)}
        db.rows(
            "UPDATE embeddings SET family = ?1"
            f" WHERE (id IN ({listed}) OR family IN ({','.join(map(str, families))}))"
            " AND family IS NOT ?1",
            min(families, default=None),
        )


def duplicates(collection: Collection) -> list[list[int]]:
    """The groups of photos that show much the same, each by pixels and then bytes, most first."""
    groups: dict[int, list[int]] = {}
    for family, photo in collection.db.rows(
        f"SELECT coalesce(family, embedding), photo FROM {_CURRENT}"
        " JOIN embeddings ON embeddings.id = embedding WHERE embedding IN ("
        "  SELECT id FROM embeddings WHERE family IS NOT NULL"
        "  UNION SELECT embedding FROM indexed GROUP BY embedding HAVING count(*) > 1"
        " ) ORDER BY pixels DESC, photos.size DESC, path"
    ):
        groups.setdefault(family, []).append(photo)
    return [group for group in groups.values() if len(group) > 1]


def unread(collection: Collection) -> list[tuple[bytes, str]]:
    """The pictures whose text is still to be read, each with a photo's path."""
    rows = collection.db.rows(
        f"SELECT printed.picture, min(path) FROM {_CURRENT}"
        " JOIN embeddings ON embeddings.id = embedding"
        " JOIN printed ON printed.picture = embeddings.picture AND text IS NULL"
        " GROUP BY embedding ORDER BY 2"
    )
    return [(picture, unpacked(path)) for picture, path in rows]


def note_printed(collection: Collection, picture: bytes, text: str) -> None:
    """The picture need not be in the index yet."""
    with collection.db.transaction():
        collection.db.rows("REPLACE INTO printed VALUES (?, ?)", picture, storable(text))
        _expire_words(collection, "embedding = ?", of_picture(collection, picture))


def _note(
    collection: Collection,
    photo: Photo,
    digest: bytes | None = None,
    pixels: int | None = None,
    embedding: int | None = None,
    error: str | None = None,
) -> None:
    with collection.db.transaction():
        collection.db.rows(
            "REPLACE INTO indexed SELECT id, ?, ?, ?, ?, ?, ? FROM photos WHERE id = ?",
            *(photo.size, photo.modified, digest, pixels, embedding, error, photo.id),
        )
        _expire_words(collection, "photo = ?", photo.id)


def _expire_words(collection: Collection, where: str, *values: object) -> None:
    sql = f"INSERT OR IGNORE INTO stale_words SELECT photo FROM indexed WHERE {where}"
    collection.db.rows(sql, *values)
