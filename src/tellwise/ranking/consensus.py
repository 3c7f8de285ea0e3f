"""How far each candidate says what the others say."""

from collections.abc import Sequence

import numpy as np

from tellwise.metrics.measure import Array
from tellwise.ranking.phrases import ORDERS, rarity, runs, words_of

_LENGTH_SPREAD = 6.0  # CIDEr-D's own


def agreement(texts: Sequence[str]) -> Array:
    """(texts, texts): CIDEr-D of the row against the column as its one reference, from 0 to 1."""
    sentences = list(map(words_of, texts))
    similarity = np.zeros((len(texts), len(texts)))
    for order in ORDERS:
        counts = [runs(words, order) for words in sentences]
        phrases = sorted(set().union(*counts))
        vectors = np.array([[own[phrase] for phrase in phrases] for own in counts], dtype=float)
        vectors *= list(map(rarity, phrases))
        norms = np.maximum(np.linalg.norm(vectors, axis=1), 1e-9)
        clipped = np.minimum(vectors[:, None], vectors[None]) * vectors[None]
        similarity += clipped.sum(axis=2) / np.outer(norms, norms)
    lengths = np.array([len(words) for words in sentences])
    penalty = np.exp(-((lengths[:, None] - lengths) ** 2) / (2 * _LENGTH_SPREAD**2))
    agreed: Array = similarity * penalty / len(ORDERS)
    return agreed


def consensus(texts: Sequence[str]) -> Array:
    """Each text's mean agreement with the others."""
    others = 1 - np.eye(len(texts))
    mean: Array = (agreement(texts) * others).sum(axis=1) / max(len(texts) - 1, 1)
    return mean
