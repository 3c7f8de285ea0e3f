"""How much a model's caption needs a person's look: an order for review, not a probability."""

import re
from statistics import fmean

from tellwise.results import Caption, Explanation


def doubt_of(result: Caption) -> float:
    """The worse of a missed limit and its least supported claim or phrase.

    Where nothing was checked, its candidates' disagreement stands in for that.
    """
    signs = [0.0 if result.met else 1.0]
    signs += [1 - claim.support for claim in result.claims]
    if isinstance(result, Explanation):
        signs += [1 - grounding.support for grounding in result.groundings]
    words = _words(result)
    if words and not result.claims and (others := result.candidates[1:]):
        signs.append(fmean(len(words - _words(other)) / len(words) for other in others))
    return round(max(signs), 3)


def _words(result: Caption) -> set[str]:
    return set(re.findall(r"\w+", result.caption.lower()))
