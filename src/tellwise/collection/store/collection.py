"""A collection: opening it, and everything that reads it. Texts are changed in `edits`."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock, Timeout

from tellwise.collection.store import location
from tellwise.collection.store.database import CollectionError, Database, folded, packed, storable
from tellwise.collection.store.photo import SELECT_PHOTOS, Photo
from tellwise.errors import RequestError
from tellwise.results import Candidate, Claim

View = Literal[
    "all", "captioned", "uncaptioned", "doubtful", "edited", "approved", "decorative", "unmet",
    "failed", "imported",
]  # fmt: skip
Order = Literal["path", "review"]

DOUBTFUL = 0.5
VIEWS: dict[View, str] = {
    "all": "TRUE",
    "captioned": "caption IS NOT NULL",
    "uncaptioned": "caption IS NULL",
    "doubtful": f"NOT approved AND doubt >= {DOUBTFUL}",
    "edited": "caption IS NOT NULL AND writer IS NULL AND NOT imported",
    "imported": "imported",
    "approved": "approved",
    "decorative": "caption = ''",
    "unmet": "unmet != ''",
    "failed": "error IS NOT NULL",
}
DRAFT = 1
_STAGE = f"""CASE WHEN approved THEN 4 WHEN {VIEWS["doubtful"]} THEN 0
    WHEN caption IS NULL THEN 3 WHEN writer IS NULL THEN 2 ELSE {DRAFT} END"""
_ORDERS: dict[Order, str] = {"path": "path", "review": "approved, doubt DESC, path"}
_ROWS_AT_ONCE = 500
_MOST_SEARCH_TERMS = 32
_SECONDS_FOR_A_GLANCE = 0.3  # `is_busy` holds the lock for an instant.


class UnknownPhotoError(CollectionError):
    """No photo has that id."""


class Collection:
    """The texts of one folder's photos. Threads may share one, and processes may each open it.

    db: the file, if not the folder's own in the user's data folder.
    create: whether to start a collection if there is none.
    scratch: work on a temporary copy, so that nothing is created or changed.
    """

    def __init__(
        self, folder: Path, db: Path | None = None, *, create: bool = True, scratch: bool = False
    ) -> None:
        if not folder.is_dir():
            raise RequestError(f"{folder}: {'not a' if folder.exists() else 'no such'} folder")
        self.folder, self.scratch = folder.resolve(), scratch
        file = Path(os.path.realpath(db)) if db else location.default_file(self.folder)
        old = None if db or file.exists() else location.file_before_move(self.folder)
        if not (create or old or file.exists()):
            raise CollectionError(f"{folder} has no collection yet; run `tellwise batch` on it")
        if not scratch:
            file.parent.mkdir(parents=True, exist_ok=True)
            if old:
                location.inherit(old, file)
        self.db = Database(old if scratch and old else file, scratch=scratch)
        try:
            location.settle_in(self.db, self.folder)
        except CollectionError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def writing_files(self) -> Iterator[None]:
        """Held by a batch, an export or a restore. The system frees it if they are killed."""
        try:
            held = nullcontext() if self.scratch else self._lock().acquire(_SECONDS_FOR_A_GLANCE)
        except Timeout:
            raise CollectionError(
                f"another batch or export is running on {self.folder}; wait for it or stop it"
            ) from None
        with held:
            yield

    def is_busy(self) -> bool:
        """Whether files are being written."""
        try:
            with self._lock().acquire(blocking=False) if self.db.file.exists() else nullcontext():
                return False
        except Timeout:
            return True

    def get(self, photo: int) -> Photo:
        rows = self.db.rows(f"{SELECT_PHOTOS} WHERE id = ?", photo) if 0 < photo < 2**63 else []
        if not rows:
            raise UnknownPhotoError(f"the collection has no photo {photo}")
        return Photo.of(rows[0])

    def at(self, path: str) -> Photo | None:
        rows = self.db.rows(f"{SELECT_PHOTOS} WHERE NOT missing AND path = ?", packed(path))
        return Photo.of(rows[0]) if rows else None

    def page(
        self,
        view: View = "all",
        search: str = "",
        *,
        order: Order = "path",
        offset: int = 0,
        limit: int = 100,
    ) -> list[Photo]:
        """Photos whose path or text holds every word of `search`, in any letter case."""
        where, terms = _condition(view, search)
        chosen = f"SELECT id FROM photos WHERE {where} ORDER BY {_ORDERS[order]} LIMIT ? OFFSET ?"
        sql = f"{SELECT_PHOTOS} WHERE id IN ({chosen}) ORDER BY {_ORDERS[order]}"
        return list(map(Photo.of, self.db.rows(sql, *terms, limit, offset)))

    def count(self, view: View = "all", search: str = "") -> int:
        where, terms = _condition(view, search)
        return int(self.db.value(f"SELECT count(*) FROM photos WHERE {where}", *terms))

    def ids(self, view: View = "all", search: str = "") -> list[int]:
        """By path."""
        where, terms = _condition(view, search)
        rows = self.db.rows(f"SELECT id FROM photos WHERE {where} ORDER BY path", *terms)
        return [photo for (photo,) in rows]

    def stages(self, view: View, search: str) -> list[tuple[int, int]]:
        """Each photo with its stage in a review, those that most need a look first."""
        where, terms = _condition(view, search)
        sql = f"SELECT id, {_STAGE} AS stage FROM photos WHERE {where}"
        return self.db.rows(f"{sql} ORDER BY stage, doubt DESC, path", *terms)

    def count_missing(self) -> int:
        """The photos that are gone, and whose text is kept."""
        return int(
            self.db.value("SELECT count(*) FROM photos WHERE missing AND caption IS NOT NULL")
        )

    def counts(self) -> dict[View, int]:
        columns = ", ".join(f"count(*) FILTER (WHERE {test})" for test in VIEWS.values())
        (row,) = self.db.rows(f"SELECT {columns} FROM photos WHERE NOT missing")
        return dict(zip(VIEWS, row, strict=True))

    def photos(self, view: View = "all") -> Iterator[Photo]:
        """By path, in little memory. The collection may be changed along the way."""
        sql = f"{SELECT_PHOTOS} WHERE NOT missing AND {VIEWS[view]} AND path > ? ORDER BY path"
        after = b""
        while rows := self.db.rows(f"{sql} LIMIT {_ROWS_AT_ONCE}", after):
            yield from map(Photo.of, rows)
            after = rows[-1][1]

    def candidates(self, photo: int) -> tuple[Candidate, ...]:
        stored = self.db.value("SELECT list FROM candidates WHERE photo = ?", photo)
        records = json.loads(stored or "[]")
        return tuple(map(_candidate, records))

    def candidates_settings(self, photo: int) -> dict[str, Any]:
        """What the stored candidates were written for, whatever the photo's text is now."""
        sql = "SELECT settings FROM candidates, writers WHERE photo = ? AND id = writer"
        return dict(json.loads(self.db.value(sql, photo) or "{}"))

    def writers(self) -> list[tuple[dict[str, Any], int]]:
        """Each model with its settings, and how many captions are its own; the busiest first."""
        rows = self.db.rows(
            "SELECT settings, count(*) FROM photos, writers"
            " WHERE writers.id = writer AND NOT missing GROUP BY writer ORDER BY 2 DESC"
        )
        return [(json.loads(settings), photos) for settings, photos in rows]

    def settings_of(self, writer: int) -> dict[str, Any]:
        return dict(json.loads(self.db.value("SELECT settings FROM writers WHERE id = ?", writer)))

    def preference(self, name: str) -> Any:
        return self.db.value("SELECT value FROM preferences WHERE name = ?", name)

    def set_preference(self, name: str, value: object) -> None:
        self.db.rows("REPLACE INTO preferences VALUES (?, ?)", name, value)

    def change_mark(self) -> str:
        """Differs after any change, by this process or by another."""
        (row,) = self.db.rows("SELECT total_changes(), data_version FROM pragma_data_version")
        return "-".join(map(str, row))

    def add_feedback(self, event: str, photo: int | None = None) -> None:
        """Keep an event, as `Feedback.to_json` gives it."""
        self.db.rows("INSERT INTO feedback (photo, event) VALUES (?, ?)", photo, event)

    def feedback(self) -> list[str]:
        """The events that count, oldest first."""
        return [event for (event,) in self.db.rows("SELECT event FROM lessons ORDER BY id")]

    def _lock(self) -> FileLock:
        return FileLock(f"{self.db.file}.lock")


def _candidate(record: dict[str, Any]) -> Candidate:
    """One that was stored before claims were checked has none."""
    claims = (Claim(**it | {"span": tuple(it["span"])}) for it in record.get("claims", ()))
    record |= {"unmet": tuple(record["unmet"]), "claims": tuple(claims)}
    return Candidate(**record)


def _condition(view: View, search: str) -> tuple[str, list[str]]:
    terms = folded(storable(search)).split()
    if len(terms) > _MOST_SEARCH_TERMS:
        raise RequestError(f"a search may have at most {_MOST_SEARCH_TERMS} words")
    tests = ["NOT missing", VIEWS[view], *["instr(searchable, ?)"] * len(terms)]
    return " AND ".join(tests), terms
