"""DenseCap's mean average precision (Johnson et al. 2016), which judges boxes and phrases at once.

The rules are those of the authors' evaluator, with two differences: boxes are continuous, with no
pixel added to their sides, and predictions of equal score share one rank.
"""

import logging
import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from tellwise.boxes import Box, iou
from tellwise.metrics.measure import RESAMPLES, SEED, Array, Measure, with_interval
from tellwise.metrics.overlap import meteor_scores, require_scorers
from tellwise.metrics.pairing import check_paired
from tellwise.metrics.tokens import ptb_tokens

logger = logging.getLogger(__name__)

_OVERLAPS = (0.3, 0.4, 0.5, 0.6, 0.7)  # to reach
_METEORS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25)  # to exceed
_SAME_REGION = 0.7  # IoU
_RECALL_STEPS = 100

Prediction = tuple[Box, float, str]
"""A box, its confidence and its phrase."""


class Labelled(Protocol):
    @property
    def box(self) -> Box: ...
    @property
    def phrases(self) -> Sequence[str]: ...


class _Target(NamedTuple):
    box: Box
    phrases: list[str]


class _Match(NamedTuple):
    """A prediction that is right at some thresholds if its phrase is good enough."""

    photo: int
    score: float
    overlap: float
    phrase: str
    references: list[str]


def dense_map(
    predictions: Sequence[Sequence[Prediction]], regions: Sequence[Sequence[Labelled]]
) -> Measure | None:
    """The mAP of each photo's predictions, as a fraction; None without Java, which METEOR needs.

    All photos' predictions are ranked together, so their scores must be comparable.
    """
    check_paired(predictions, regions=regions)
    require_scorers()
    targets = [_merged(own) for own in regions]
    matches = [m for i, own in enumerate(predictions) for m in _matched(i, own, targets[i])]
    matches.sort(key=lambda match: -match.score)
    if (meteors := _meteors(matches)) is None:
        logger.warning("Java is missing or does not run: mAP needs METEOR, and is left out")
        return None
    scores = [[score for _, score, _ in own] for own in predictions]
    counts = [len(own) for own in targets]
    ranking = _Ranking(scores, counts, matches, meteors)
    photos, random = len(counts), np.random.default_rng(SEED)
    samples = (random.integers(photos, size=photos) for _ in range(RESAMPLES))
    resampled = np.array([ranking.mean_precision(sample) for sample in samples])
    per_photo = (ranking.mean_precision([i]) if n else None for i, n in enumerate(counts))
    return with_interval(ranking.mean_precision(range(photos)), resampled, per_photo)


def _merged(regions: Sequence[Labelled]) -> list[_Target]:
    """Boxes that nearly coincide become their mean, the largest group first. A phrase is a box."""
    rows = [(region.box, phrase) for region in regions for phrase in region.phrases]
    close = np.array([[iou(a, b) >= _SAME_REGION for b, _ in rows] for a, _ in rows])
    targets = []
    while close.any():
        group = np.flatnonzero(close[close.sum(axis=1).argmax()])
        close[group] = close[:, group] = False
        boxes, phrases = zip(*(rows[row] for row in group), strict=True)
        targets.append(_Target(Box(*np.mean(boxes, axis=0).tolist()), list(phrases)))
    return targets


def _matched(photo: int, predictions: Sequence[Prediction], targets: list[_Target]) -> list[_Match]:
    """The surest prediction that lies best on a target uses it up, however slight the overlap."""
    matches: dict[int, _Match] = {}
    for box, score, phrase in sorted(predictions, key=lambda prediction: -prediction[1]):
        overlaps = [iou(box, target.box) for target in targets]
        if overlap := max(overlaps, default=0):
            best = overlaps.index(overlap)
            matches.setdefault(best, _Match(photo, score, overlap, phrase, targets[best].phrases))
    return [match for match in matches.values() if match.overlap >= min(_OVERLAPS)]


def _meteors(matches: list[_Match]) -> Array | None:
    texts = list({text: None for match in matches for text in (match.phrase, *match.references)})
    if (tokenized := ptb_tokens(texts)) is None:
        return None
    tokens = dict(zip(texts, tokenized, strict=True))
    references = [[tokens[text] for text in m.references if tokens[text]] for m in matches]
    proposed = {i: [tokens[m.phrase]] for i, m in enumerate(matches) if tokens[m.phrase]}
    proposed = {i: phrase for i, phrase in proposed.items() if references[i]}
    meteors = np.zeros(len(matches))
    if proposed:
        meteors[list(proposed)] = meteor_scores({i: references[i] for i in proposed}, proposed)[1]
    return meteors


class _Ranking:
    """All predictions, surest first. Precision peaks only at matches, so the rest are counted."""

    def __init__(
        self, scores: list[list[float]], targets: list[int], matches: list[_Match], meteors: Array
    ) -> None:
        doubts = -np.concatenate(scores)
        order = doubts.argsort()
        self._photos = np.repeat(np.arange(len(scores)), [len(own) for own in scores])[order]
        self._targets = np.array(targets)
        self._match_photos = np.array([match.photo for match in matches], dtype=int)
        self._ranks = doubts[order].searchsorted([-m.score for m in matches], side="right") - 1
        overlaps = np.array([match.overlap for match in matches])
        self._right = np.array(  # [thresholds, matches]
            [(overlaps >= o) & (meteors > m) for o, m in product(_OVERLAPS, _METEORS)]
        )

    def mean_precision(self, sample: ArrayLike) -> float:
        """Over these photos, each counted as often as it is listed."""
        copies = np.bincount(sample, minlength=len(self._targets))
        if not (targets := copies @ self._targets):
            return math.nan
        present = np.flatnonzero(copies[self._match_photos])
        found = (self._right[:, present] * copies[self._match_photos[present]]).cumsum(axis=1)
        precision = found / copies[self._photos].cumsum()[self._ranks[present]]
        best_from_here = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
        levels_reached = found * _RECALL_STEPS // targets + 1
        total = (best_from_here * np.diff(levels_reached, prepend=0)).sum()
        return float(total / len(self._right) / (_RECALL_STEPS + 1))
