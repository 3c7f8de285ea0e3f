"""The searches to try for a request, from the cheap one that usually works to a last resort."""

import math
from dataclasses import dataclass, replace

from tellwise.language.names import FRAMING_WORDS
from tellwise.language.tagging import count_words
from tellwise.language.word_classes import COLOURS, TEXTURES
from tellwise.request import MOST_WORDS, Request
from tellwise.search.any_language import without_grammar
from tellwise.search.bans import Ban
from tellwise.search.frame import Frame
from tellwise.search.limits import avoided_words
from tellwise.search.rules import Rules

_SHORTEST_SENTENCE = 3
_UNSTEERED_WORDS = 15  # a caption rarely runs longer unless it is asked to
_LAST_RESORT_WORDS = 45
# The base model sees more truly than the adapter where that has had few examples, and words
# things more naturally. At level 1 it would pull the nouns back to specific ones.
_GUIDANCE = 0.3
_PULL = 40.0
_DETAILS = (COLOURS | TEXTURES) - {"orange"}
# In so few words, "A close up of a" leaves no room for the thing itself.
_NO_ROOM_FOR_FRAMING = 6
_CHARACTERS_A_TOKEN = 4.8
_SHORT_AND_LONG = ((7, 8), (13, 16))


@dataclass(frozen=True)
class Attempt:
    """One rung of the retry ladder: the rules, the beam width and what the model is told."""

    rules: Rules
    width: int
    aim: tuple[int, int] | None
    """The length that the model is told to write; the rules have the last word."""
    guidance: float = 0.0
    """The base model's say in each word."""
    relaxed: bool = False
    """It gives up some limits, so it is of use only while there is no caption at all."""
    level: int | None = None
    """The level that the model is told to write at, where the request names none."""
    enough: int = 1
    pull: float = 0.0
    """What a beam loses for each unit by which its score so far is off the asked level."""


def in_language(attempts: list[Attempt], request: Request) -> list[Attempt]:
    """Plans are made for English. Another language keeps their limits, but not their grammar."""
    if request.is_english:
        return attempts
    return [replace(it, rules=without_grammar(it.rules, request.language)) for it in attempts]


def plan(request: Request, frame: Frame) -> list[Attempt]:
    shortest = max(_SHORTEST_SENTENCE, count_words(frame.stand_in) + 2)
    low, high = request.words or (0, MOST_WORDS + frame.added_words)
    low, high = (max(limit - frame.added_words, shortest) for limit in (low, high))
    room = request.max_chars - frame.added_characters if request.max_chars else math.inf
    tokens = request.max_tokens - frame.added_tokens if request.max_tokens else None
    space = room if tokens is None else min(room, (tokens - 1) * _CHARACTERS_A_TOKEN)

    def aim(characters_a_word: float) -> tuple[int, int] | None:
        fitting = int(min(high, max(space / characters_a_word, low)))
        if request.words:
            return low, fitting
        return (max(fitting - 2, low), fitting) if fitting < _UNSTEERED_WORDS else None

    avoided = avoided_words(request.avoid)
    fitting = int(min(high, max(space / 5, shortest + 1)))
    unhelpful = _DETAILS if request.level and request.level <= 3 else frozenset()
    unhelpful |= FRAMING_WORDS if fitting <= _NO_ROOM_FOR_FRAMING else frozenset()
    banned = Ban(avoided, unhelpful, request.neutral)
    strict = Rules(low, high, room, banned, frame.stand_in, least_stop_chance=0.05)
    strict = replace(strict, most_tokens=tokens)
    free = Rules(shortest, shortest + _LAST_RESORT_WORDS, banned=banned, opening=frame.stand_in)
    is_guided = request.level > 1 if request.level else low >= _UNSTEERED_WORDS
    return [
        Attempt(strict, 4, aim(5.0), _GUIDANCE if is_guided else 0.0),
        Attempt(replace(strict, least_stop_chance=0.02), 10, aim(6.0)),
        *([Attempt(strict, 6, aim(5.0), pull=_PULL)] if request.level else []),
        Attempt(
            replace(free, least_stop_chance=0.05),
            6,
            (min(low, fitting), fitting),
            _GUIDANCE,
            relaxed=True,
        ),
        Attempt(replace(free, banned=Ban(), must_end=True), 4, None, relaxed=True),
    ]


def variations(request: Request, first: Attempt, count: int) -> list[Attempt]:
    """Searches that together find about `count` captions within the limits.

    A wide beam gives the likeliest wordings, among which a ranker most often finds a better one.
    Narrow ones, at lengths and levels that the request leaves open, give a person a real choice.
    """
    low, high = first.aim or (0, 0)
    step = (high - low) // 3
    ends = ((low, low + step), (high - step, high)) if low < high else ()
    varied = [replace(first, aim=aim) for aim in (ends if first.aim else _SHORT_AND_LONG)]
    levels = () if request.level or not request.is_english else (2, 5)
    varied += [replace(first, level=level) for level in levels]
    narrow, varied = max(count // 10, 1), varied[: count // 2]
    wide = count - narrow * len(varied)
    return [
        replace(first, width=math.ceil(0.7 * wide), enough=wide),
        *(replace(each, width=narrow, enough=narrow) for each in varied),
    ]
