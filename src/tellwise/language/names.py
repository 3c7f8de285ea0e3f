"""Names of several words, in which a word loses its own sense: no queen is in a queen size bed."""

import re
from collections import defaultdict
from functools import cache

from tellwise.language import wordnet
from tellwise.language.word_classes import LOOKS, NEUTRAL_FORMS

FRAMING_WORDS = frozenset({"close", "closeup", "image", "photo", "picture"})

_BEYOND_WORDNET = (
    *(f"{size} {noun}" for size in ("queen", "king") for noun in ("size", "sized", "bed")),
    *(f"{colour} {dog}" for colour in ("black", "yellow") for dog in ("lab", "labrador")),
    *("photo album", "photo booth", "photo frame", "burger king", "dairy queen", "lady bug"),
)
# WordNet's "black cat" is a marten. In a caption, a colour before these is only a colour.
_ANY_COLOUR = frozenset("bird cake cat dog duck elephant fish goat horse sauce sheep".split())
_PERSONS = frozenset({"person", "causal agent", "group"})


def is_in_name(text: str, start: int) -> bool:
    """Whether the word that begins here is part of such a name."""
    text = _plain(text)
    return any(
        text.startswith(name, start - place)
        and re.match(r"(?:e?s)?(?![^\W_])", text[start - place + len(name) :])
        for name, place in _names_with(text, start)
    )


def may_become_name(text: str, start: int) -> bool:
    """Whether the text ends in the first part of a name that holds the word which begins here."""
    text = _plain(text)
    return any(name.startswith(text[start - place :]) for name, place in _names_with(text, start))


def names_no_person(word: str) -> bool:
    """Whether WordNet knows the word as something else: a stamen, a talisman, a tallboy."""
    forms = {word, word.removesuffix("s"), re.sub("men$", "man", word)}
    known = list(filter(wordnet.is_noun, forms))
    return bool(known) and all(_PERSONS.isdisjoint(wordnet.hypernyms(form)) for form in known)


def _plain(text: str) -> str:
    return text.lower().replace("-", " ")


def _names_with(text: str, start: int) -> list[tuple[str, int]]:
    word = re.match(r"[^\W_]*", text[start:])
    return [it for it in _by_word().get(word[0] if word else "", ()) if it[1] <= start]


@cache
def _by_word() -> dict[str, list[tuple[str, int]]]:
    """For each word that may be banned or counted, its names and where it stands in each."""
    found = defaultdict(list)
    watched = LOOKS | FRAMING_WORDS | {*NEUTRAL_FORMS, "cowboy", "cowgirl"}
    listed = (it for it in wordnet.compounds() if not watched.isdisjoint(it.split()))
    for name in map(_plain, (*filter(_is_name, listed), *_BEYOND_WORDNET)):
        for word in re.finditer(r"\S+", name):
            if word[0] in watched:
                found[word[0]].append((name, word.start()))
    return dict(found)


def _is_name(compound: str) -> bool:
    words, kinds = compound.split(), set(wordnet.hypernyms(compound))
    if LOOKS.isdisjoint(words):
        return bool(kinds & {"artifact", "animal", "plant", "food"})
    return bool(kinds & {"animal", "food"}) and words[0] in LOOKS and words[-1] not in _ANY_COLOUR
