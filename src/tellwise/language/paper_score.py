"""Eq. 1 of "Imageability- and Length-Controllable Image Captioning" (Kastner et al., 2021).

The paper climbs a full constituency parse. This is a shallow one, two levels deep: words form
noun and verb phrases, and the phrases form the sentence.
"""

import math
from collections.abc import Sequence

from tellwise.language.lexicon import Lexicon
from tellwise.language.tagging import Part, Word, count_words, tag
from tellwise.results import Score, WordScore


def combine(head: float, modifiers: Sequence[float]) -> float:
    """Eq. 1: each modifier raises the most significant word's score by a factor of 1 to 2."""
    return head * math.prod(2 - math.exp(-modifier) for modifier in modifiers)


def paper_level(score: float) -> int:
    """The paper's bins, (0.5, 0.6] to (0.9, 1]; what falls below them is level 1 too."""
    return max(math.ceil(round(score * 10, 6)) - 5, 1)


def paper_score(text: str, lexicon: Lexicon) -> Score:
    phrases = shallow_parse(text)
    ratings = {word: lexicon.rate(word.lower, word.lemma) for words in phrases for word in words}
    heads = [_head(words) for words in phrases]
    values = [
        combine(ratings[head].value, [ratings[word].value for word in words if word != head])
        for head, words in zip(heads, phrases, strict=True)
    ]
    # A sentence's children are phrases, not nouns, so its first is the most significant.
    total = round(1 - math.exp(-combine(values[0], values[1:])), 4) if values else 0.0
    parts = tuple(
        WordScore(word.text, "head" if word in heads else "modifier", rating.value, rating.source)
        for word, rating in ratings.items()
    )
    return Score(text, count_words(text), total, paper_level(total), "paper", parts)


def shallow_parse(text: str) -> list[list[Word]]:
    """The content words, grouped into noun phrases and verb phrases."""
    phrases: list[list[Word]] = []
    open_kind = None
    for word in tag(text):
        kind = None if word.part is Part.FUNCTION else word.part in (Part.NOUN, Part.ADJECTIVE)
        if kind is not None:
            if kind != open_kind:
                phrases.append([])
            phrases[-1].append(word)
        open_kind = kind
    return phrases


def _head(phrase: list[Word]) -> Word:
    """The last noun, or without one the first word."""
    return next((word for word in reversed(phrase) if word.part is Part.NOUN), phrase[0])
