"""Whose text a file holds, and the one way that a file in the user's folder is replaced.

Tellwise claims a text before it writes it. So after a kill at any moment, a text is either
claimed, or a person's.
"""

import errno
import hashlib
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tellwise.collection.scan.walk import DRAFT_PREFIX, cause_of, require_reachable
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import CollectionError, packed

Stamp = tuple[int, int]
"""A file's size and time."""

ABSENT, UNKNOWN = (-1, -1), (-2, -2)
_STOPS_THE_RUN = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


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


class Ledger:
    def __init__(self, collection: Collection) -> None:
        self._db, self._folder = collection.db, collection.folder
        key = hashlib.sha256(os.fsencode(collection.db.file)).hexdigest()[:8]
        self._draft = f"{DRAFT_PREFIX}{key}"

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

    def back_up(self, path: str, kind: str, field: str, content: bytes, photo: int | None) -> None:
        values = packed(path), field, content
        same = "SELECT 1 FROM backups WHERE path = ? AND field = ? AND content = ? AND NOT restored"
        if not self._db.value(same, *values):
            sql = "INSERT INTO backups (path, field, content, kind, photo) VALUES (?, ?, ?, ?, ?)"
            self._db.rows(sql, *values, kind, photo)

    def stamp(self, path: str) -> Stamp | None:
        """None if there is no such file."""
        try:
            status = os.stat(os.path.join(self._folder, path))
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(status.st_mode):
            raise OSError("not a regular file")
        return status.st_size, status.st_mtime_ns

    @contextmanager
    def replacing(self, path: str, expected: Stamp | None) -> Iterator[Path]:
        """Yield a draft that takes the file's place, unless someone else has written it meanwhile.

        A draft left unmade removes the file. Unlike `storage.replacing`, it makes no folder, which
        might land under a share that has dropped, and its drafts can be told and swept up.
        """
        file = Path(os.path.realpath(self._folder / path))
        if expected and not os.access(file, os.W_OK):
            raise OSError("it is read-only")
        draft = file.with_name(self._draft)
        draft.unlink(missing_ok=True)
        try:
            yield draft
            if expected and draft.exists():
                _take_over(draft, file)
            if self.stamp(path) != expected:
                raise OSError("it changed while it was being written")
            if draft.exists():
                draft.replace(file)
            elif expected:
                file.unlink()
        finally:
            with suppress(OSError):
                draft.unlink(missing_ok=True)

    def sweep(self, drafts: list[str]) -> None:
        """Remove what a killed run of this collection left behind."""
        for file in map(self._folder.joinpath, drafts):
            if file.name.startswith(self._draft):
                file.unlink(missing_ok=True)

    @contextmanager
    def failing_alone(self, path: str, failed: dict[str, str]) -> Iterator[None]:
        """Note trouble with one file. Trouble that every other file would have stops the run."""
        try:
            yield
        except OSError as error:
            file = self._folder / path
            if error.errno in _STOPS_THE_RUN:
                raise CollectionError(
                    f"cannot write {file}: {cause_of(error)}; mend that and run again to finish"
                ) from error
            require_reachable(file.parent)
            failed[path] = cause_of(error)


def digest_of(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def _take_over(draft: Path, file: Path) -> None:
    """Make the draft as durable as the file, with its permissions and, if allowed, its owner."""
    with draft.open("r+b") as opened:
        os.fsync(opened.fileno())
    status = file.stat()
    with suppress(OSError):  # Shares and memory cards have neither.
        shutil.copymode(file, draft)
        if hasattr(os, "chown"):
            os.chown(draft, status.st_uid, status.st_gid)
