"""What the adapter is told at each caption token: the level, and the words still to write.

This extends the paper's Eq. 5. In place of one of four length bands, the adapter sees the fewest
and the most words that may still follow, so one search serves an exact count or any range.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tellwise.arrays import Floats

_LEVELS = 6  # none, then 1 to 5
_COUNTED_EXACTLY = 8
_COSINES = 4
_HORIZON = 32
_COUNT_WIDTH = _COUNTED_EXACTLY + _COSINES

WIDTH = 1 + _LEVELS + 2 * _COUNT_WIDTH
"""Feature 0 is 1 on every caption token and switches the adapter on; the prefix has all zeros."""


@dataclass(frozen=True)
class Controls:
    words: tuple[int, int] | None = None
    level: int | None = None

    def features(self, words_begun: int) -> Floats:
        left = tuple(max(limit - words_begun, 0) for limit in self.words or ())
        return _features(left, self.level)


@lru_cache(maxsize=1024)
def _features(words_left: tuple[int, ...], level: int | None) -> Floats:
    features = np.zeros(WIDTH, np.float32)
    features[[0, 1 + (level or 0)]] = 1
    if words_left:
        features[1 + _LEVELS :] = np.concatenate(list(map(_count_features, words_left)))
    features.flags.writeable = False  # every caller gets the same array
    return features


def _count_features(count: int) -> Floats:
    features = np.zeros(_COUNT_WIDTH, np.float32)
    if count < _COUNTED_EXACTLY:
        features[count] = 1
    else:
        phase = np.pi * (min(count, _HORIZON) - _COUNTED_EXACTLY) / (_HORIZON - _COUNTED_EXACTLY)
        features[_COUNTED_EXACTLY:] = np.cos(phase * np.arange(_COSINES)) / 2
    return features
