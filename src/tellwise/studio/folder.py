"""The collection's folder: scanning it, adding to it, and reading nothing outside it."""

import os
import re
import threading
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path, PureWindowsPath

from tellwise.collection.decoding.pool import decode_apart
from tellwise.collection.export.sync import look_around, sidecar_of
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import storable
from tellwise.collection.store.inventory import add_photo
from tellwise.collection.store.location import data_folder
from tellwise.collection.store.photo import Photo
from tellwise.errors import ImageError, RequestError
from tellwise.images import IMAGE_SUFFIXES
from tellwise.storage import replacing
from tellwise.studio.errors import OutsideError, message_of, notes_of

_NOT_IN_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"|?*]')
_LONGEST_STEM = 200  # bytes


def inbox() -> Path:
    """Where dropped photos are kept when the studio was given no folder."""
    folder = data_folder() / "photos"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class Folder:
    """The studio's only way to the photos' files. It scans in a thread of its own."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self.lock = threading.Lock()
        """Held to scan or to write: a scan would take a photo that arrived during it for gone."""
        self.scanned = threading.Event()
        self.error: str | None = None
        """Why the last scan failed."""
        self.problems: dict[str, str] = {}
        """By path: why a sidecar or a folder cannot be used. It is replaced, never changed."""

    def holds(self, path: str) -> bool:
        top = self._collection.folder
        return Path(os.path.realpath(top / path)).is_relative_to(top)

    def file_of(self, photo: int) -> Path:
        path = self._collection.get(photo).path
        if not self.holds(path):
            raise OutsideError(f"{path} is a link that leads out of the folder, so it is not shown")
        return self._collection.folder / path

    def note_problems(self, mended: Iterable[str], failed: dict[str, str]) -> None:
        gone = set(mended)
        problems = {path: cause for path, cause in self.problems.items() if path not in gone}
        for path, cause in failed.items():
            # Namesakes would share both kinds of sidecar, and one mention is enough.
            if not path.endswith(".caption") or os.path.lexists(self._collection.folder / path):
                problems |= notes_of({path: cause})
        self.problems = problems

    def start_scan(self, then: Callable[[], None]) -> None:
        self.scanned.clear()
        threading.Thread(target=self._scan, args=[then], name="scan", daemon=True).start()

    def add(self, name: str, content: bytes) -> tuple[Photo, bool]:
        """Under a free name, and whether it is new: a file of that name is not kept twice."""
        stem, suffix = _parts(name)
        try:
            decode_apart(content, min_side=64)
        except ImageError as error:
            raise ImageError(f"{stem}{suffix}: {error}") from None
        with self.lock:
            names = (f"{stem}{f' ({n})' if n > 1 else ''}{suffix}" for n in count(1))
            path = next(each for each in names if self._has_room(each, content))
            is_new = self._put(path, content) or not self._collection.at(path)
            return add_photo(self._collection, path), is_new

    def add_sidecar(self, photo: int, kind: str, content: bytes) -> None:
        self.file_of(photo)
        path = sidecar_of(self._collection.get(photo), kind)
        with self.lock:
            if not self._has_room(path, content):
                raise RequestError(f"{path} is there already with another text, which is kept")
            self._put(path, content)

    def _put(self, path: str, content: bytes) -> bool:
        """Whether the file was absent."""
        if (file := self._collection.folder / path).exists():
            return False
        with replacing(file) as draft:
            draft.write_bytes(content)
        return True

    def _has_room(self, path: str, content: bytes) -> bool:
        file = self._collection.folder / path
        if not os.path.lexists(file):
            return not self._collection.at(path)
        is_alike = self.holds(path) and file.is_file() and file.stat().st_size == len(content)
        return is_alike and file.read_bytes() == content

    def _scan(self, then: Callable[[], None]) -> None:
        with self.lock:
            try:
                if (failed := look_around(self._collection, self.holds)) is not None:
                    self.note_problems(self.problems, failed)
                then()
                self.error = None
            except Exception as error:  # The page shows it.
                self.error = message_of(error)
            self.scanned.set()


def _parts(name: str) -> tuple[str, str]:
    """A stem and a suffix that any system accepts, and that no scan passes over."""
    given = PureWindowsPath(_NOT_IN_NAMES.sub("_", storable(name)).strip())
    if given.suffix.lower() not in IMAGE_SUFFIXES:
        raise ImageError(f"{given.name}: the name does not end as an image's does, like .jpg")
    stem = given.stem.encode()[:_LONGEST_STEM].decode(errors="ignore").strip(". ")
    return stem or "photo", given.suffix
