"""How far each candidate says what the others say."""

from collections.abc import Callable, Sequence

import numpy as np

from tellwise.metrics.measure import Array
from tellwise.ranking.phrases import ORDERS, rarity, runs

Sentences = Sequence[list[str]]

_LENGTH_SPREAD = 6.0  # CIDEr-D's own


def agreement(
    sentences: Sentences, references: Sentences, weight: Callable[[str], float] = rarity
) -> Array:
    """(sentences, references): a tenth of CIDEr-D against that one reference, so from 0 to 1."""
    similarity = np.zeros((len(sentences), len(references)))
    for order in ORDERS:
        counts = [runs(words, order) for words in (*sentences, *references)]
        columns = {phrase: at for at, phrase in enumerate(sorted(set[str]().union(*counts)))}
        vectors = np.zeros((len(counts), len(columns)))
        for vector, own in zip(vectors, counts, strict=True):
            vector[[columns[phrase] for phrase in own]] = list(own.values())
        vectors *= list(map(weight, columns))
        norms = np.maximum(np.linalg.norm(vectors, axis=1), 1e-9)
        said, expected = np.split(vectors, [len(sentences)])
        clipped = (np.minimum(said[:, None], expected) * expected).sum(axis=2)
        similarity += clipped / np.outer(*np.split(norms, [len(sentences)]))
    gaps = np.subtract.outer(list(map(len, sentences)), list(map(len, references)))
    agreed: Array = similarity * np.exp(-(gaps**2) / (2 * _LENGTH_SPREAD**2)) / len(ORDERS)
    return agreed


def consensus(sentences: Sentences) -> Array:
    """Each sentence's mean agreement with the others."""
    others = 1 - np.eye(len(sentences))
    total: Array = (agreement(sentences, sentences) * others).sum(axis=1)
    return total / max(len(sentences) - 1, 1)
