"""From what fits a query, in pictures and in words, to which photos are hits and in what order.

Points are SigLIP's log-odds, counted from the bar that the best picture must pass. The constants
were chosen on validation pictures (`benchmarks/search.py`).
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tellwise.arrays import Floats, Ints
from tellwise.collection.index.meaning import is_english
from tellwise.collection.store.words import Field
from tellwise.language.word_classes import COLOURS

Flags = NDArray[np.bool_]

FIELD_WEIGHTS: dict[Field, float] = {
    "person": 1.0, "model": 1.0, "tags": 1.0, "printed": 0.7, "name": 0.7,
}  # fmt: skip
LEAST_COSINE = 0.63
"""Between two pictures, for one to be like the other."""
POINTS_A_COSINE = 30.0

# Once some picture has passed the bar, those that are close to both it and the bar are hits too.
_BELOW_THE_BAR, _BELOW_THE_BEST = 2.5, 6.0
_BAR_FOR_UNKNOWN_WORDS = -2.0
_POINTS_FOR_WORDS = 6.0
_POINTS_FOR_A_PERSONS_WORDS = 30.0  # more than any picture gets
_NEARLY_ALL_WORDS = 0.8
_RARE_SHARE, _RARE_COUNT = 0.01, 3
_POINTS_AT_THREE_QUARTERS = 5.0


class Found(NamedTuple):
    """One word of a query, and the ids of the photos that have it in each field."""

    word: str
    photos: Mapping[Field, Ints]


class Fit(NamedTuple):
    """Each array has a place for every photo's id."""

    points: Floats
    is_hit: Flags
    matched: dict[str, Flags]


def bar(photos: int, words: Sequence[str]) -> float:
    """The log-odds that some picture must reach, or else the query is taken to be in none.

    The more photos there are, the higher the best of them comes by chance. A whole sentence gets
    some slack, since one wrong detail in it lowers every picture's odds. A name, or
    nonsense, fits many pictures a little, and so must fit one well.
    """
    if not any(map(is_english, words)):
        return _BAR_FOR_UNKNOWN_WORDS
    by_chance = min(max(-5.8 + 0.8 * math.log(max(photos, 1) / 250), -8.0), -4.8)
    return by_chance - min(max(0.5 * (len(words) - 3), 0), 2.0)


def fit_of(logits: Floats, found: Sequence[Found], photos: int) -> Fit:
    """logits: by photo's id; minus infinity where the picture is not known."""
    is_known = np.isfinite(logits)
    needed = bar(int(is_known.sum()), [each.word for each in found])
    seen = np.where(is_known, logits - needed, -_BELOW_THE_BAR)
    best = float(seen.max())
    least = np.clip(best - _BELOW_THE_BEST, -_BELOW_THE_BAR, 0) if best >= 0 else 0
    shows_it = is_known & (seen >= least)
    words = _Words(found, len(logits), photos)
    has_them = words.share >= _NEARLY_ALL_WORDS
    # A name or a place cannot be seen, so words that fit are not held back by the picture.
    points = np.where(has_them, np.maximum(seen, seen / 100), seen)
    points += _POINTS_FOR_WORDS * words.weighted + _POINTS_FOR_A_PERSONS_WORDS * words.all_by_person
    is_hit = shows_it | has_them | words.rare_by_person
    return Fit(points.astype(np.float32), is_hit, {"picture": shows_it, **words.fields})


def score_of(points: float) -> float:
    """0 to 1, and a half at the bar."""
    return round(0.5 + 0.5 * points / (abs(points) + _POINTS_AT_THREE_QUARTERS), 4)


class _Words:
    """How much of a query each photo's texts hold. A rarer word counts for more, as in BM25."""

    def __init__(self, found: Sequence[Found], places: int, photos: int) -> None:
        self.share, self.weighted = np.zeros(places), np.zeros(places)
        self.all_by_person = np.full(places, bool(found))
        self.rare_by_person = np.zeros(places, bool)
        self.fields = {name: np.zeros(places, bool) for name in map(_shown_as, FIELD_WEIGHTS)}
        total = 0.0
        for word, by_field in found:
            weight, by_person = np.zeros(places), np.zeros(places, bool)
            for field, ids in by_field.items():
                weight[ids] = np.maximum(weight[ids], FIELD_WEIGHTS[field])
                self.fields[_shown_as(field)][ids] = True
                by_person[ids] |= field == "person"
            count = int(np.count_nonzero(weight))
            rarity = math.log1p((max(photos - count, 0) + 0.5) / (count + 0.5))
            self.share += rarity * (weight > 0)
            self.weighted += rarity * weight
            total += rarity
            self.all_by_person &= by_person
            if count <= max(_RARE_SHARE * photos, _RARE_COUNT) and word not in COLOURS:
                self.rare_by_person |= by_person
        self.share /= total or 1
        self.weighted /= total or 1


def _shown_as(field: Field) -> str:
    return "caption" if field in ("person", "model") else field
