"""Keeps the sidecars in step while the studio runs, apart from the requests that save text."""

import threading
from collections.abc import Iterable
from contextlib import suppress

from tellwise.collection.export import sync
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import CollectionError
from tellwise.collection.store.photo import Photo
from tellwise.studio.errors import message_of
from tellwise.studio.folder import Folder

_SECONDS_TO_RETRY = 1.0
_SECONDS_FOR_THE_LOCK = 0.5
_SECONDS_TO_FINISH = 10.0


class Syncing:
    def __init__(self, collection: Collection, folder: Folder) -> None:
        self._collection, self._folder = collection, folder
        self._waiting: set[int] = set()
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="sidecars", daemon=True)
        self._thread.start()

    def follow(self, photos: Iterable[int] | None = None) -> None:
        """Have these photos' files written soon, or all, if the user wants that as they type."""
        if sync.is_live(self._collection):
            ids = [it.id for it in self._collection.photos()] if photos is None else list(photos)
            with self._changed:
                self._waiting.update(ids)
                self._changed.notify()

    def look(self, photo: int) -> None:
        """Take in an outside edit now, unless a scan or a batch is at the files and will do so."""
        if self._folder.scanned.is_set() and self._folder.lock.acquire(
            timeout=_SECONDS_FOR_THE_LOCK
        ):
            try:
                with suppress(CollectionError):
                    if not self._collection.is_busy():
                        self._sync([self._collection.get(photo)], write=False)
            finally:
                self._folder.lock.release()
        self.follow([photo])

    def write(self, photo: int) -> None:
        with self._folder.lock:
            self._sync([self._collection.get(photo)], write=True)

    def close(self) -> None:
        """What is waiting is still written."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(_SECONDS_TO_FINISH)

    def _run(self) -> None:
        while ids := self._next():
            try:
                with self._folder.lock:
                    if sync.is_live(self._collection):
                        self._sync(list(map(self._collection.get, ids)), write=True)
                self._folder.note_problems(["."], {})
            except Exception as error:  # The page shows it, as when a batch has the files.
                self._folder.note_problems([], {".": message_of(error)})
                with self._changed:
                    if self._changed.wait_for(lambda: self._closed, _SECONDS_TO_RETRY):
                        return
                    self._waiting |= ids

    def _next(self) -> set[int]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            ids, self._waiting = self._waiting, set()
            return ids

    def _sync(self, photos: list[Photo], *, write: bool) -> None:
        report = sync.sync(self._collection, photos, write=write, may_use=self._folder.holds)
        tried = [sync.sidecar_of(each, kind) for each in photos for kind in sync.KINDS]
        self._folder.note_problems(tried if write else [], report.failed)
