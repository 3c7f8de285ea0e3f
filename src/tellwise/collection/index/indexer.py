"""Brings the search index up to date. Each photo is stored as it is done, so a kill loses one."""

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Literal, NamedTuple

from tellwise.collection.decoding.pool import Decoded, decode_ahead
from tellwise.collection.export.survey import Survey
from tellwise.collection.index import printed_text
from tellwise.collection.index.duplicates import compare_new, sketch_of
from tellwise.collection.index.searcher import Searcher
from tellwise.collection.index.vectors import quantised
from tellwise.collection.scan import looks
from tellwise.collection.scan.walk import require_reachable
from tellwise.collection.store import embeddings, inventory
from tellwise.collection.store.photo import Photo
from tellwise.errors import ImageError
from tellwise.models.devices import choose_device
from tellwise.progress import progress_bar
from tellwise.vision.match import SIGLIP

Stage = Literal["Indexing", "Comparing", "Reading text"]


class Step(NamedTuple):
    stage: Stage
    done: int
    total: int


class Indexer:
    """Encodes the photos that the last scan found new or changed, and looks for near-duplicates.

    Then it reads the text in screenshots, charts and documents. That is several times slower, so
    it comes last, when every picture can already be found.

    may_use: which paths may be opened.
    """

    def __init__(
        self,
        searcher: Searcher,
        may_use: Callable[[str], bool] = lambda _: True,
        *,
        ocr: bool = True,
    ) -> None:
        self._searcher, self._collection = searcher, searcher.collection
        self._may_use, self._ocr = may_use, ocr
        self._unopened: dict[str, str] = {}

    def steps(self) -> Generator[Step, None, None]:
        """The work is done as the steps are taken; close the generator to stop."""
        for stage in self._stages():
            yield from stage

    def run(self, *, progress: bool = True) -> dict[str, str]:
        """Returns, by path, why each photo that is not in the index could not be read."""
        for stage in self._stages():
            if first := next(stage, None):
                with (
                    closing(stage),
                    progress_bar(first.stage, first.total, visible=progress) as show,
                ):
                    for _, done, total in stage:
                        show(done, f"{done:,} of {total:,}")
        failed = embeddings.failures(self._collection) | self._unopened
        return {path: cause for path, cause in failed.items() if self._may_use(path)}

    def _stages(self) -> Iterator[Generator[Step, None, None]]:
        embeddings.use_model(self._collection, SIGLIP.name)
        yield self._encode()
        yield self._compare()
        if self._ocr:
            yield self._read()

    def _encode(self) -> Generator[Step, None, None]:
        collection = self._collection
        if not (paths := list(filter(self._may_use, embeddings.pending(collection)))):
            return
        # As they were before any is decoded, so that a file which changes meanwhile stays pending.
        stamps = {it.path: it for it in inventory.known(collection) if not it.missing}
        yield Step("Indexing", 0, len(paths))
        with closing(decode_ahead(collection.folder, paths)) as images:
            for done, (path, decoded) in enumerate(zip(paths, images, strict=True), 1):
                photo, then = collection.at(path), stamps.get(path)
                if photo and then and (photo.size, photo.modified) == (then.size, then.modified):
                    if isinstance(decoded, ImageError):
                        self._fail(photo, str(decoded))
                    else:
                        self._take_in(looks.recognised(collection, photo, decoded), decoded)
                yield Step("Indexing", done, len(paths))
        embeddings.drop_unused(collection)

    def _take_in(self, photo: Photo, decoded: Decoded) -> None:
        collection, picture = self._collection, decoded.picture
        known = embeddings.of_picture(collection, picture)
        vector = None if known else self._searcher.embed(decoded.image)
        has_text = vector is not None and printed_text.is_likely(self._searcher.matcher(), vector)
        with collection.db.transaction():
            if vector is not None:
                stored = sketch_of(decoded.image), quantised(vector)
                embeddings.add(collection, picture, *stored, has_text=has_text)
            embeddings.assign(collection, photo, decoded.digest, picture, decoded.pixels)
            # This lets it be followed when it moves. But a batch must still find that a captioned
            # photo's picture has changed.
            if not photo.revision or (photo.picture is None and not photo.changed):
                inventory.note_look(collection, photo.id, decoded.digest, picture)

    def _fail(self, photo: Photo, cause: str) -> None:
        file = self._collection.folder / photo.path
        require_reachable(file.parent)
        if os.access(file, os.R_OK):
            embeddings.note_failure(self._collection, photo, cause)
        else:  # Mending that would not change the file, so it is tried every time.
            self._unopened[photo.path] = cause

    def _compare(self) -> Generator[Step, None, None]:
        for done, total in compare_new(self._collection, self._searcher.vectors.current()):
            yield Step("Comparing", done, total)

    def _read(self) -> Generator[Step, None, None]:
        collection = self._collection
        unread = {path: it for it, path in embeddings.unread(collection) if self._may_use(path)}
        if not unread:
            return
        yield Step("Reading text", 0, len(unread))
        with closing(decode_ahead(collection.folder, list(unread), whole=True)) as images:
            for done, (picture, decoded) in enumerate(zip(unread.values(), images, strict=True), 1):
                if isinstance(decoded, ImageError):
                    require_reachable(collection.folder)
                elif decoded.picture == picture:
                    embeddings.note_printed(collection, picture, printed_text.read(decoded.image))
                yield Step("Reading text", done, len(unread))


def index_along(survey: Survey, device: str) -> None:
    """Index a batch's photos, but for those that it has just failed to read."""
    chosen = survey.listing.photos.keys() - survey.report.failed.keys()
    Indexer(Searcher(survey.collection, choose_device(device)), chosen.__contains__).run()
