"""Near-duplicates: pictures that mean the same and are laid out alike.

Meaning alone will not do. A copy at half the size can be further from its original than two
different diagrams are from each other.
"""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from tellwise.arrays import Floats
from tellwise.collection.index.vectors import Vectors
from tellwise.collection.store import embeddings
from tellwise.collection.store.collection import Collection

_SIDE = 16
_LEAST_LIKENESS = 1.7  # the embeddings' cosine plus the sketches' correlation
_NEIGHBOURS = 16
_AT_ONCE = 64


def sketch_of(image: Image.Image) -> bytes:
    return image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX).tobytes()


def compare_new(collection: Collection, vectors: Vectors) -> Iterator[tuple[int, int]]:
    """Compare each new picture with the earlier ones. Yields how many are done, and of how many."""
    total = len(vectors.ids)
    first = int(np.searchsorted(vectors.ids, embeddings.last_compared(collection), "right"))
    for start in range(first, total, _AT_ONCE):
        rows = range(start, min(start + _AT_ONCE, total))
        cosines = vectors.cosines(np.stack([vectors.unit(row) for row in rows], 1), rows.stop)
        families = [_family(collection, vectors, row, cosines[:row, row - start]) for row in rows]
        with collection.db.transaction():
            for family in families:
                if len(family) > 1:
                    embeddings.unite(collection, family)
            embeddings.note_compared(collection, int(vectors.ids[rows[-1]]))
        yield rows.stop - first, total - first


def _family(collection: Collection, vectors: Vectors, row: int, cosines: Floats) -> list[int]:
    """The row's id, and those of its near-duplicates among the rows before it."""
    near = np.flatnonzero(cosines >= _LEAST_LIKENESS - 1)
    near = near[np.argsort(-cosines[near])[:_NEIGHBOURS]]
    own, others = int(vectors.ids[row]), vectors.ids[near].tolist()
    sketches = embeddings.sketches(collection, [own, *others]) if others else {}
    alike = (
        other
        for other, cosine in zip(others, cosines[near], strict=True)
        if {own, other} <= sketches.keys()  # A picture that was changed is no longer stored.
        and cosine + _correlation(sketches[own], sketches[other]) >= _LEAST_LIKENESS
    )
    return [own, *alike]


def _correlation(one: bytes, other: bytes) -> float:
    """As they are, or with one mirrored."""
    first, second = _standardised(one), _standardised(other)
    return float(max(np.vdot(first, second), np.vdot(first, second[:, ::-1])))


def _standardised(sketch: bytes) -> Floats:
    greys = np.frombuffer(sketch, np.uint8).reshape(_SIDE, _SIDE).astype(np.float32)
    greys -= greys.mean()
    return np.asarray(greys / max(float(np.linalg.norm(greys)), 1.0), np.float32)
