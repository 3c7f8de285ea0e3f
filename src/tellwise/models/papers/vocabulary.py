"""Whole words and their numbers. All three models write a word a token, so lengths are exact."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from tellwise.language.grammar import capitalised

END, START, UNKNOWN, MASK, ADJECTIVE = range(5)
SPECIAL = (".", "<start>", "<unknown>", "<mask>", "<adjective>")

_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*|,")
_LEAST_COVERAGE = 0.95


def words_in(text: str, *, commas: bool = False) -> list[str]:
    words = _WORD.findall(text.lower().replace("\u2019", "'").replace(";", ","))
    return words if commas else [word for word in words if word != ","]


def joined(words: Iterable[str]) -> str:
    return " ".join(words).replace(" ,", ",")


def sentence_of(words: Iterable[str]) -> str:
    return f"{capitalised(joined(words))}."


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in reversed(list(enumerate(words)))}

    @classmethod
    def of(cls, texts: Iterable[Iterable[str]], least_count: int) -> "Vocabulary":
        """Rarer words are dropped, unless the data is so small that they are much of it."""
        counts = Counter(word for text in texts for word in text if word not in SPECIAL)
        wanted = _LEAST_COVERAGE * counts.total()
        while sum(n for n in counts.values() if n >= least_count) < wanted:
            least_count -= 1
        return cls([*SPECIAL, *sorted(word for word, n in counts.items() if n >= least_count)])

    def __len__(self) -> int:
        return len(self.words)

    def numbers(self, words: Iterable[str]) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words]
