"""Eq. 1 of "Imageability- and Length-Controllable Image Captioning" (Kastner et al., 2021).

The paper climbs a full constituency parse. Here words form noun and verb phrases, and each phrase
is modified by all that follows it, as in a tree that branches to the right. Were the phrases
sisters, each would nearly double the product, and any sentence of ten words would score about 1.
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
    words = tag(text)
    parts = []
    for phrase in _phrases(words):
        for word in phrase:
            rating = lexicon.rate(word.lower, word.lemma)
            role = "head" if word is _head(phrase) else "modifier"
            parts.append(WordScore(word.text, role, rating.value, rating.source))
    total = sentence_value(words, lexicon)
    return Score(text, count_words(text), total, paper_level(total), "paper", tuple(parts))


def sentence_value(words: Sequence[Word], lexicon: Lexicon) -> float:
    """From the last phrase up to the root, then normalised."""
    value = 0.0
    for phrase in reversed(_phrases(words)):
        head = _head(phrase)
        modifiers = [lexicon.rate(it.lower, it.lemma).value for it in phrase if it is not head]
        value = combine(lexicon.rate(head.lower, head.lemma).value, [*modifiers, value])
    return round(1 - math.exp(-value), 4)


def _phrases(words: Sequence[Word]) -> list[list[Word]]:
    """The content words, grouped into noun phrases and verb phrases."""
    phrases: list[list[Word]] = []
    open_kind = None
    for word in words:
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
