"""Which token may come next. These filters are what keeps a caption inside its limits."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from tellwise.language.grammar import dangles, has_preamble
from tellwise.language.word_classes import OPEN_ENDED

FULL_STOPS = {".": ".", '".': '".', '."': '".'}
"""The tokens that end a sentence, and how each is written: the full stop always comes last."""

# Letters, digits and mild punctuation: no line breaks, markup, special tokens or broken bytes.
_PIECE = re.compile(r" ?(?:[^\W_]|['\",;&%$/:-])+")
_WORD = re.compile(r"[^\W_]+")
_LONGEST_WORD = 24
# Inside quotation marks the model must be this sure of every token, or it is inventing text.
_SURE_OF_QUOTE = math.log(0.5)
# Where no new word fits, a model would rather glue on a fragment than end badly.
_SURE_OF_FRAGMENT = math.log(0.02)


@dataclass(frozen=True)
class Rules:
    """Limits on the model's own sentence, without the user's prefix and suffix."""

    fewest_words: int
    most_words: int
    most_characters: float = math.inf
    banned: re.Pattern[str] | None = None
    opening: str = ""
    """Forced, and exempt from these rules."""
    least_stop_chance: float = 0.0
    """A full stop less likely than this marks a sentence that was cut, not finished."""
    must_end: bool = False
    """Accept any ending at the word limit, so that there is always a result."""

    def allows_stop(self, text: str, piece: str, log_chance: float) -> bool:
        words = len(text.split())
        if self.must_end and words >= self.most_words:
            return True
        return (
            words >= self.fewest_words
            and text != self.opening
            and (text[-1].isalnum() or text[-1] in '"%')
            and len(text + piece) <= self.most_characters
            and math.exp(log_chance) >= self.least_stop_chance
            and not dangles(text + piece)
        )

    def allows(self, text: str, piece: str, log_chance: float) -> bool:
        if not _PIECE.fullmatch(piece):
            return False
        longer = (text + piece).lstrip()
        words = longer.split()
        if len(words) > self.most_words or len(longer) >= self.most_characters:
            return False
        if len(words[-1]) > _LONGEST_WORD:
            return False
        if text == self.opening:
            if not (piece[0] == " " and piece[1].isalpha() and piece[1].isupper() != bool(text)):
                return False
        elif piece[0] != " " and log_chance < _SURE_OF_FRAGMENT:
            return False
        if self.banned and self.banned.search(longer, len(self.opening)):
            return False
        if text.count('"') % 2:
            return piece.startswith('"') or log_chance >= _SURE_OF_QUOTE
        if len(words) == self.most_words and words[-1] in OPEN_ENDED:
            return self.must_end
        return not has_preamble(longer) and not _repeats(_WORD.findall(longer.lower()))


def _repeats(words: list[str]) -> bool:
    """Whether the last word doubles the one before, or ends a pair that was said already."""
    pairs = list(pairwise(words))
    if not pairs:
        return False
    before, last = pairs[-1]
    return before == last or (last not in OPEN_ENDED and pairs[-1] in pairs[:-1])
