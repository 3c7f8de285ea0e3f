"""How a statement's clues are weighed. `scripts/fit_claims.py` fits the numbers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FILE = Path(__file__).parent / "data" / "weights.json"
VERSION = 1


@dataclass(frozen=True)
class Weights:
    by_model: dict[str, list[float]]
    """For each form, logistic weights: of the model's clues, and the intercept."""
    with_detector: dict[str, list[float]]
    """The same with the detector's clue first."""
    cutoffs: dict[str, float]
    """For each form: a claim is doubted where the log-odds that it is true are below this."""

    def log_odds(self, form: str, clues: Sequence[float], detector: float | None = None) -> float:
        figures = [*clues, 1.0]
        if detector is None:
            return _dot(self.by_model[form], figures)
        return _dot(self.with_detector[form], [detector, *figures])


@cache
def shipped_weights() -> Weights:
    stored = json.loads(FILE.read_bytes())
    del stored["version"]
    return Weights(**stored)


def _dot(weights: Sequence[float], figures: Sequence[float]) -> float:
    return sum(weight * figure for weight, figure in zip(weights, figures, strict=True))
