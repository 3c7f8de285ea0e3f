"""Pools made of plain texts."""

from collections.abc import Callable

import pytest

from tellwise.boxes import Box
from tellwise.ranking.pool import Entry, Pool
from tellwise.results import Caption
from tellwise.vision.detection import Detection

DOG_AND_FRISBEE = (
    Detection("dog", 0.99, Box(0.1, 0.2, 0.6, 0.6)),
    Detection("frisbee", 0.95, Box(0.7, 0.1, 0.1, 0.1)),
    Detection("cat", 0.1, Box(0.1, 0.2, 0.6, 0.6)),
)


def _pool(*texts: str, detections=DOG_AND_FRISBEE, match=1.0, unmet=()) -> Pool:
    """Every token is as likely as any other; "red" makes a text vivid."""
    entries = []
    for text in texts:
        words, misses = len(text.split()), ("too long",) * (text in unmet)
        caption = Caption(text, words, 0.8 if "red" in text else 0.5, 3, not misses, misses)
        entries.append(Entry(caption, -0.9 * (words + 1), words + 1, match))
    return Pool(tuple(entries), detections)


@pytest.fixture(scope="session")
def pool_of() -> Callable[..., Pool]:
    return _pool
