"""Caption a folder. Photos are stored, and their files written, as the model finishes them."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from typing import NamedTuple

from PIL import Image

from tellwise.collection.batch.job import Model
from tellwise.collection.batch.plan import Plan, count_skipped
from tellwise.collection.decoding.pool import Decoded
from tellwise.collection.export.sidecars import Standing
from tellwise.collection.export.survey import Survey
from tellwise.collection.scan import looks
from tellwise.collection.scan.walk import UnreachableError, require_reachable
from tellwise.collection.store import edits, embeddings, inventory, runs
from tellwise.collection.store.photo import Photo
from tellwise.errors import BoxError, ImageError, NoAnswerError
from tellwise.progress import progress_bar, tracked
from tellwise.results import Caption, doubts_in_words

_FILES_AT_ONCE = 200


class _InModel(NamedTuple):
    photo: Photo
    digest: bytes
    picture: bytes


class Batch:
    """Carries out a plan: decodes photos ahead of the model, stores its answers, writes files.

    open_model: called once, and only if some readable photo needs a caption.
    """

    def __init__(
        self,
        survey: Survey,
        plan: Plan,
        open_model: Callable[[], Model],
        on_caption: Callable[[str, Caption], None] = lambda *_: None,
    ) -> None:
        self._survey, self._plan = survey, plan
        self._open_model, self._on_caption = open_model, on_caption
        self._collection, self._report = survey.collection, survey.report
        self._in_model: deque[_InModel] = deque()
        self._answered: list[tuple[_InModel, Caption | ImageError]] = []
        self._looked_at = 0
        self._dropped: UnreachableError | None = None

    def run(self) -> None:
        plan = self._plan
        for start in tracked("Writing", range(0, len(plan.behind), _FILES_AT_ONCE)):
            self._write_files(plan.behind[start : start + _FILES_AT_ONCE])
        decoded = plan.job.decoded(self._collection.folder, plan.looks)
        with closing(decoded), progress_bar("Captioning", len(plan.looks)) as self._show:
            self._started = time.monotonic()
            images = self._images(decoded)
            try:
                if first := next(images, None):
                    for result in plan.job.captions(self._open_model(), chain([first], images)):
                        self._answered.append((self._in_model.popleft(), result))
            finally:
                self._store_answers()
        if self._dropped:
            raise self._dropped
        self._survey.documents.write()
        runs.finish(self._collection, plan.run)

    def _images(self, decoded: Iterator[Decoded | ImageError]) -> Iterator[Image.Image]:
        """Those that need the model. The others are dealt with along the way."""
        for path, result in zip(self._plan.looks, decoded, strict=True):
            self._looked_at += 1
            if not (photo := self._collection.at(path)):  # The studio has seen it go.
                continue
            try:
                if isinstance(result, ImageError):
                    require_reachable((self._collection.folder / path).parent)
                    self._fail(photo, str(result))
                elif self._admit(photo, result):
                    yield result.image
                    self._store_answers()  # The model is back for more.
            except UnreachableError as error:
                self._dropped = error  # What the model has already is still finished.
                return
            self._show_progress()

    def _admit(self, photo: Photo, decoded: Decoded) -> bool:
        photo = looks.recognised(self._collection, photo, decoded)
        (standing,) = self._survey.sidecars.read([photo])
        new_picture = looks.shows_something_else(photo, decoded)
        if not self._plan.wants_caption(standing, new_picture=new_picture):
            with self._collection.db.transaction():
                inventory.note_look(self._collection, photo.id, decoded.digest, decoded.picture)
                if new_picture:
                    looks.ask_for_review(self._collection, photo.id)
                    self._report.kept[photo.path] = "the picture changed, but not the person's text"
            count_skipped(self._survey, self._plan.job, standing)
            self._write_files([photo.path])
            return False
        self._in_model.append(_InModel(standing.photo, decoded.digest, decoded.picture))
        return True

    def _store_answers(self) -> None:
        """The model answers several photos at once, and they share their waits for the disk."""
        answers, self._answered = self._answered, []
        if not answers:
            return
        done: dict[str, Caption] = {}
        with self._collection.db.transaction():
            for waiting, result in answers:
                if isinstance(result, BoxError | NoAnswerError):  # Not stored: the photo is sound.
                    self._report.failed[waiting.photo.path] = str(result)
                elif isinstance(result, ImageError):
                    self._fail(waiting.photo, str(result))
                elif self._save(waiting, result):
                    done[waiting.photo.path] = result
        self._report.done += len(done)
        self._report.unmet |= {path: each.unmet for path, each in done.items() if not each.met}
        self._report.doubtful |= {
            path: doubts_in_words(it) for path, it in done.items() if it.doubts
        }
        self._write_files([waiting.photo.path for waiting, _ in answers])
        for path, result in done.items():
            self._on_caption(path, result)

    def _save(self, waiting: _InModel, result: Caption) -> bool:
        collection, photo = self._collection, waiting.photo
        inventory.note_look(collection, photo.id, waiting.digest, waiting.picture)
        if result.printed and result.kind == "photo":  # The index itself reads no signs.
            embeddings.note_printed(collection, waiting.picture, "\n".join(result.printed))
        if (now := collection.get(photo.id)).revision != photo.revision:  # Edited meanwhile.
            count_skipped(self._survey, self._plan.job, Standing(now))
            return False
        edits.save_result(collection, now, result, self._plan.job.settings)
        runs.note_captioned(collection, self._plan.run, photo.id)
        if photo.protected:
            self._report.overwritten.add(photo.path)
        return True

    def _fail(self, photo: Photo, cause: str) -> None:
        inventory.note_failure(self._collection, photo.id, cause)
        self._report.failed[photo.path] = cause

    def _write_files(self, paths: list[str]) -> None:
        sidecars = self._survey.sidecars
        sidecars.write(sidecars.read(list(filter(None, map(self._collection.at, paths)))))

    def _show_progress(self) -> None:
        done, total = self._looked_at - len(self._in_model), len(self._plan.looks)
        note = f"{done:,} of {total:,}"
        if done and not sys.stderr.isatty():  # A terminal's bar has its own clock.
            minutes = round((time.monotonic() - self._started) / done * (total - done) / 60)
            note += f", {minutes // 60} h {minutes % 60} min left".replace(" 0 h", "")
        self._show(done, note)
