"""Checks a finished caption against its request, whatever produced it."""

from dataclasses import dataclass, replace
from functools import lru_cache

from tellwise.errors import RequestError
from tellwise.language import wordnet
from tellwise.language.clip_tokens import count_tokens
from tellwise.language.grammar import dangles, has_doubled_word, has_preamble
from tellwise.language.languages import is_english, name_of
from tellwise.language.lexicon import Lexicon
from tellwise.language.score import score_text
from tellwise.language.word_classes import NEUTRAL_FORMS
from tellwise.request import Request
from tellwise.results import Caption
from tellwise.search.bans import Ban
from tellwise.search.frame import Frame

_EVERYDAY_KINDS = ("animal", "person", "vehicle")
_FEWEST_TOKENS = 2  # a word and a full stop

# What a miss costs, in words off the asked length, when the nearest caption must be chosen.
_COST_OF_CHARACTER = 0.25
_COST_OF_LEVEL = 0.6
_COST_OF_BANNED_WORD = 20.0
_COST_OF_OTHER_LANGUAGE = 100.0
_COST_OF_BROKEN_SENTENCE = 1000.0


@dataclass(frozen=True)
class Checked:
    """A caption, and how far it is from its limits."""

    caption: Caption
    shortfall: float
    """0 if every limit is met; otherwise, the larger the further off."""


def require_room(request: Request) -> None:
    """Refuse a token limit that the user's own words leave nothing of."""
    given = {"prefix": request.prefix, "subject": request.subject, "suffix": request.suffix}
    own = {name: text for name, text in given.items() if text}
    if not request.max_tokens or not own:
        return
    taken = count_tokens(" ".join(own.values()))
    if taken + _FEWEST_TOKENS > request.max_tokens:
        raise RequestError(
            f"the token limit of {request.max_tokens} is too small for the {' and '.join(own)}"
            f" ({taken} {'token' if taken == 1 else 'tokens'}) and a caption"
        )


def check(sentence: str, request: Request, frame: Frame, lexicon: Lexicon) -> Checked:
    return measure(frame.around(sentence), request, lexicon, frame.own_words(sentence))


def measure(text: str, request: Request, lexicon: Lexicon, own_words: str | None = None) -> Checked:
    """`own_words` are those that a model chose, which alone must be neutral and well formed."""
    score = score_text(text, lexicon)
    misses: dict[str, float] = {}
    if request.words:
        low, high = request.words
        asked = f"{low}-{high}" if low < high else low
        misses[f"{score.words} words, not {asked}"] = max(low - score.words, score.words - high)
    if request.max_chars:
        excess = len(text) - request.max_chars
        misses[f"{len(text)} characters, over {request.max_chars}"] = excess * _COST_OF_CHARACTER
    if request.max_tokens:
        tokens = count_tokens(text)
        misses[f"{tokens} tokens, over {request.max_tokens}"] = tokens - request.max_tokens
    if request.level:
        distance = abs(score.level - request.level)
        misses[f"level {score.level}, not {request.level}"] = distance * _COST_OF_LEVEL
    for ban, searched in (
        (Ban(avoided_words(request.avoid)), text),
        (Ban(gendered=request.neutral), own_words or ""),
    ):
        if found := ban.first(searched):
            misses[f'uses "{found}"'] = _COST_OF_BANNED_WORD
    faults = (dangles, has_doubled_word, has_preamble)
    if own_words is not None and not request.is_english and is_english(own_words):
        misses[f"in English, not {name_of(request.language)}"] = _COST_OF_OTHER_LANGUAGE
    if own_words is not None and request.is_english and any(fault(own_words) for fault in faults):
        misses["not a well-formed sentence"] = _COST_OF_BROKEN_SENTENCE
    unmet = {miss: cost for miss, cost in misses.items() if cost > 0}
    caption = Caption(text, score.words, score.imageability, score.level, not unmet, tuple(unmet))
    return Checked(caption, sum(unmet.values()))


def with_miss(checked: Checked, miss: str, cost: float) -> Checked:
    caption = replace(checked.caption, met=False, unmet=(*checked.caption.unmet, miss))
    return Checked(caption, checked.shortfall + cost)


@lru_cache(maxsize=64)
def avoided_words(avoid: tuple[str, ...]) -> frozenset[str]:
    """The avoided words and phrases, each in the singular and the plural."""
    return frozenset(form for phrase in avoid for form in number_forms(phrase))


def substitutes(request: Request) -> dict[str, str]:
    """The vaguer word that takes each banned word's place.

    Left alone, a model that may not say "woman" or "cat" says its second guess: "man", "tiger".
    """
    if not request.is_english:
        return {}
    found = dict(NEUTRAL_FORMS) if request.neutral else {}
    for word in avoided_words(request.avoid):
        kinds = (kind for kind in wordnet.hypernyms(word) if kind in _EVERYDAY_KINDS)
        found[word] = NEUTRAL_FORMS.get(word) or next(kinds, None)
    return {word: substitute for word, substitute in found.items() if substitute}


def number_forms(phrase: str) -> set[str]:
    from lemminflect import getAllInflections, getAllLemmas

    start, space, last = phrase.rpartition(" ")
    lemmas = {last, *getAllLemmas(last, "NOUN").get("NOUN", ())}
    inflected = (getAllInflections(lemma, "NOUN").get("NNS", (f"{lemma}s",)) for lemma in lemmas)
    forms = lemmas.union(*inflected) - {"as", "is", "his"} | {last}
    if forms & {"person", "people"}:
        forms |= {"person", "people"}
    return {start + space + form for form in forms}
