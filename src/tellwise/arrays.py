"""The kinds of array that pass between the parts."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Pixels = NDArray[np.uint8]


def interpolation(places: NDArray[np.floating], known: int) -> Floats:
    """[places, known]: reads a row of `known` cells linearly at places from 0 to 1."""
    cells = np.clip(places * known - 0.5, 0, known - 1)
    return np.asarray((1 - np.abs(cells[:, None] - np.arange(known))).clip(0), np.float32)


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))
