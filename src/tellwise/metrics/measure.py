"""A figure over a set of photos, with its 95% percentile bootstrap interval."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

RESAMPLES = 1000
SEED = 0


@dataclass(frozen=True)
class Measure:
    """`value`, `low` and `high` are NaN if no photo counts towards the figure.

    `resampled` holds the figure on each bootstrap sample. Measures of equally many photos draw the
    same samples, which lets `paired_difference` compare figures that are not means, such as BLEU.
    """

    value: float
    low: float
    high: float
    per_photo: tuple[float | None, ...]
    resampled: tuple[float, ...] = field(default=(), repr=False, compare=False)


def mean_measure(values: Sequence[float | None]) -> Measure:
    """The mean of the values that are not None."""
    return corpus_measure(_sums_and_counts(values), _ratio, values)


def ratio_measure(numerators: Sequence[float], denominators: Sequence[float]) -> Measure:
    """The ratio of the two totals, which weighs each photo by its denominator."""
    counts = list(zip(numerators, denominators, strict=True))
    return corpus_measure(counts, _ratio, (n / d if d else None for n, d in counts))


def rmse_measure(errors: Sequence[float | None]) -> Measure:
    """The root mean square of the errors that are not None; `per_photo` holds their sizes."""
    squares = [None if error is None else error**2 for error in errors]
    sizes = (None if error is None else abs(error) for error in errors)
    return corpus_measure(_sums_and_counts(squares), lambda totals: np.sqrt(_ratio(totals)), sizes)


def corpus_measure(
    counts: Sequence[Sequence[float]],
    statistic: Callable[[Array], Array],
    per_photo: Iterable[float | None],
) -> Measure:
    """A figure made from counts summed over photos; `statistic` maps (samples, counts) to it."""
    if not counts:
        return Measure(math.nan, math.nan, math.nan, ())
    rows = np.asarray(counts, dtype=np.float64)
    random = np.random.default_rng(SEED)
    samples = (random.integers(len(rows), size=len(rows)) for _ in range(RESAMPLES))
    totals = np.stack([rows.sum(axis=0), *(rows[sample].sum(axis=0) for sample in samples)])
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = statistic(totals)
    return with_interval(figures[0], figures[1:], per_photo)


def recentred(measure: Measure, value: float) -> Measure:
    """The measure with its interval moved along to another value."""
    resampled = np.add(measure.resampled, value - measure.value)
    return with_interval(value, resampled, measure.per_photo)


def paired_difference(a: Measure, b: Measure) -> Measure:
    """`a` minus `b`, both measured on the same photos in the same order."""
    differences = [
        None if x is None or y is None else x - y
        for x, y in zip(a.per_photo, b.per_photo, strict=True)
    ]
    if a.resampled and b.resampled:
        return with_interval(a.value - b.value, np.subtract(a.resampled, b.resampled), differences)
    return recentred(mean_measure(differences), a.value - b.value)


def _sums_and_counts(values: Sequence[float | None]) -> list[tuple[float, float]]:
    return [(0, 0) if value is None else (value, 1) for value in values]


def _ratio(totals: Array) -> Array:
    return np.where(totals[:, 1] == 0, np.nan, totals[:, 0] / totals[:, 1])


def with_interval(value: float, resampled: Array, per_photo: Iterable[float | None]) -> Measure:
    defined = resampled[~np.isnan(resampled)]
    low, high = np.percentile(defined, [2.5, 97.5]) if defined.size else (math.nan, math.nan)
    photos = tuple(None if figure is None else float(figure) for figure in per_photo)
    return Measure(float(value), float(low), float(high), photos, tuple(resampled.tolist()))
