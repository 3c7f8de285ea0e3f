"""The paper's preparation of text: attributes, tags for adjectives, and the fusion's sources."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from tellwise.arrays import Floats
from tellwise.datasets import LabelledRegion
from tellwise.language.noun_phrases import NounPhrase, noun_phrases
from tellwise.language.tagging import Part, Word
from tellwise.language.word_classes import DETERMINERS, LINKS
from tellwise.models.papers.vocabulary import ADJECTIVE, END, SPECIAL, words_in

_PLACES = frozenset("left right middle front back top bottom other closest far second".split())


def attribute_texts(text: str) -> list[str]:
    """Each thing that has adjectives, with them: "black and white dog"."""
    described = (it for it in noun_phrases(text) if _adjectives(it))
    return [text[_adjectives(it)[0].start : it.head.end].lower() for it in described]


def attribute_regions(regions: Iterable[LabelledRegion]) -> tuple[LabelledRegion, ...]:
    """Attributes for data that has only phrases."""
    found = (
        replace(it, phrases=tuple(text for own in it.phrases for text in attribute_texts(own)))
        for it in regions
    )
    return tuple(region for region in found if region.phrases)


@lru_cache(maxsize=50_000)
def tagged(text: str) -> tuple[str, ...]:
    """The words, with one tag in place of each noun's adjectives."""
    words, done = [], 0
    for phrase in noun_phrases(text):
        if adjectives := _adjectives(phrase):
            words += [*words_in(text[done : adjectives[0].start], commas=True), SPECIAL[ADJECTIVE]]
            done = phrase.nouns[0].start
    words += words_in(text[done:], commas=True)
    # Which article it is depends on the adjective that will be put back.
    for at, word in enumerate(words[1:]):
        if word == SPECIAL[ADJECTIVE] and words[at] == "an":
            words[at] = "a"
    return tuple(words)


def restorable(texts: Iterable[str]) -> list[tuple[str, str]]:
    """What a tag may stand for in a sentence fused from these: an adjective, and its noun."""
    pairs = []
    for text in texts:
        for phrase in noun_phrases(text):
            if adjectives := _adjectives(phrase):
                said = words_in(text[adjectives[0].start : phrase.nouns[0].start])
                single = ["-".join(said)] if "and" in said else said
                pairs += [(word, phrase.nouns[0].lower) for word in single]
    return list(dict.fromkeys(pairs))


def source_of(phrases: Iterable[str], attributes: Iterable[str]) -> list[str]:
    """One line: the regions' phrases and then the attributes, each ending in a full stop."""
    texts = [*dict.fromkeys(phrases), *dict.fromkeys(attributes)]
    return [word for text in texts if text for word in (*tagged(text), SPECIAL[END])] or ["."]


def clauses_of(description: str) -> list[str]:
    """IAPR TC-12 describes a photo region by region, between semicolons."""
    return [clause for part in description.split(";") if (clause := part.strip(" ."))]


def most_alike(
    captions: Sequence[str], phrases: Sequence[str], vectors: Mapping[str, Floats], count: int
) -> list[str]:
    """The captions nearest to the phrases, by the cosine of their content words' summed vectors."""

    def direction(text: str) -> Floats:
        content = (it for it in words_in(text) if it not in LINKS and it not in DETERMINERS)
        total = sum((vectors[it] for it in content if it in vectors), np.zeros(1, np.float32))
        return np.asarray(total / max(float(np.linalg.norm(total)), 1e-9), np.float32)

    wanted = direction(" ".join(phrases))
    return sorted(captions, key=lambda text: -float((direction(text) * wanted).sum()))[:count]


def _adjectives(phrase: NounPhrase) -> list[Word]:
    before = phrase.words[: -len(phrase.nouns)]
    return [it for it in before if it.part is not Part.FUNCTION and it.lower not in _PLACES]
