"""Captions the photos that have none, one at a time, whenever nobody is waiting for the model."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from tellwise.collection.batch.job import BatchJob
from tellwise.collection.decoding.pool import Decoded
from tellwise.collection.scan import looks
from tellwise.collection.scan.walk import require_reachable
from tellwise.collection.store import edits, inventory
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.doubt import doubt_of
from tellwise.collection.store.photo import Photo
from tellwise.errors import ImageError, NoAnswerError
from tellwise.results import Caption
from tellwise.studio.errors import message_of
from tellwise.studio.folder import Folder
from tellwise.studio.model_queue import ModelQueue
from tellwise.studio.records import Progress
from tellwise.studio.shared_taste import SharedTaste
from tellwise.studio.worker import Priority

_CANDIDATES = 8
_SECONDS_TO_STOP = 10.0

_Result = TypeVar("_Result")


@dataclass
class _Run:
    job: BatchJob
    started: float = field(default_factory=time.monotonic)
    done: int = 0
    total: int = 0
    error: str | None = None
    stopped: bool = False


class Background:
    """Starts, stops and reports on the thread that captions the uncaptioned photos."""

    def __init__(
        self, collection: Collection, folder: Folder, queue: ModelQueue, taste: SharedTaste
    ) -> None:
        self._collection, self._folder = collection, folder
        self._queue, self._taste = queue, taste
        self._run = _Run(BatchJob(), stopped=True)
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def start(self, job: BatchJob) -> None:
        """In place of any run under way."""
        with self._lock:
            self.stop()
            ranked = {} if job.tags else {"candidates": _CANDIDATES}
            self._run = _Run(replace(job, choices={**job.choices, **ranked}))
            self._thread = threading.Thread(target=self._work, args=[self._run], daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._run.stopped = True

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join(_SECONDS_TO_STOP)

    def progress(self) -> Progress:
        run, left = self._run, None
        if run.done and not run.stopped:
            left = round((time.monotonic() - run.started) / run.done * (run.total - run.done))
        return Progress(
            running=not run.stopped,
            done=run.done,
            total=run.total,
            seconds_left=left,
            error=run.error,
        )

    def _work(self, run: _Run) -> None:
        try:
            self._folder.scanned.wait()  # It may find people's captions in sidecars.
            tried: set[int] = set()
            while not run.stopped and (photos := self._left(tried)):
                tried.update(photo.id for photo in photos)
                run.total += len(photos)
                self._go_through(run, [photo.path for photo in photos])
        except CancelledError:
            pass
        except Exception as error:  # The page shows it.
            run.error = message_of(error)
        run.stopped = True

    def _left(self, tried: set[int]) -> list[Photo]:
        photos = self._collection.photos("uncaptioned")
        return [each for each in photos if each.id not in tried and self._folder.holds(each.path)]

    def _go_through(self, run: _Run, paths: list[str]) -> None:
        collection = self._collection
        with closing(run.job.decoded(collection.folder, paths)) as images:
            for path, decoded in zip(paths, images, strict=True):
                if photo := collection.at(path):
                    if isinstance(decoded, ImageError):
                        require_reachable(collection.folder)
                        inventory.note_failure(collection, photo.id, str(decoded))
                    else:
                        photo = looks.recognised(collection, photo, decoded)
                        try:
                            self._caption(run, photo, decoded)
                        except NoAnswerError as error:  # The next photo may get one.
                            run.error = f"{photo.path}: {error}"
                run.done += 1

    def _caption(self, run: _Run, photo: Photo, decoded: Decoded) -> None:
        captioner, collection = self._queue.captioner, self._collection

        def in_turn(work: Callable[[], _Result]) -> _Result | None:
            """None if the photo got its caption meanwhile, since someone opened it."""

            def if_wanted() -> _Result | None:
                if run.stopped:
                    raise CancelledError
                return work() if collection.get(photo.id).caption is None else None

            return self._queue.worker.submit(Priority.BACKGROUND, if_wanted).result()

        seen = captioner.look(decoded.image)
        choices: dict[str, Any] = dict(run.job.choices)
        result: Caption | None
        explained: Caption | None
        if top := run.job.tags:
            result = explained = in_turn(lambda: captioner.tags(seen, top=top, **choices))
        else:
            result = in_turn(lambda: captioner.caption(seen, **choices, rank=self._taste))
            # A second turn, so that a person waits for half as long.
            explained = result and in_turn(lambda: captioner.explain(seen, result))
        if not result or not explained:
            return
        self._queue.is_warm = True
        doubt = max(doubt_of(result), doubt_of(explained))
        with suppress(edits.StaleEditError), collection.db.transaction():
            edits.save_result(collection, photo, result, run.job.settings, doubt=doubt)
            inventory.note_look(collection, photo.id, decoded.digest, decoded.picture)
