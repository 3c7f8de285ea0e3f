"""A person wants true candidates, and a real choice among them."""

from collections.abc import Sequence
from dataclasses import replace

from tellwise.language.tagging import Part, tag
from tellwise.ranking.evidence import DIGITS
from tellwise.results import Candidate

# "A cup on a table" and "A cup is sitting on top of a table" say the same.
_LIGHT_WORDS = frozenset(
    "sit stand rest lay lie place top front side middle next near close".split()
)
# In the learned score's own unit, CIDEr-D points.
_COST_OF_DOUBT, _COST_OF_PARAPHRASE = 0.3, 0.25


def varied(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The same, with `learned` lowered for doubted claims and for repeating a better candidate."""
    if any("learned" not in each.evidence for each in candidates):
        return list(candidates)
    content = [_content(each.caption) for each in candidates]
    repetition = dict.fromkeys(range(len(candidates)), 0.0)

    def learned(at: int) -> float:
        cost = _COST_OF_DOUBT * len(candidates[at].doubts)
        cost += _COST_OF_PARAPHRASE * repetition[at] ** 2
        return round(candidates[at].evidence["learned"] - cost, DIGITS)

    result = list(candidates)
    while repetition:
        best = max(repetition, key=learned)
        figures = {"learned": learned(best), "repetition": round(repetition.pop(best), DIGITS)}
        result[best] = replace(candidates[best], evidence={**candidates[best].evidence, **figures})
        for at in repetition:
            shared = len(content[at] & content[best]) / max(len(content[at] | content[best]), 1)
            repetition[at] = max(repetition[at], shared)
    return result


def _content(text: str) -> frozenset[str]:
    return frozenset(it.lemma for it in tag(text) if it.part is not Part.FUNCTION) - _LIGHT_WORDS
