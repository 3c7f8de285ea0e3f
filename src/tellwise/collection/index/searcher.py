"""Answers queries from whatever the index holds so far."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from tellwise.arrays import Floats, Ints
from tellwise.collection.index import meaning, ranking
from tellwise.collection.index.query import Query
from tellwise.collection.index.vectors import VectorCache, Vectors
from tellwise.collection.store import embeddings, words
from tellwise.collection.store.collection import Collection
from tellwise.models.devices import require_device
from tellwise.vision import match


class Ranked(NamedTuple):
    photo: int
    score: float
    matched: tuple[str, ...]


class _Snapshot(NamedTuple):
    """The index at one moment."""

    mark: str
    photos: int
    vectors: Vectors
    shown: embeddings.Shown
    """With rows of `vectors` in place of the embeddings' ids."""


class Searcher:
    """Ranks a collection's photos by their pictures and their words. Threads may share one.

    It keeps the vectors in memory and follows changes to the collection, but looks at no file:
    that is for an `Indexer`. The model is loaded only once there is a picture to compare with.
    """

    def __init__(self, collection: Collection, device: str = "cpu") -> None:
        self.collection, self.vectors = collection, VectorCache(collection)
        self.matcher: Callable[[], match.Matcher] = cache(
            lambda: match.default_matcher(require_device(device))
        )
        self._last: _Snapshot | None = None

    def search(
        self,
        query: Query | None,
        like: Floats | None = None,
        *,
        top: int | None = None,
        among: Sequence[int] | None = None,
    ) -> list[Ranked]:
        """The hits, best first. With both, those that fit the query, the most alike first.

        like: a picture's embedding.
        among: the only photos that may be hits.
        """
        now = self._snapshot()
        found = [self._found(word) for word in query.words] if query else []
        lists = (now.shown.photos, *(ids for each in found for ids in each.photos.values()))
        places = 1 + max(int(ids.max(initial=0)) for ids in lists)
        cosines = self._cosines(now, None if like is None else like[:, None], places)
        if query:
            fit = ranking.fit_of(self._logits(now, query, places), found, now.photos)
        else:
            is_alike = cosines >= ranking.LEAST_COSINE
            fit = ranking.Fit(cosines, is_alike, {"picture": is_alike})
        points, hits = fit.points, np.flatnonzero(fit.is_hit)
        if query and like is not None:
            points = points + ranking.POINTS_A_COSINE * (cosines.clip(0) - ranking.LEAST_COSINE)
        if among is not None:
            hits = hits[np.isin(hits, among)]
        return [
            Ranked(
                photo,
                ranking.score_of(point) if query else round(min(point, 1.0), 4),
                tuple(name for name, flags in fit.matched.items() if flags[photo]),
            )
            for photo in hits[np.argsort(-points[hits], kind="stable")[:top]].tolist()
            for point in [float(points[photo])]
        ]

    def embed(self, image: Image.Image) -> Floats:
        return self.matcher().embed_image(image)

    def embedding_of(self, photo: int) -> Floats | None:
        """None if the photo is not in the index."""
        now = self._snapshot()
        rows = now.shown.embeddings[now.shown.photos == photo]
        return now.vectors.unit(int(rows[0])) if len(rows) else None

    def _snapshot(self) -> _Snapshot:
        collection, last = self.collection, self._last
        embeddings.use_model(collection, match.SIGLIP.name)
        words.catch_up(collection)
        mark = collection.change_mark()
        if last is None or last.mark != mark:
            photos, ids = embeddings.shown(collection)
            vectors = self.vectors.current()
            is_held = np.isin(ids, vectors.ids)  # Another process may have dropped one just now.
            shown = embeddings.Shown(photos[is_held], np.searchsorted(vectors.ids, ids[is_held]))
            last = self._last = _Snapshot(mark, collection.count(), vectors, shown)
        return last

    def _found(self, word: str) -> ranking.Found:
        def photos_with(asked: list[str], field: words.Field) -> Ints:
            return words.photos_with(self.collection, asked, field)

        photos = {field: photos_with([word], field) for field in ranking.FIELD_WEIGHTS}
        if kinds := meaning.kinds_of(word):  # In a person's caption they are not the exact word.
            photos["tags"] = photos_with([word, *kinds], "tags")
            photos["model"] = np.union1d(
                photos_with([word, *kinds], "model"), photos_with(kinds, "person")
            )
        return ranking.Found(word, photos)

    def _logits(self, now: _Snapshot, query: Query, places: int) -> Floats:
        if not (query.meaning and len(now.shown.photos)):
            return self._cosines(now, None, places)
        matcher = self.matcher()
        return matcher.logits_of(self._cosines(now, meaning.directions_of(matcher, query), places))

    @staticmethod
    def _cosines(now: _Snapshot, vectors: Floats | None, places: int) -> Floats:
        """With the nearest of [width, count], by photo's id; minus infinity if there is none."""
        cosines = np.full(places, -np.inf, np.float32)
        if vectors is not None:
            cosines[now.shown.photos] = now.vectors.cosines(vectors).max(1)[now.shown.embeddings]
        return cosines
