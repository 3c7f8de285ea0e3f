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

from tellwise.collection.scan.walk import DRAFT_PREFIX, cause_of, require_reachable
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import CollectionError
from tellwise.collection.store.files import FileRecords, Stamp

_STOPS_THE_RUN = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class Ledger(FileRecords):
    """The records of a collection's text files, with the means to replace those files safely."""

    def __init__(self, collection: Collection) -> None:
        super().__init__(collection)
        self._folder = collection.folder
        key = hashlib.sha256(os.fsencode(collection.db.file)).hexdigest()[:8]
        self._draft = f"{DRAFT_PREFIX}{key}"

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
