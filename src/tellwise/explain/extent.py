"""The box of a thing that no detector knows, from attention and from what kind of thing it is."""

import numpy as np

from tellwise.arrays import Floats
from tellwise.boxes import WHOLE, Box, between
from tellwise.explain.heat import warm_box
from tellwise.language import wordnet
from tellwise.language.noun_phrases import NounPhrase

# Attention marks one patch of these, though they surround the scene or reach across it.
_SETTINGS = frozenset(
    "airport area bar cafe city classroom forest garage kitchen landscape market office park "
    "restaurant room scene shop stadium station store town woods zoo".split()
)
_OVERHEAD = frozenset({"sky", "ceiling", "cloud"})
_UNDERFOOT = frozenset(
    "beach court dirt field floor grass ground hill hillside lake lawn meadow ocean pasture "
    "pavement river road runway sand sea sidewalk slope snow street tarmac water".split()
)
_WARM = 0.4
_THINNEST_BAND = 0.3


def extent(phrase: NounPhrase, heat: Floats) -> Box:
    name = phrase.head.lemma
    if name in _SETTINGS or "room" in wordnet.hypernyms(name):
        return WHOLE
    if name in _OVERHEAD:
        return between(0, 0, 1, _reach(heat))
    if name in _UNDERFOOT:
        return between(0, 1 - _reach(heat[::-1]), 1, 1)
    return warm_box(heat)


def _reach(heat: Floats) -> float:
    """How far the heat reaches from the first row. That of the far quarter is something else's."""
    rows = heat[: len(heat) - len(heat) // 4].max(axis=1)
    warm = np.flatnonzero(rows >= _WARM * rows.max())
    return max(float(warm[-1] + 1) / len(heat), _THINNEST_BAND)
