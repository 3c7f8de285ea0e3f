"""Splits a sentence into words with their lemmas and parts of speech."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from tellwise.language import wordnet
from tellwise.language.word_classes import COLOURS, GENERAL_NOUNS

_TOKEN = re.compile(
    r"[a-z]+(?=n['\u2019]t\b)|n['\u2019]t\b"  # did, n't
    r"|[^\W_]+(?:-[^\W_]+)*|['\u2019][a-z]{1,2}\b|[,.;:!?]",
    re.IGNORECASE,
)
# The tagger's cost grows steeply with a word's length, and no English word needs more.
_LONGEST_WORD = 30
_LONGEST_RUN = 60
_WORDS_KEPT = 8192


class Part(StrEnum):
    NOUN = "noun"
    VERB = "verb"
    ADJECTIVE = "adjective"
    ADVERB = "adverb"
    FUNCTION = "function"  # articles, prepositions, auxiliaries, numerals, punctuation


# By the first two letters of the tagger's CLAWS5 tag.
_PARTS = {
    "NN": Part.NOUN,
    "NP": Part.NOUN,
    "VV": Part.VERB,
    "AJ": Part.ADJECTIVE,
    "AV": Part.ADVERB,
}


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    lemma: str
    part: Part
    tag: str

    @property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def count_words(text: str) -> int:
    """A word is what stands between spaces."""
    return len(text.split())


@lru_cache(maxsize=4096)
def tag(text: str) -> tuple[Word, ...]:
    matches = list(_TOKEN.finditer(text))
    # Lower case throughout: the tagger takes the words of Title Case for names.
    tokens = [match[0].lower().replace("\u2019", "'")[-_LONGEST_WORD:] for match in matches]
    tagged = [
        analysis
        for start in range(0, len(tokens), _LONGEST_RUN)
        for analysis in _tagger().tag_sent(tokens[start : start + _LONGEST_RUN], 1, False)
    ]
    return tuple(
        Word(match[0], match.start(), _lemma(token, lemma), _part(token, claws), claws)
        for match, (token, lemma, claws) in zip(matches, tagged, strict=True)
    )


def _lemma(token: str, guess: str) -> str:
    # The tagger cuts too much from plurals that it has not met: "giraffes" becomes "giraff".
    if token.endswith("s") and not wordnet.is_noun(guess) and wordnet.is_noun(token[:-1]):
        return token[:-1]
    return token if token.endswith("er") and wordnet.is_noun(token) else guess.lower()


def _part(token: str, claws: str) -> Part:
    if not any(character.isalpha() for character in token) or "'" in token or claws == "AVQ":
        return Part.FUNCTION
    part = _PARTS.get(claws[:2], Part.FUNCTION)
    if token in GENERAL_NOUNS and part is not Part.VERB and claws[:2] != "VB":
        return Part.NOUN  # "someone", "outdoors"
    if claws == "AJC" and wordnet.is_noun(token) and token not in ("lower", "upper", "better"):
        return Part.NOUN  # a burger is no comparative
    if token == "remote":
        return Part.NOUN  # in a caption it is nearly always the thing
    if token in COLOURS and token != "orange":
        return Part.ADJECTIVE
    return part


@cache
def _tagger() -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    # A full path: given a bare name, HanTa would unpickle any such file in the working folder.
    tagger = HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))
    # Half of its time goes on analysing single words, and captions use the same ones over and over.
    for method in ("_analyze", "_tag_word"):
        setattr(tagger, method, lru_cache(_WORDS_KEPT)(getattr(tagger, method)))
    return tagger
