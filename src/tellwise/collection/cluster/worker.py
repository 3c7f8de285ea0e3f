"""What each actor does: one model, and one piece after another. It writes nothing."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from tellwise.collection.batch.job import BatchJob, Model
from tellwise.collection.cluster.pieces import Piece
from tellwise.collection.cluster.rows import Row, row_of
from tellwise.collection.cluster.shards import index_of
from tellwise.collection.decoding.pool import Decoded, Member
from tellwise.collection.scan.walk import require_reachable
from tellwise.collection.store.database import storable
from tellwise.errors import ImageError


class Outcome(NamedTuple):
    part: str
    rows: list[Row]
    failed: dict[str, str]


class Worker:
    """open_model: called once, when some readable photo first needs it."""

    def __init__(self, folder: Path, job: BatchJob, open_model: Callable[[], Model]) -> None:
        self._folder, self._job, self._model = folder, job, cache(open_model)
        self._index = lru_cache(maxsize=1)(partial(index_of, folder))

    def do(self, piece: Piece) -> Outcome:
        outcome = Outcome(piece.part, [], {})
        sources = self._sources(piece, outcome)
        in_model: deque[str] = deque()

        def images(decoded: Iterator[Decoded | ImageError]) -> Iterator[Image.Image]:
            for name, result in zip(sources, decoded, strict=True):
                if isinstance(result, ImageError):
                    require_reachable((self._folder / (piece.shard or name)).parent)
                    outcome.failed[path_of(piece.shard, name)] = str(result)
                else:
                    in_model.append(name)
                    yield result.image

        with closing(self._job.decoded(self._folder, list(sources.values()))) as decoded:
            readable = images(decoded)
            if first := next(readable, None):
                for result in self._job.captions(self._model(), chain([first], readable)):
                    name = in_model.popleft()
                    if isinstance(result, ImageError):
                        outcome.failed[path_of(piece.shard, name)] = str(result)
                    else:
                        outcome.rows.append(row_of(self._job, piece.shard, name, result))
        return outcome

    def _sources(self, piece: Piece, outcome: Outcome) -> dict[str, str | Member]:
        sources: dict[str, str | Member] = {path: path for path in piece.photos}
        if piece.shard:
            (start, end), done, index = piece.stretch, set(piece.done), self._index(piece.shard)
            for name, member in index.images.items():
                if name not in done and start <= member.start and (not end or member.start < end):
                    sources[name] = member
            if index.fault:
                require_reachable((self._folder / piece.shard).parent)
                self._index.cache_clear()
                if not end or all(member.start < end for member in index.images.values()):
                    outcome.failed[piece.shard] = index.fault
        for name in list(sources):
            if storable(path := path_of(piece.shard, name)) != path:
                outcome.failed[path] = "its name is not UTF-8"
                del sources[name]
        return sources


def path_of(shard: str, image: str) -> str:
    """For messages."""
    return f"{shard}/{image}" if shard else image
