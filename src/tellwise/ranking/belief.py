"""A Gaussian belief about what a user values, who chooses by a multinomial logit.

Each choice is folded in by a Laplace approximation and never visited again, so an update costs the
same however many came before. Traits keep their covariances; each word keeps only its variance.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from tellwise.metrics.measure import Array
from tellwise.ranking.traits import TRAITS, Rivals

_PRIOR_MEAN = {"learned": 1.0}
_PRIOR_SPREAD = {
    "learned": 0.4,
    "length": 1.0,
    "unusual_length": 0.4,
    "vividness": 1.0,
    "match": 0.3,
    "coverage": 0.3,
}
_NEWTON_STEPS, _CLOSE_ENOUGH, _LONGEST_STEP = 50, 1e-4, 2.0
_IMAGINED_USERS = 256
_SHARED = len(TRAITS)


class Liking(NamedTuple):
    mean: float = 0.0
    variance: float = 1.0


@dataclass(frozen=True)
class Change:
    """Values for the traits and for some words. Applying one returns the one that undoes it."""

    mean: Array
    covariance: Array
    words: dict[str, Liking]


class Belief:
    def __init__(self) -> None:
        self.mean = np.array([_PRIOR_MEAN.get(trait, 0.0) for trait in TRAITS])
        self.covariance = np.diag([_PRIOR_SPREAD[trait] ** 2 for trait in TRAITS])
        self.words: dict[str, Liking] = {}

    def utilities(self, rivals: Rivals) -> Array:
        return rivals.table @ self._means(rivals)

    def after(self, rivals: Rivals, winner: int) -> Change:
        """What to believe once this row has won."""
        table = rivals.table - rivals.table[winner]
        mean, spread = self._means(rivals), self._times_covariance(table, rivals)
        pull, damping = _most_likely(table @ mean, spread @ table.T, winner)
        mean = mean + pull @ spread
        shrink = damping @ spread
        lost = (spread * shrink).sum(axis=0)
        words = {
            word: Liking(float(mean[at]), self._liking(word).variance - float(lost[at]))
            for at, word in enumerate(rivals.words, _SHARED)
            if table[:, at].any()
        }
        covariance = self.covariance - spread[:, :_SHARED].T @ shrink[:, :_SHARED]
        return Change(mean[:_SHARED], (covariance + covariance.T) / 2, words)

    def apply(self, change: Change) -> Change:
        words = {word: self._liking(word) for word in change.words}
        undo = Change(self.mean, self.covariance, words)
        self.mean, self.covariance = change.mean, change.covariance
        self.words |= change.words
        return undo

    def information(self, rivals: Rivals) -> float:
        """Nats that a pick is expected to give: how far the users we may have would disagree."""
        table = rivals.table - rivals.table.mean(axis=0)
        variances, axes = np.linalg.eigh(self._times_covariance(table, rivals) @ table.T)
        root = (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
        chances = _softmax(self.utilities(rivals) + _draws(len(table)) @ root)
        return max(float(_entropy(chances.mean(axis=0)) - _entropy(chances).mean()), 0.0)

    def _liking(self, word: str) -> Liking:
        return self.words.get(word, Liking())

    def _means(self, rivals: Rivals) -> Array:
        return np.concatenate([self.mean, [self._liking(word).mean for word in rivals.words]])

    def _times_covariance(self, table: Array, rivals: Rivals) -> Array:
        variances = [self._liking(word).variance for word in rivals.words]
        return np.hstack([table[:, :_SHARED] @ self.covariance, table[:, _SHARED:] * variances])


def _most_likely(prior: Array, kernel: Array, winner: int) -> tuple[Array, Array]:
    """Newton's method among the rows, which are far fewer than the words.

    The likeliest utilities are `prior + kernel @ pull`, and their covariance is
    `kernel - kernel @ damping @ kernel`.
    """
    identity, pull = np.eye(len(prior)), np.zeros(len(prior))
    for _ in range(_NEWTON_STEPS):
        chances = _softmax(prior + kernel @ pull)
        curvature = np.diag(chances) - np.outer(chances, chances)
        system = identity + curvature @ kernel
        step = np.linalg.solve(system, identity[winner] - chances - pull)
        moved = np.ptp(kernel @ step)
        pull += step / max(moved / _LONGEST_STEP, 1)  # a full step overshoots a surprising choice
        if moved < _CLOSE_ENOUGH:
            break
    return pull, np.linalg.solve(system, curvature).astype(np.float64)


@cache
def _draws(size: int) -> Array:
    half = np.random.default_rng(0).standard_normal((_IMAGINED_USERS // 2, size))
    return np.concatenate([half, -half])


def _softmax(utilities: Array) -> Array:
    weights = np.exp(utilities - utilities.max(axis=-1, keepdims=True))
    chances: Array = weights / weights.sum(axis=-1, keepdims=True)
    return chances


def _entropy(chances: Array) -> Array:
    entropy: Array = -(chances * np.log(np.maximum(chances, 1e-300))).sum(axis=-1)
    return entropy
