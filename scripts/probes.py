"""Fits a linear probe to the means of pictures' image tokens."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from tellwise.arrays import Floats


def fit_linear(
    means: Floats,
    labels: Sequence[str],
    c: float,
    class_weight: Mapping[str, float] | None = None,
    least_spread: float = 0.0,
) -> tuple[Floats, Floats, tuple[str, ...]]:
    """Each class's weights, bias and name. The standardisation is folded into the first two."""
    units = means / np.linalg.norm(means, axis=1, keepdims=True)
    centre, spread = units.mean(0), units.std(0)
    spread += least_spread * spread.mean()
    fitted = LogisticRegression(C=c, class_weight=class_weight, max_iter=300)
    fitted.fit((units - centre) / spread, labels)
    # Of two classes, only the second has weights.
    missing = len(fitted.classes_) - len(fitted.coef_)
    weight = np.pad(fitted.coef_ / spread, ((missing, 0), (0, 0)))
    bias = np.pad(fitted.intercept_, (missing, 0)) - weight @ centre
    return weight, bias, tuple(fitted.classes_.tolist())
