"""Everything that one running studio holds."""

import hashlib
import os
import uuid
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tellwise.collection.doubt import doubt_of
from tellwise.collection.job import Job
from tellwise.collection.review import change_mark
from tellwise.collection.store import Collection, View
from tellwise.language.scoring import LexiconSource, open_lexicon
from tellwise.results import Caption, Explanation
from tellwise.studio.background import Background
from tellwise.studio.desk import Desk
from tellwise.studio.folder import Folder
from tellwise.studio.teacher import Teacher

if TYPE_CHECKING:
    from tellwise.captioner import Captioner

_NO_PART_IN_THE_POOL = {"tellwise", "candidates", "rank"}


class Workspace:
    """writer: names the captioner's model and lexicon, for the record of who wrote what."""

    def __init__(
        self,
        collection: Collection,
        captioner: "Captioner",
        writer: Job | None = None,
        lexicon: LexiconSource = None,
        *,
        is_inbox: bool = False,
    ) -> None:
        self.collection, self.is_inbox = collection, is_inbox
        self.key = hashlib.sha256(os.fsencode(collection.db.file)).hexdigest()[:16]
        self.lexicon = open_lexicon(lexicon)
        self.folder, self.teacher = Folder(collection), Teacher(collection)
        self.desk = Desk(captioner)
        self.background = Background(collection, self.folder, self.desk, self.teacher)
        self._writer, self._run = writer or Job(), uuid.uuid4().hex[:8]
        self._counted: tuple[str, dict[View, int]] = ("", {})
        self.folder.start_scan()

    def stop(self) -> None:
        """Give the model no more work."""
        self.background.stop()
        self.desk.worker.stop()

    def close(self) -> None:
        self.stop()
        self.desk.worker.close()
        self.background.close()

    def job(self, choices: Mapping[str, Any]) -> Job:
        """Raises RequestError if the choices are wrong."""
        return replace(self._writer, choices=choices)

    def counts(self) -> tuple[str, dict[View, int]]:
        """With a mark that differs after any change. Every open page keeps asking for them."""
        if (mark := f"{self._run}-{change_mark(self.collection)}") != self._counted[0]:
            self._counted = mark, self.collection.counts()
        return self._counted

    def stored_candidates(self, photo: int, job: Job, count: int) -> Caption | None:
        """Those that were written for the same request, if there are enough."""
        self.folder.file_of(photo)
        known = self.collection.get(photo)
        if known.changed or _pool_of(known.settings or {}) != _pool_of(job.settings):
            return None
        if not (result := self.teacher.stored(photo)) or len(result.candidates) < count:
            return None
        return replace(result, candidates=result.candidates[:count])

    def note_doubt(self, photo: int, explained: Explanation) -> None:
        """If that is the photo's draft, an unsupported phrase moves it up the order of review."""
        self.collection.db.rows(
            "UPDATE photos SET doubt = ?1"
            " WHERE id = ?2 AND caption = ?3 AND writer IS NOT NULL AND doubt < ?1",
            *(doubt_of(replace(explained, met=True)), photo, explained.caption),
        )


def _pool_of(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in _NO_PART_IN_THE_POOL}
