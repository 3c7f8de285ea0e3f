"""The public way to search a folder."""

import os
from pathlib import Path
from typing import Self

from tellwise.collection.export.sync import look_around
from tellwise.collection.index.indexer import Indexer
from tellwise.collection.index.query import USUAL_TOP, checked_top, query_of
from tellwise.collection.index.searcher import Searcher
from tellwise.collection.store import embeddings
from tellwise.collection.store.collection import Collection
from tellwise.images import SEEN_SIDE, ImageSource, load_image
from tellwise.models.devices import choose_device
from tellwise.results import Hit


class PhotoIndex:
    """Finds the photos under a folder by what they show. They need no captions.

    The index is kept in the folder's collection. It is built on first use, and from then on only
    new and changed photos are encoded. Keep one object for many searches: it holds the model and
    the index in memory.

    Args:
        folder: photos, at any depth.
        db: the collection's file, if not the folder's own in the user's data folder.
        device: as for a `Captioner`.
        ocr: whether to read the text in screenshots, charts and documents.
        progress: whether to show the indexing on standard error.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        db: str | os.PathLike[str] | None = None,
        *,
        device: str = "auto",
        ocr: bool = True,
        progress: bool = True,
    ) -> None:
        self._folder, self._ocr, self._progress = Path(folder), ocr, progress
        device = choose_device(device)
        self._collection = Collection(self._folder, Path(db) if db else None)
        self._searcher = Searcher(self._collection, device)
        self.unreadable: dict[str, str] = {}
        """By path: why a file could not be read, as of the last update."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        """How many photos the folder had at the last update."""
        return self._collection.count()

    def pending(self) -> int:
        """How many of those are not indexed yet, as after a batch alone or a run cut short."""
        return len(embeddings.pending(self._collection))

    def close(self) -> None:
        self._collection.close()

    def update(self) -> None:
        """Follow the photos that are new, changed, moved or gone, and the captions in sidecars."""
        failed = look_around(self._collection, lambda _: True) or {}
        closed = {path: cause for path, cause in failed.items() if (self._folder / path).is_dir()}
        failed = closed | Indexer(self._searcher, ocr=self._ocr).run(progress=self._progress)
        self.unreadable = {str(self._folder / path): cause for path, cause in failed.items()}

    def search(
        self,
        query: str | None = None,
        *,
        like: ImageSource | None = None,
        top: int = USUAL_TOP,
        update: bool = True,
    ) -> list[Hit]:
        """The photos that fit, best first; none if nothing does.

        Args:
            query: what the photo shows, or words of its caption, tags, printed text or name.
            like: a picture to find the like of. With a query too, it reorders that query's hits.
            top: the most hits.
            update: False skips the look at the folder, which takes most of a search's time.

        Raises:
            RequestError: if the query is empty or too long, or neither it nor `like` is given.
            ImageError: if `like` cannot be read.
        """
        asked, top = query_of(query, has_picture=like is not None), checked_top(top)
        example = None if like is None else load_image(like, min_side=SEEN_SIDE)
        if update:
            self.update()
        embedding = None if example is None else self._searcher.embed(example)
        return [
            Hit(str(self._folder / photo.path), hit.score, photo.caption, hit.matched)
            for hit in self._searcher.search(asked, embedding, top=top)
            for photo in [self._collection.get(hit.photo)]
        ]

    def duplicates(self, *, update: bool = True) -> list[list[str]]:
        """The paths in each group of copies and near-copies, the largest picture first."""
        if update:
            self.update()
        return [
            [str(self._folder / self._collection.get(photo).path) for photo in group]
            for group in embeddings.duplicates(self._collection)
        ]
