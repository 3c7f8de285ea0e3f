"""The shipped ranker: a weighted sum of a candidate's evidence."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).parent / "data" / "learned.json"
VERSION = 1


@cache
def shipped_weights() -> Mapping[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_text("utf-8"))["weights"]
    return weights


def learned_score(evidence: Mapping[str, float]) -> float:
    """In CIDEr-D points, but only differences between one image's candidates mean anything."""
    return sum(weight * evidence[name] for name, weight in shipped_weights().items())
