"""The little that Tellwise knows of languages other than English."""

import re

from tellwise.errors import RequestError
from tellwise.language.lexicon import is_listed
from tellwise.language.tagging import tag
from tellwise.language.word_classes import LINKS

FULL_STOPS = ".\u3002\u0964\u06d4\u0589\u1362\u104b\u17d4"
"""Latin, Chinese and Japanese, Indic, Urdu, Armenian, Ethiopic, Burmese and Khmer."""

_FULL_STOP_OF = {
    code: stop
    for stop, codes in zip(
        FULL_STOPS[1:],
        ("zh cmn ja yue", "hi bn ne pa", "ur", "hy", "am ti", "my", "km"),
        strict=True,
    )
    for code in codes.split()
}
_WITHOUT_SPACES = frozenset("zh cmn ja yue th lo km my bo".split())
_ENGLISH_SHARE = 0.85


def name_of(code: str) -> str:
    """In English, for a prompt: "Portuguese (pt-BR)"."""
    from iso639 import Lang, is_language

    language = _language(code)
    if not is_language(language):
        raise RequestError(f"unknown language {code!r}; use a code such as de, es or pt-BR")
    name = Lang(language).name.partition(" (")[0]
    return name if code == language else f"{name} ({code})"


def full_stop_of(code: str) -> str:
    return _FULL_STOP_OF.get(_language(code), ".")


def has_spaces(code: str) -> bool:
    """Whether its words stand between spaces, and so can be counted and matched."""
    return _language(code) not in _WITHOUT_SPACES


def is_english(text: str) -> bool:
    """Whether nearly all of its words outside quotation marks are English ones."""
    words = [word for word in tag(re.sub('"[^"]*"', "", text)) if word.text.isalpha()]
    known = sum(word.lower in LINKS or is_listed(word.lemma) for word in words)
    return any(word.lower in LINKS for word in words) and known >= _ENGLISH_SHARE * len(words)


def _language(code: str) -> str:
    return code.partition("-")[0]
