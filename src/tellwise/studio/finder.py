"""Search by meaning, as the studio offers it."""

from collections.abc import Sequence

from tellwise.arrays import Floats
from tellwise.collection.index.query import query_of
from tellwise.collection.index.searcher import Ranked, Searcher
from tellwise.collection.store.collection import Collection
from tellwise.studio.folder import Folder
from tellwise.studio.indexing import Indexing
from tellwise.studio.pictures import decoded
from tellwise.studio.worker import Worker


class Finder:
    """Answers searches, each of which also sets the indexing going."""

    def __init__(self, collection: Collection, folder: Folder, worker: Worker, device: str) -> None:
        self._folder, self._searcher = folder, Searcher(collection, device)
        self.indexing = Indexing(self._searcher, folder, worker)

    def prepare(self, *, wait: bool) -> None:
        if wait:
            self.indexing.finish()
        else:
            self.indexing.follow()

    def search(
        self,
        text: str | None,
        like: int | bytes | None,
        *,
        top: int | None = None,
        among: Sequence[int] | None = None,
        wait: bool = False,
    ) -> list[Ranked]:
        """like: a photo's id, or a file's content."""
        query = query_of(text, has_picture=like is not None)
        embedding = None if like is None else self._embedding(like)
        self.prepare(wait=wait)
        hits = self._searcher.search(query, embedding, top=top, among=among)
        # A photo's copies tie with it.
        return hits if query else sorted(hits, key=lambda hit: hit.photo != like)

    def _embedding(self, like: int | bytes) -> Floats:
        if isinstance(like, bytes):
            return self._searcher.embed(decoded(like).image)
        file, known = self._folder.file_of(like), self._searcher.embedding_of(like)
        return self._searcher.embed(decoded(file).image) if known is None else known
