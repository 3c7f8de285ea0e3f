"""Every embedding of a collection in memory, at a byte a number, and exact cosines with them."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tellwise.arrays import Floats, Ints
from tellwise.collection.store import embeddings
from tellwise.collection.store.collection import Collection

_BLOCK = 256  # rows, which as floats still fit the processor's cache


def quantised(vector: Floats) -> bytes:
    return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes())


class Vectors(NamedTuple):
    """Rows in order of their ids. It never changes, so threads may share it."""

    ids: Ints
    lengths: Floats
    blocks: tuple[NDArray[np.int8], ...]

    def cosines(self, queries: Floats, rows: int | None = None) -> Floats:
        """[rows, count], with the vectors [width, count]."""
        rows = len(self.ids) if rows is None else rows
        products = np.empty((rows, queries.shape[1]), np.float32)
        for start, block in zip(range(0, rows, _BLOCK), self.blocks, strict=False):
            floats = block[: rows - start].astype(np.float32)
            np.matmul(floats, queries, out=products[start : start + _BLOCK])
        products /= self.lengths[:rows, None]
        return products

    def unit(self, row: int) -> Floats:
        vector = self.blocks[row // _BLOCK][row % _BLOCK] / self.lengths[row]
        return np.asarray(vector, np.float32)


class VectorCache:
    """Reads each stored vector once."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._vectors = Vectors(np.empty(0, np.int64), np.empty(0, np.float32), ())
        self._lock = threading.Lock()

    def current(self) -> Vectors:
        with self._lock:
            old = self._vectors
            ids, lengths, blocks = [old.ids], [old.lengths], list(old.blocks)
            for rows in embeddings.vectors_after(self._collection, int(old.ids.max(initial=0))):
                numbers, vectors = zip(*rows, strict=True)
                new = np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1)
                ids.append(np.array(numbers))
                lengths.append(np.linalg.norm(new.astype(np.float32), axis=1))
                if blocks and len(blocks[-1]) < _BLOCK:
                    new = np.concatenate([blocks.pop(), new])
                blocks += [new[at : at + _BLOCK].copy() for at in range(0, len(new), _BLOCK)]
            if len(ids) > 1:
                self._vectors = Vectors(np.concatenate(ids), np.concatenate(lengths), tuple(blocks))
            return self._vectors
