"""Each word's imageability, 0 to 1: the user's rating, else the Glasgow Norms', else estimated."""

import lzma
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from statistics import fmean

# Each line is a word, a tab, and thousandths.
ESTIMATES = Path(__file__).parent / "data" / "lexicon.tsv.xz"
GLASGOW = ESTIMATES.with_name("glasgow.tsv.xz")
_UNKNOWN = 0.5
_SHORTEST_STEM = 4


@dataclass(frozen=True)
class Rating:
    value: float
    source: str  # "user", "glasgow", "estimate" or "back-off"

    @property
    def is_blind_guess(self) -> bool:
        """Nothing is known of the word, as with a made-up trigger word."""
        return self == Rating(_UNKNOWN, "back-off")


@cache
def _table(path: Path) -> dict[str, float]:
    rows = (line.split("\t") for line in lzma.decompress(path.read_bytes()).decode().splitlines())
    return {word: int(thousandths) / 1000 for word, thousandths in rows}


def is_listed(word: str) -> bool:
    return word in _table(ESTIMATES)


@dataclass(frozen=True)
class Lexicon:
    ratings: Mapping[str, float] = field(default_factory=dict)

    def rate(self, word: str, lemma: str) -> Rating:
        return self._listed(word, lemma) or Rating(self._back_off(lemma), "back-off")

    def _listed(self, *forms: str) -> Rating | None:
        tables = {"user": self.ratings, "glasgow": _table(GLASGOW), "estimate": _table(ESTIMATES)}
        for source, table in tables.items():
            for form in forms:
                if form in table:
                    return Rating(table[form], source)
        return None

    def _back_off(self, word: str) -> float:
        """A compound's parts ("snow-dusted"), else its longest known end or start ("megayacht")."""
        if "-" in word:
            return fmean(self.rate(part, part).value for part in word.split("-"))
        for size in range(len(word) - 1, _SHORTEST_STEM - 1, -1):
            if stem := self._listed(word[-size:], word[:size]):
                return stem.value
        return _UNKNOWN
