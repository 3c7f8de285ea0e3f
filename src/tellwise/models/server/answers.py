"""How likely a server's model finds each answer to a question about a picture."""

import math
import re
from collections.abc import Sequence

import numpy as np

from tellwise.arrays import Floats
from tellwise.language.word_classes import NUMBERS
from tellwise.models.instructions import decisive
from tellwise.models.server.client import Reply
from tellwise.models.server.replies import without_reasoning

# A plain answer counts as this much likelier than each one that was not given.
_ODDS_OF_PLAIN = 1000.0
_ODDS_OF_EVASION = 5.0
_SHORTEST_BEGINNING = 3


def logprobs_of(answers: Sequence[str], reply: Reply) -> Floats:
    """From the log-probabilities where the reply gives its answer, or else from its words."""
    text = without_reasoning(reply.text)
    words = (_as_answer(word) for word in re.findall(r"\w+", text))
    named = [word for word in dict.fromkeys(words) if word in answers]
    if "no" in answers or answers[0].isdigit():  # "Yes, there is no doubt"; but "black and white"
        named = named[:1]
    has_thought = reply.has_reasoning or len(text) < len(reply.text.strip())
    if not has_thought and len(named) == 1 and (measured := _measured(answers, named[0], reply)):
        return decisive(_shares(measured), answers)
    given, odds = (named, _ODDS_OF_PLAIN) if named else (["no"], _ODDS_OF_EVASION)
    return _shares([odds if answer in given else 1.0 for answer in answers])


def _shares(weights: Sequence[float]) -> Floats:
    return np.log(np.divide(weights, sum(weights)), dtype=np.float32)


def _measured(answers: Sequence[str], given: str, reply: Reply) -> list[float] | None:
    """An answer that is not among the likeliest tokens is at most as likely as the last of them."""
    for token, likeliest in reply.tokens:
        if _begins(given, token):
            chances = {text: math.exp(min(logprob, 0)) for text, logprob in likeliest.items()}
            floor = max(min(*chances.values(), max(chances.values()) / _ODDS_OF_PLAIN), 1e-12)
            return [
                max(sum(chance for it, chance in chances.items() if _begins(answer, it)), floor)
                for answer in answers
            ]
    return None


def _begins(answer: str, token: str) -> bool:
    word = _as_answer(token.strip(" *\n\u2581\u0120"))
    return word == answer or (len(word) >= _SHORTEST_BEGINNING and answer.startswith(word))


def _as_answer(word: str) -> str:
    """Counts are digits, and stop at 9."""
    word = word.lower()
    count = (
        int(word[:4]) if word.isdecimal() else {**NUMBERS, "zero": 0, "none": 0, "one": 1}.get(word)
    )
    return word if count is None else str(min(count, 9))
