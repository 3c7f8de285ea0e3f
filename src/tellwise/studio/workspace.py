"""Everything that one running studio holds."""

import hashlib
import os
import uuid
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tellwise.collection.batch.job import BatchJob
from tellwise.collection.export.clashes import Sidecar, troubled
from tellwise.collection.review.steering import same_pool
from tellwise.collection.store import edits
from tellwise.collection.store.collection import Collection, View
from tellwise.collection.store.doubt import doubt_of
from tellwise.collection.store.photo import Photo
from tellwise.language.scoring import LexiconSource, open_lexicon
from tellwise.results import Caption, Explanation
from tellwise.studio.background import Background
from tellwise.studio.finder import Finder
from tellwise.studio.folder import Folder
from tellwise.studio.model_queue import ModelQueue
from tellwise.studio.records import PhotoRecord
from tellwise.studio.shared_taste import SharedTaste
from tellwise.studio.syncing import Syncing

if TYPE_CHECKING:
    from tellwise.captioner import Captioner

_NOT_UTF8 = "it is not UTF-8, so it is neither read nor written; save it as UTF-8"


class Workspace:
    """What the routes work with: the collection, the model's queue, and the background threads.

    writer: names the captioner's model and lexicon, for the record of who wrote what.
    device: where the search's model runs.
    """

    def __init__(
        self,
        collection: Collection,
        captioner: "Captioner",
        writer: BatchJob | None = None,
        lexicon: LexiconSource = None,
        *,
        is_inbox: bool = False,
        device: str = "cpu",
    ) -> None:
        self.collection, self.is_inbox = collection, is_inbox
        self.key = hashlib.sha256(os.fsencode(collection.db.file)).hexdigest()[:16]
        self.lexicon = open_lexicon(lexicon)
        self.folder, self.taste = Folder(collection), SharedTaste(collection)
        self._writer, self._run = writer or BatchJob(), uuid.uuid4().hex[:8]
        self.queue = ModelQueue(captioner, self._writer.spec.input_side)
        self.syncing = Syncing(collection, self.folder)
        self.background = Background(collection, self.folder, self.queue, self.taste)
        self.finder = Finder(collection, self.folder, self.queue.worker, device)
        self._counted: tuple[str, dict[View, int]] = ("", {})
        self._troubled: tuple[str, list[tuple[Photo, Sidecar]]] = ("", [])
        self.scan()

    def scan(self) -> None:
        self.folder.start_scan(then=self.syncing.follow)

    def stop(self) -> None:
        """Give the model no more work."""
        self.background.stop()
        self.finder.indexing.stop()
        self.queue.worker.stop()

    def close(self) -> None:
        self.stop()
        self.queue.worker.close()
        self.background.close()
        self.finder.indexing.close()
        self.syncing.close()

    def record(self, photo: Photo) -> PhotoRecord:
        return PhotoRecord.of(photo, self.collection)

    def changed(self, photo: Photo) -> PhotoRecord:
        """The ranker and the sidecars follow every step."""
        self.taste.expire()
        self.syncing.follow([photo.id])
        return self.record(photo)

    def job(self, choices: Mapping[str, Any], tags: int | None = None) -> BatchJob:
        """Raises RequestError if the choices are wrong."""
        return replace(self._writer, choices=choices, tags=tags)

    def counts(self) -> tuple[str, dict[View, int]]:
        """With a mark that differs after any change. Every open page keeps asking for them."""
        if (mark := f"{self._run}-{self.collection.change_mark()}") != self._counted[0]:
            self._counted = mark, self.collection.counts()
        return self._counted

    def sidecar_trouble(self) -> tuple[list[int], dict[str, str]]:
        """The photos whose text clashes with a file's, and other files' problems by path."""
        if (mark := self.collection.change_mark()) != self._troubled[0]:
            self._troubled = mark, troubled(self.collection)
        found = self._troubled[1]
        clashing = dict.fromkeys(photo.id for photo, file in found if file.state == "clash")
        unreadable = {file.path: _NOT_UTF8 for _, file in found if file.state == "unreadable"}
        return list(clashing), unreadable | self.folder.problems

    def stored_candidates(self, photo: int, job: BatchJob, count: int) -> Caption | None:
        """Those that were written for the same request, if there are enough."""
        self.folder.file_of(photo)
        written_for = self.collection.candidates_settings(photo)
        if self.collection.get(photo).changed or not same_pool(written_for, job.settings):
            return None
        if not (result := self.taste.stored(photo)) or len(result.candidates) < count:
            return None
        return replace(result, candidates=result.candidates[:count])

    def note_doubt(self, photo: int, explained: Explanation) -> None:
        """If that is the photo's draft, an unsupported phrase moves it up the order of review."""
        doubt = doubt_of(replace(explained, met=True))
        edits.raise_doubt(self.collection, photo, explained.caption, doubt)
