"""Builds the search index in a thread of its own, while searches use what there is of it."""

import threading
import time
from contextlib import closing

from tellwise.collection.index.indexer import Indexer, Step
from tellwise.collection.index.searcher import Searcher
from tellwise.errors import ModelError
from tellwise.studio.errors import message_of
from tellwise.studio.folder import Folder
from tellwise.studio.records import IndexProgress
from tellwise.studio.worker import Worker

_SECONDS_TO_STOP = 10.0
_SECONDS_BETWEEN_GLANCES = 0.1


class Indexing:
    """Nothing is downloaded or encoded until someone searches. It pauses for a person's calls."""

    def __init__(self, searcher: Searcher, folder: Folder, worker: Worker) -> None:
        self._searcher, self._folder, self._worker = searcher, folder, worker
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._mark: str | None = None
        """The collection's, when the last pass began."""
        self._step: Step | None = None
        self._stage_began = 0.0
        self._error: str | None = None
        self._stopped = False

    def follow(self) -> None:
        """Take in what has changed, unless the work was stopped or has failed."""
        with self._lock:
            mark = self._searcher.collection.change_mark()
            if not (self._stopped or self._error or self._is_running() or mark == self._mark):
                self._mark = mark
                thread = threading.Thread(target=self._work, name="index", daemon=True)
                thread.start()
                self._thread = thread  # only now, since another request may join it at once

    def start(self) -> None:
        with self._lock:
            self._stopped, self._error, self._mark = False, None, None
        self.follow()

    def finish(self) -> None:
        """Wait until every photo that the collection has now is in the index."""
        if self._stopped or self._error:
            self.start()
        for _ in range(2):  # A pass that is under way may have begun before a photo came.
            self.follow()
            if self._thread:
                self._thread.join()
        if self._error or self._stopped:
            raise ModelError(self._error or "the indexing was stopped")

    def stop(self) -> None:
        self._stopped = True

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join(_SECONDS_TO_STOP)

    def is_complete(self) -> bool:
        """As far as is known."""
        return self._thread is not None and not (self._step or self._error)

    def progress(self) -> IndexProgress:
        running, step = self._is_running() and not self._stopped, self._step
        stage, done, total = step or (None, 0, 0)
        elapsed = time.monotonic() - self._stage_began
        return IndexProgress(
            running=running,
            stage=stage,
            done=done,
            total=total,
            seconds_left=round(elapsed / done * (total - done)) if running and done else None,
            error=self._error,
        )

    def _is_running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def _work(self) -> None:
        try:
            self._folder.scanned.wait()
            with closing(Indexer(self._searcher, self._folder.holds).steps()) as steps:
                for step in steps:
                    if not step.done or not self._step or step.stage != self._step.stage:
                        self._stage_began = time.monotonic()
                    self._step = step
                    while self._worker.is_awaited and not self._stopped:
                        time.sleep(_SECONDS_BETWEEN_GLANCES)
                    if self._stopped:
                        return
            self._step = None
        except Exception as error:  # The page shows it.
            self._error = message_of(error)
