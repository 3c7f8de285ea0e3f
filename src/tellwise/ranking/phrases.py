"""How people word captions: counts of the runs of one to four words in COCO's references."""

import lzma
import math
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tellwise.metrics.tokens import simple_tokens

TABLE = Path(__file__).parent / "data" / "phrases.tsv.xz"  # a phrase, then its Usage, by tabs
ANY_PHRASE = ""  # the row of totals
ORDERS = (1, 2, 3, 4)
_DOUBT = 3  # imagined uses with no echo, so that a rare phrase is not trusted


class Usage(NamedTuple):
    photos: int
    captions: int
    echoes: int
    """Ordered pairs of one photo's captions that both have the phrase."""


@cache
def _table() -> dict[str, str]:
    # Rows are parsed when looked up: a run needs a few thousand of them.
    lines = lzma.decompress(TABLE.read_bytes()).decode().splitlines()
    return dict(line.split("\t", 1) for line in lines)


def usage(phrase: str) -> Usage:
    return Usage(*map(int, _table().get(phrase, "0\t0\t0").split("\t")))


def rarity(phrase: str) -> float:
    """Inverse document frequency, a photo being a document as in CIDEr."""
    return math.log(usage(ANY_PHRASE).photos / max(usage(phrase).photos, 1))


def echo(phrase: str) -> float:
    """The chance that, where one person has used this phrase of a photo, another does too."""
    own, every = usage(phrase), usage(ANY_PHRASE)
    return own.echoes / (own.captions + _DOUBT) / (every.echoes / every.captions)


def idiom(words: list[str]) -> float:
    """How much of a sentence people would be likely to word the same way; rare words count more."""
    total = 0.0
    for order in ORDERS:
        weights = {phrase: rarity(phrase) for phrase in runs(words, order)}
        echoed = sum(weight**2 * echo(phrase) for phrase, weight in weights.items())
        total += echoed / (math.hypot(*weights.values()) or 1)
    return total / len(ORDERS)


def words_of(text: str) -> list[str]:
    return simple_tokens([text])[0].split()


def runs(words: list[str], order: int) -> Counter[str]:
    return Counter(" ".join(words[at : at + order]) for at in range(len(words) - order + 1))


def phrases_of(words: list[str]) -> set[str]:
    return set[str]().union(*(runs(words, order) for order in ORDERS))
