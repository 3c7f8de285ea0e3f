"""Turns a photo's captions into training examples, each with controls that it meets."""

import random
from dataclasses import dataclass

from tellwise.datasets import Reference
from tellwise.language.grammar import as_sentence
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.language.tagging import count_words
from tellwise.models.engine.controls import Controls
from tellwise.request import BANDS, FEWEST_WORDS, MOST_WORDS, USUAL_DENSE_WORDS

_PLAIN_LENGTHS = range(8, 16)
_COMMON_RANGES = (*BANDS, (20, MOST_WORDS))


@dataclass(frozen=True)
class Example:
    text: str
    controls: Controls


def make_example(reference: Reference, chance: random.Random) -> Example:
    """Draw which controls to show. The level shown is the measured one, as a user would check it.

    A caption without a level of its own is a plain one, and teaches what to say when nothing is
    asked. One written for a level never does.
    """
    text = as_sentence(reference.text)
    words = count_words(text)
    level: int | None = score_text(text, Lexicon()).level
    if reference.level is None:
        if chance.random() < 0.5:
            return Example(text, Controls())
        if chance.random() < 0.65:
            level = None
    elif reference.level >= 3 and words not in _PLAIN_LENGTHS and chance.random() < 0.3:
        level = None  # plain captions of this length are too rare to learn from
    elif words in _PLAIN_LENGTHS and chance.random() < 0.2:
        return Example(text, Controls(level=level))
    return Example(text, Controls(range_around(words, chance), level))


def range_around(words: int, chance: random.Random) -> tuple[int, int]:
    draw = chance.random()
    common = [(low, high) for low, high in _COMMON_RANGES if low <= words <= high]
    if draw < 0.5:
        return words, words
    if draw < 0.85 and common:
        return chance.choice(common)
    low = words - chance.randint(0, 5) if draw < 0.93 else FEWEST_WORDS
    return min(max(low, FEWEST_WORDS), words), words + chance.randint(0, 5)


def make_dense_example(reference: Reference, chance: random.Random) -> Example:
    """The same for a long sentence, which is always given a length."""
    text = as_sentence(reference.text)
    words = count_words(text)
    shows_level = chance.random() < (0.25 if reference.level is None else 0.9)
    level = score_text(text, Lexicon()).level if shows_level else None
    low, high = USUAL_DENSE_WORDS
    if not low <= words <= high or chance.random() < 0.6:
        slack = chance.choice((0, 2, 5, 10))
        low, high = words - chance.randint(0, slack), words + chance.randint(0, slack)
    return Example(text, Controls((low, high), level))
