"""CIDEr-D of one caption at a time, with document frequencies fixed beforehand, for a reward."""

import math
from collections import Counter
from collections.abc import Sequence

from tellwise.metrics.tokens import simple_tokens

_ORDERS, _SIGMA = 4, 6.0


class Cider:
    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        seen = Counter(
            gram
            for own in references
            for gram in {it for text in own for order in _grams(text) for it in order}
        )
        self._rarest = math.log(len(references))
        self._rarity = {gram: self._rarest - math.log(count) for gram, count in seen.items()}

    def __call__(self, text: str, references: Sequence[str]) -> float:
        own, total = self._vectors(text), 0.0
        for reference in references:
            gap = len(text.split()) - len(reference.split())
            for ours, theirs in zip(own, self._vectors(reference), strict=True):
                shared = sum(min(ours[it], theirs[it]) * theirs[it] for it in ours.keys() & theirs)
                norms = math.hypot(*ours.values()) * math.hypot(*theirs.values())
                total += shared / (norms or 1) * math.exp(-(gap**2) / (2 * _SIGMA**2))
        return 10 * total / _ORDERS / max(len(references), 1)

    def _vectors(self, text: str) -> list[dict[tuple[str, ...], float]]:
        return [
            {gram: count * self._rarity.get(gram, self._rarest) for gram, count in order.items()}
            for order in _grams(text)
        ]


def _grams(text: str) -> list[Counter[tuple[str, ...]]]:
    words = simple_tokens([text])[0].split()
    return [
        Counter(tuple(words[at : at + size]) for at in range(len(words) - size + 1))
        for size in range(1, _ORDERS + 1)
    ]
