"""From a picture's brief and its alt texts to training rows."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import Any

from tellwise.language.grammar import with_articles_agreed
from tellwise.language.lexicon import Lexicon, is_listed
from tellwise.language.quoting import QUOTATION, Sources, unquoted
from tellwise.language.score import score_text
from tellwise.language.word_classes import COLOURS, DETERMINERS, LINKS
from tellwise.models.brief import Brief
from tellwise.request import BANDS, FEWEST_WORDS, MOST_WORDS

Row = dict[str, Any]

_USUAL_CHARACTERS = 125
_LEXICON = Lexicon()
# These say what a thing is, which the picture shows. The rest could as well be other words.
_NEVER_SWAPPED = (
    set(
        """screenshot diagram chart bar line area scatter plot map book cover poster receipt page
        logo meme dialog button buttons menu tab tabs window windows settings setting list form
        field fields option options terminal app text card box folder folders title photo step
        steps such including total items number share by country countries per words word
        stacked horizontal grouped histogram table columns labels labeled titled against""".split()
    )
    | COLOURS
    | DETERMINERS
    | LINKS
)


def lengths(marked: str) -> tuple[str, list[str]]:
    """The text to write when no length is asked, and every length at which it may end.

    "^" marks where a label may end, and "~" where it ends unless more words are asked for.
    """
    pieces = re.split(r"[\^~]", marked)
    ends = ["".join(pieces[: count + 1]) + "." for count in range(len(pieces))]
    usual = ends[: marked.split("~")[0].count("^") + 1]
    return [it for it in usual if len(it) <= _USUAL_CHARACTERS or it is ends[0]][-1], ends


def has_sources(text: str, brief: Brief) -> bool:
    """Whether the prompt holds all its quotations, numbers and names."""
    sources = Sources(brief.text, brief.page)
    names = re.findall(r"(?<=\s)[A-Z][\w']+", unquoted(text))
    names = [it.removesuffix("'s") for it in names if it not in ("Cyrillic", "Chinese", "Venn")]
    return not any(sources.unprinted(text)) and all(map(sources.has_word, names))


def labelled(
    image: str, brief: Brief, marked: Sequence[str], chance: random.Random
) -> Iterator[Row]:
    """The first label's usual length with no controls, and some lengths of each with them."""
    usual, own = lengths(marked[0])
    sourced = [it for it in own if has_sources(it, brief)]
    if fitting := [it for it in sourced if len(it) <= len(usual)]:
        yield _row(image, brief, fitting[-1], None, None) | {"weight": 2.0}
    others = [it for each in marked[1:] for it in lengths(each)[1] if has_sources(it, brief)]
    for text in chance.sample(sourced + others, min(len(sourced + others), 2)):
        yield controlled(image, brief, text, chance, is_levelled=chance.random() < 0.25)


def controlled(
    image: str, brief: Brief, text: str, chance: random.Random, *, is_levelled: bool
) -> Row:
    score = score_text(text, _LEXICON)
    count = score.words
    ranges = [
        (count, count),
        (max(count - chance.randint(0, 4), 3), count + chance.randint(0, 4)),
        *(
            band
            for band in (*BANDS, (FEWEST_WORDS, 6), (20, MOST_WORDS))
            if band[0] <= count <= band[1]
        ),
    ]
    words = None if is_levelled and chance.random() < 0.5 else chance.choice(ranges)
    return _row(image, brief, text, words, score.level if is_levelled else None)


def uncontrolled(image: str, brief: Brief, text: str) -> Row:
    return _row(image, brief, text, None, None)


def swapped(
    brief: Brief, marked: Sequence[str], pool: Sequence[str], chance: random.Random
) -> tuple[Brief, list[str]]:
    """With other words in the prompt and the answer alike, so that they can only be copied.

    In a photo or an artwork only names and quotations change: its nouns are there to be seen.
    """
    said = " ".join(marked)
    given = set(re.findall(r"[^\W\d_]+", " ".join([*brief.text, brief.page]).lower()))
    words = re.findall(r"[^\W\d_]{4,}", said)
    if brief.genre in ("photo", "artwork"):
        quoted = " ".join(QUOTATION.findall(said))
        words = [it for it in words if it in quoted or (it.istitle() and not is_listed(it.lower()))]
    shared = sorted({it.lower() for it in words} & given - _NEVER_SWAPPED)
    share = chance.choice((0.3, 0.6, 0.9))
    swaps = {it: chance.choice(pool) for it in shared if chance.random() < share}

    def word(match: re.Match[str]) -> str:
        old = match[0]
        if new := swaps.get(old.lower()):
            return new.capitalize() if old[0].isupper() else new
        singular = swaps.get(old.lower().removesuffix("s"))
        return f"{singular}s" if singular and old.islower() else old

    def changed(text: str) -> str:
        return re.sub(r"[^\W\d_]+", word, text)

    text, large, sideways = (
        tuple(map(changed, it)) for it in (brief.text, brief.large, brief.sideways)
    )
    answers = [with_articles_agreed(changed(it)) for it in marked]
    return Brief(brief.genre, text, large, changed(brief.page), sideways), answers


def as_printed(marked: str, brief: Brief) -> str:
    """With each quotation in the case that the prompt has."""

    def recased(match: re.Match[str]) -> str:
        found = re.search(re.escape(match[1]), " ".join(brief.text), re.IGNORECASE)
        return f'"{found[0]}"' if found else match[0]

    return QUOTATION.sub(recased, marked)


def _row(
    image: str, brief: Brief, text: str, words: tuple[int, int] | None, level: int | None
) -> Row:
    return {"image": image, "prompt": brief.prompt, "text": text, "words": words, "level": level}
