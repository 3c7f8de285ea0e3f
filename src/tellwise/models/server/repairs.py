"""Small changes that bring a server's sentence within the limits, when asking again has not."""

import re

from tellwise.language.grammar import capitalised, dangles, uncapitalised, with_articles_agreed
from tellwise.language.noun_phrases import noun_phrases
from tellwise.language.word_classes import LINKS, NEUTRAL_FORMS

_FEWEST_WORDS = 3
# What stands before one of these is seldom whole without it: "a bunch of", "next to".
_BINDING = frozenset("of to a an the his her its their is are was were be as than".split())
_NEEDS_MORE = re.compile(r"\b(?:\w+ed|next|close|made|full|between .*|both .*)$")
_LAST_ITEM = re.compile(r", (an? [^,;]+)$")


def shortened(sentence: str) -> list[str]:
    """Its beginnings that end before a comma or a new phrase, the longest first."""
    words, found = sentence.split(), []
    for end in range(len(words) - 1, _FEWEST_WORDS - 1, -1):
        is_break = words[end - 1][-1] in ",;" or words[end] in LINKS - _BINDING
        text = " ".join(words[:end]).rstrip(",;")
        if is_break and not _NEEDS_MORE.search(text) and not dangles(text):
            found.append(_LAST_ITEM.sub(r" and \1", text) if words[end - 1][-1] == "," else text)
    return found


def neutral(sentence: str) -> str:
    """With "person" for "man", and so on, as far as there are such words."""

    def form(found: re.Match[str]) -> str:
        word = found[0].lower()
        following = sentence[found.end() :].split()[:1]
        if word == "her" and (not following or following[0] in LINKS | {","}):
            word = "him"
        return NEUTRAL_FORMS.get(word) or found[0]

    text = re.sub(r"\w+", form, sentence)
    text = re.sub(r"\b([Aa]) person and (?:a )?person\b", _two_people, text)
    return capitalised(with_articles_agreed(text))


def opened_with(opening: str, sentence: str) -> str | None:
    """The sentence, if it begins so or with another phrase for the same thing."""
    if re.match(rf"{re.escape(opening)}(?![\w-])", sentence, re.IGNORECASE):
        return opening + sentence[len(opening) :]
    if opening.split()[-1].lower() in LINKS:  # "Photo of"
        text = uncapitalised(sentence)
        has_article = opening.split()[-1].lower() in ("a", "an", "the")
        return f"{opening} {re.sub('^(an?|the) ', '', text) if has_article else text}"
    wanted, said = noun_phrases(opening), noun_phrases(sentence)
    if wanted and said and not said[0].span[0] and said[0].head.lower == wanted[-1].head.lower:
        return opening + sentence[said[0].span[1] :]
    return None


def _two_people(found: re.Match[str]) -> str:
    return "Two people" if found[1] == "A" else "two people"
