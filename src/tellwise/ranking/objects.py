"""What a detector's boxes say about a caption."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from tellwise.metrics import named_objects
from tellwise.ranking.phrases import rarity, words_of
from tellwise.vision.detection import Detection

_SURE = 0.7


def object_evidence(text: str, detections: Sequence[Detection]) -> dict[str, float]:
    """`bow` and `tfidf` are the paper's distances, so smaller is better.

    `coverage` is the share of the detected things that the text names, each weighed by its size
    and confidence. `unsupported` is how many things it names that may not be there.
    """
    confidence: dict[str, float] = {}
    area: dict[str, float] = {}
    for found in detections:
        confidence[found.label] = max(confidence.get(found.label, 0), found.score)
        area[found.label] = area.get(found.label, 0) + found.box.area * found.score**2
    salience = {label: confidence[label] * math.sqrt(min(area[label], 1)) for label in area}
    named = dict.fromkeys(named_objects(text))
    said = Counter(words_of(text))
    seen = Counter(words_of(" ".join(label for label in area if confidence[label] >= _SURE)))
    return {
        "bow": _distance(said, seen),
        "tfidf": _distance(_tfidf(said), _tfidf(seen)),
        "coverage": sum(salience.get(label, 0) for label in named) / (sum(salience.values()) or 1),
        "unsupported": sum(1 - confidence.get(label, 0) for label in named),
    }


def _tfidf(counts: Counter[str]) -> dict[str, float]:
    weights = {word: count * rarity(word) for word, count in counts.items()}
    norm = math.hypot(*weights.values()) or 1
    return {word: weight / norm for word, weight in weights.items()}


def _distance(a: Mapping[str, float], b: Mapping[str, float]) -> float:
    return math.hypot(*(a.get(word, 0) - b.get(word, 0) for word in {**a, **b}))
