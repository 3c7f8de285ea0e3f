"""What a taste can be about, and what each kind of feedback says of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tellwise.language.tagging import count_words
from tellwise.language.word_classes import DETERMINERS, LINKS
from tellwise.metrics.measure import Array
from tellwise.ranking.feedback import Feedback, Option
from tellwise.ranking.phrases import words_of

# Each is scaled so that 1 is a clear difference between two candidates of one image.
TRAITS = ("learned", "length", "unusual_length", "vividness", "match", "coverage")
LEARNED_UNIT = 0.15
_USUAL_WORDS, _LENGTH_UNIT, _MOST_LENGTH = 11, 0.25, 4.0
_USUAL_IMAGEABILITY, _VIVIDNESS_UNIT = 0.5, 0.15
_MATCH_UNIT, _COVERAGE_UNIT = 3.0, 0.3

_FUNCTION_WORDS = (LINKS | DETERMINERS | {"it", "'s", "there"}) - {"he", "she", "his", "her"}


@dataclass(frozen=True)
class Rivals:
    """Captions side by side, a row each: a column for each of TRAITS, then one for each word."""

    words: tuple[str, ...]
    table: Array


def rivals_of(options: Sequence[Option]) -> Rivals:
    used = [_content_words(option.text) for option in options]
    words = tuple(sorted(frozenset[str]().union(*used)))
    columns = {word: column for column, word in enumerate(words, len(TRAITS))}
    table = np.zeros((len(options), len(TRAITS) + len(words)))
    for row, option, own in zip(table, options, used, strict=True):
        row[: len(TRAITS)] = _traits(option)
        row[[columns[word] for word in own]] = 1
    return Rivals(words, table)


def contest_of(event: Feedback) -> tuple[Rivals, int]:
    """The event as one row that won against the others."""
    rivals = rivals_of(event.options)
    if event.kind in ("pick", "edit") or len(event.options) == 1:
        return rivals, event.chosen
    chosen = rivals.table[event.chosen]
    others = np.delete(rivals.table, event.chosen, axis=0).mean(axis=0)
    if event.kind == "reject":
        # It says that the others are better on the whole, not that this is the very worst.
        return replace(rivals, table=np.stack([others, chosen])), 0
    # A region says what to name, and nothing of length or of the words that made way.
    added = np.maximum(chosen - others, 0)
    added[: len(TRAITS)] = 0
    return replace(rivals, table=np.stack([added, np.zeros_like(added)])), 0


def _traits(option: Option) -> tuple[float, ...]:
    length = math.log(max(count_words(option.text), 1) / _USUAL_WORDS) / _LENGTH_UNIT
    length = min(max(length, -_MOST_LENGTH), _MOST_LENGTH)
    return (
        option.learned / LEARNED_UNIT,
        length,
        length**2 / 2,
        (option.imageability - _USUAL_IMAGEABILITY) / _VIVIDNESS_UNIT,
        option.match / _MATCH_UNIT,
        option.coverage / _COVERAGE_UNIT,
    )


@lru_cache(maxsize=8192)
def _content_words(text: str) -> frozenset[str]:
    return frozenset(words_of(text)) - _FUNCTION_WORDS
