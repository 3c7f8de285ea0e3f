"""The collection's taste, in step with its stored feedback and safe to share between threads."""

import threading
from collections.abc import Sequence

from tellwise.collection.store.collection import Collection
from tellwise.ranking.feedback import Feedback
from tellwise.ranking.rankers import best_of
from tellwise.ranking.taste import Leanings, Taste
from tellwise.results import Candidate, Caption


class SharedTaste:
    """Ranks candidates by the lessons stored in the collection, and follows them as they change."""

    needs = Taste.needs

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._lock = threading.Lock()
        self._taste = Taste()
        self._learned: list[str] = []
        self._is_behind = True

    def scores(self, candidates: Sequence[Candidate]) -> list[float]:
        with self._lock:
            return self._current().scores(candidates)

    def expire(self) -> None:
        """Call it once the stored lessons may have changed."""
        self._is_behind = True

    def summary(self) -> tuple[int, Leanings]:
        """How many lessons it has had, and what it made of them."""
        with self._lock:
            self._is_behind = True  # Another studio may have taught it.
            leanings = self._current().leanings()
            return len(self._learned), leanings

    def stored(self, photo: int) -> Caption | None:
        """A photo's stored candidates in this taste's order, if they carry what it goes by."""
        candidates = self._collection.candidates(photo)
        if not candidates or not all("learned" in each.evidence for each in candidates):
            return None
        return best_of(candidates, self, len(candidates))

    def lesson(self, photo: int) -> float:
        """How much a pick among a photo's stored candidates would teach."""
        if not (result := self.stored(photo)):
            return 0.0
        with self._lock:
            return self._current().lesson(result)

    def _current(self) -> Taste:
        if self._is_behind:
            self._is_behind = False  # First, so that a lesson stored meanwhile is not missed.
            events = self._collection.feedback()
            while self._learned != events[: len(self._learned)]:
                self._taste.undo()
                self._learned.pop()
            for event in events[len(self._learned) :]:
                self._taste.learn(Feedback.from_json(event))
                self._learned.append(event)
        return self._taste
