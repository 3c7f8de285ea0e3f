"""One SQLite file that threads and processes share, and that survives a kill at any moment."""

import sqlite3
import threading
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from tellwise.collection.store.migrations import MIGRATIONS
from tellwise.errors import TellwiseError

_APPLICATION_ID = int.from_bytes(b"Tell")
_SECONDS_TO_WAIT = 60
_TEMPORARY = ""  # SQLite's name for a database that nothing outlives


class CollectionError(TellwiseError):
    """A collection cannot be opened, reached or written."""


def packed(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def unpacked(path: bytes) -> str:
    return path.decode("utf-8", "surrogateescape")


def storable(text: str) -> str:
    """The text, with a question mark for whatever is not valid in UTF-8."""
    return text.encode("utf-8", "replace").decode()


def folded(text: str) -> str:
    """The same for any letter case, and whether accents are composed or not."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


class Database:
    """A connection that migrates its file on opening, and turns SQLite's errors into ours.

    scratch: work on a temporary copy, and neither create nor change the file.
    """

    def __init__(self, file: Path, *, scratch: bool = False) -> None:
        self.file = file
        self._lock = threading.RLock()
        with self._explained():
            self._connection = _connect(_TEMPORARY if scratch else file)
            try:
                self._prepare(scratch)
            except BaseException:
                self._connection.close()
                raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. One inside another is part of the outer one."""
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    def copy_to(self, file: Path) -> None:
        with self._lock, self._explained(), closing(_connect(file)) as copy:
            self._connection.backup(copy)

    def _prepare(self, scratch: bool) -> None:
        if scratch:
            if self.file.exists():
                with closing(_connect(self.file)) as original:
                    original.backup(self._connection)
            self._migrate()
        elif self._version() < len(MIGRATIONS):
            # SQLite does not wait its turn to change the journal's mode.
            with FileLock(f"{self.file}.migrating"):
                self.rows("PRAGMA journal_mode = WAL")
                self._migrate()
        # A backup must be on the disk before the file that it stands for is replaced.
        self.rows("PRAGMA synchronous = FULL")
        self.rows("PRAGMA foreign_keys = ON")

    def _version(self) -> int:
        ((application, version, tables),) = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if tables and application != _APPLICATION_ID:
            raise CollectionError(f"{self.file} is another program's database")
        if version > len(MIGRATIONS):
            raise CollectionError(f"{self.file} is from a newer Tellwise; upgrade to open it")
        return int(version)

    def _migrate(self) -> None:
        done = self._version()
        self._connection.create_function("folded", 1, folded, deterministic=True)
        for version, (_name, script) in enumerate(MIGRATIONS[done:], done + 1):
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {_APPLICATION_ID};"
                f"PRAGMA user_version = {version}; COMMIT"
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise CollectionError(f"cannot use the collection in {self.file}: {error}") from error


def _connect(file: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(file, _SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False)
