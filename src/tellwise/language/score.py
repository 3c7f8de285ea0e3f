"""Tellwise's sentence score, a sum of three things that make a sentence easy to picture.

People rate "animal" nearly as imageable as "cat", so word ratings alone cannot drive a dial.
The score adds how specific the nouns are and how many visual details the sentence gives.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import fmean

from tellwise.language import wordnet
from tellwise.language.lexicon import Lexicon, Rating
from tellwise.language.names import is_in_name
from tellwise.language.tagging import Part, Word, count_words, tag
from tellwise.language.word_classes import (
    BASIC_NOUNS,
    COLOURS,
    DETERMINERS,
    FRAMING_NOUNS,
    GENERAL_NOUNS,
    LOOKS,
    MATERIALS,
    TEXTURES,
)
from tellwise.results import Score, WordScore

LEVEL_EDGES = (0.34, 0.5, 0.67, 0.82)
GENERAL_NOUN = "general noun"

_RATING_WEIGHT = 0.4
_SPECIFICITY_WEIGHT = 0.28
_DETAIL_WEIGHT = 0.32

_GENERAL_DISCOUNT = 0.85
_MANY_HYPONYMS = 500
# A noun goes from abstract ("idea") to picturable ("chair") between these ratings.
_PICTURABLE = (0.4, 0.65)
# Specific nouns and details count only as far as the sentence is about things that can be seen,
# judged by its nouns' mean rating: "a white lie about the table of contents" is not vivid.
_ABOUT_THINGS = (0.65, 0.8)
_THINGS = frozenset({"artifact", "animal", "plant", "food", "geological formation"})
_PLAUSIBLE_THING = 0.5
# Other picturable adjectives ("tall", "sliced") count this much of a colour.
_FAINT_DETAIL = 0.2
# Past this length, details count by their density, so that longer does not mean more vivid.
_PLAIN_LENGTH = 14


def level_of(score: float) -> int:
    return bisect_right(LEVEL_EDGES, score) + 1


def distance_from_level(text: str, level: int, lexicon: Lexicon) -> float:
    """0 at that level; otherwise how far its score is from the middle of it."""
    low, high = (0.0, *LEVEL_EDGES, 1.0)[level - 1 : level + 1]
    score = score_text(text, lexicon).imageability
    return 0.0 if level_of(score) == level else abs(score - (low + high) / 2)


def score_text(text: str, lexicon: Lexicon) -> Score:
    words = tag(text)
    ratings = {
        word: lexicon.rate(word.lower, word.lemma)
        for word in words
        if word.part is not Part.FUNCTION
    }
    for before, word in pairwise(words):
        # Alone, "retriever" is estimated to be as abstract as retrieving.
        if _is_part_of_name(text, before) and word in ratings and ratings[word].source != "user":
            ratings[word] = replace(ratings[word], value=max(ratings[word].value, _ABOUT_THINGS[1]))
    values = {word: rating.value for word, rating in ratings.items()}
    details = {
        word: 0.0 if _is_part_of_name(text, word) else _detail(word, following, values[word])
        for word, following in zip(words, (*words[1:], None), strict=False)
        if word in ratings
    }
    known = [word for at, word in enumerate(words) if not _is_trigger(words, at, ratings)]
    heads = _noun_specificity(known, values, details)

    detail_count = sum(details.values())
    vividness = 1 - 0.5 ** (detail_count * min(1, _PLAIN_LENGTH / max(count_words(text), 1)))
    nouns = [
        _thingness(word, ratings[word])
        for word in known
        if word.part is Part.NOUN and details[word] < 1
    ]
    visible = _ramp(fmean(nouns), *_ABOUT_THINGS) if nouns else 0.0
    parts = []
    for word, rating in ratings.items():
        share = _RATING_WEIGHT * rating.value / len(ratings)
        role = str(word.part)
        if word in heads and is_general(word.lower, word.lemma):
            share *= _GENERAL_DISCOUNT
        if word in heads:
            share += visible * _SPECIFICITY_WEIGHT * heads[word] / len(heads)
            role = "specific noun" if heads[word] >= 0.5 else GENERAL_NOUN
        if details[word]:
            share += visible * _DETAIL_WEIGHT * vividness * details[word] / detail_count
            role = "visual detail" if details[word] == 1 else role
        parts.append(WordScore(word.text, role, rating.value, rating.source, share))
    total = round(sum(part.share or 0 for part in parts), 4)
    return Score(text, count_words(text), total, level_of(total), "tellwise", tuple(parts))


def is_general(word: str, lemma: str) -> bool:
    if word in GENERAL_NOUNS or lemma in GENERAL_NOUNS:
        return True
    return lemma not in BASIC_NOUNS and wordnet.hyponym_count(lemma) >= _MANY_HYPONYMS


def names_colour_or_material(text: str) -> bool:
    words = tag(text)
    return any(
        _is_colour_or_material(word, following) and not _is_part_of_name(text, word)
        for word, following in zip(words, (*words[1:], None), strict=False)
    )


def _is_part_of_name(text: str, word: Word) -> bool:
    """The colour of a "golden retriever" is no added detail."""
    return word.lower in LOOKS and is_in_name(text, word.start)


def _is_trigger(words: Sequence[Word], at: int, ratings: dict[Word, Rating]) -> bool:
    """A made-up word in "ohwx, a cat" or "an ohwx cat", which makes the scene no more abstract."""
    if at + 1 == len(words) or words[at] not in ratings or not ratings[words[at]].is_blind_guess:
        return False
    if at == 0:
        return words[1].text == ","
    return words[at - 1].lower in DETERMINERS and words[at + 1].part is Part.NOUN


def _thingness(noun: Word, rating: Rating) -> float:
    """Estimates for rarer things ("sill") drift toward the average, so WordNet vouches for them."""
    is_thing = not _THINGS.isdisjoint(wordnet.hypernyms(noun.lemma))
    if is_thing and rating.source != "user" and rating.value >= _PLAUSIBLE_THING:
        return max(rating.value, _ABOUT_THINGS[1])
    return rating.value


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


def _is_colour_or_material(word: Word, following: Word | None) -> bool:
    modifies = following is not None and following.part in (Part.NOUN, Part.ADJECTIVE)
    if word.lower == "orange":  # also a fruit
        return word.part is Part.ADJECTIVE or modifies
    if word.lower in MATERIALS:
        return modifies
    return word.lower == "wooden" or not COLOURS.isdisjoint(word.lower.split("-"))


def _detail(word: Word, following: Word | None, rating: float) -> float:
    if word.lower in TEXTURES or _is_colour_or_material(word, following):
        return 1.0
    return _FAINT_DETAIL if word.part is Part.ADJECTIVE and rating >= _PICTURABLE[1] else 0.0


def _noun_specificity(
    words: Sequence[Word], ratings: dict[Word, float], details: dict[Word, float]
) -> dict[Word, float]:
    """How specific each noun phrase is, 0 to 1, by its last word."""

    # "A room for cooking" names no second thing.
    purposes = {
        word
        for before, word in pairwise(words)
        if before.lower == "for" and word.lower.endswith("ing")
    }

    def in_compound(word: Word) -> bool:
        if word.part is Part.ADJECTIVE:
            return word.lower in ("living", "dining")  # their rooms are no general "room"
        return word.part is Part.NOUN and details[word] < 1 and word not in purposes

    def specificity(word: Word) -> float:
        if is_general(word.lower, word.lemma):
            return 0.0
        return _ramp(ratings[word], *_PICTURABLE)

    heads = {}
    for is_compound, run in groupby(words, in_compound):
        nouns = [
            word for word in run if word.lower in GENERAL_NOUNS or word.lemma not in FRAMING_NOUNS
        ]
        if is_compound and nouns:
            named = len(nouns) > 1 and nouns[-1].lemma == "room"
            heads[nouns[-1]] = 1.0 if named else max(map(specificity, nouns))
    return heads
