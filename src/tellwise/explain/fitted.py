"""The few numbers behind a grounding. `scripts/fit_grounding.py` fits them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FILE = Path(__file__).parent / "data" / "grounding.json"
VERSION = 1


@dataclass(frozen=True)
class Fitted:
    base: str
    heads: list[tuple[int, int, int]]
    """Those that look at what a noun names: which token (0 before it, 1 its last), layer, head."""
    by_answer: tuple[float, float]
    """Logistic weights: of the model's answer, and the intercept."""
    by_answer_and_detector: tuple[float, float, float]


@cache
def fitted() -> Fitted:
    stored = json.loads(FILE.read_bytes())
    del stored["version"]
    return Fitted(**stored)
