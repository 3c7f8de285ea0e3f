"""How much a model's caption needs a person's look: an order for review, not a probability."""

import re
from statistics import fmean

from tellwise.results import Caption, Explanation


def doubt_of(result: Caption) -> float:
    """The worst of: a missed limit, its least supported phrase, its candidates' disagreement."""
    signs = [0.0 if result.met else 1.0]
    if isinstance(result, Explanation):
        signs += [1 - grounding.support for grounding in result.groundings]
    words = _words(result)
    if words and (others := result.candidates[1:]):
        signs.append(fmean(len(words - _words(other)) / len(words) for other in others))
    return round(max(signs), 3)


def _words(result: Caption) -> set[str]:
    return set(re.findall(r"\w+", result.caption.lower()))
