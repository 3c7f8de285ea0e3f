"""Private. Scores of captions against references and object labels, with confidence intervals."""

from tellwise.metrics.measure import (
    Measure,
    mean_measure,
    paired_difference,
    ratio_measure,
    rmse_measure,
)
from tellwise.metrics.objects import named_objects, object_scores
from tellwise.metrics.overlap import overlap_scores

__all__ = [
    "Measure",
    "mean_measure",
    "named_objects",
    "object_scores",
    "overlap_scores",
    "paired_difference",
    "ratio_measure",
    "rmse_measure",
]
