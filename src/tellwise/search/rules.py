"""Which token may come next. These filters are what keeps a caption inside its limits."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from tellwise.language.grammar import dangles, has_preamble, takes_inner_dot, uncapitalised
from tellwise.language.word_classes import COLOURS, DETERMINERS, LINKS, OPEN_ENDED
from tellwise.search.bans import Ban

FULL_STOPS = {".": ".", '".': '".', '."': '".'}
"""The tokens that end a sentence, and how each is written: the full stop always comes last."""

# Letters, digits and mild punctuation: no line breaks, markup, special tokens or broken bytes.
_PIECE = re.compile(r"(?! ') ?(?:[^\W_]|['\",;&%$/:-])+")
_WORD = re.compile(r"[^\W_]+")
_MAY_RECUR = COLOURS | {"it", "them", "him", "her", "side", "top", "front"}
_LONGEST_WORD = 24
# Inside quotation marks the model must be this sure of every token, or it is inventing text.
_SURE_OF_QUOTE = 0.5
_SURE_OF_NAME = 0.3
_ANNOUNCES_TEXT = re.compile(r"\b(says?|saying|that reads?|titled|labell?ed)$")
# Where no new word fits, a model would rather glue on a fragment than end badly.
_SURE_OF_FRAGMENT = 0.02


@dataclass(frozen=True)
class Rules:
    """Limits on the model's own sentence, without the user's prefix and suffix."""

    fewest_words: int
    most_words: int
    most_characters: float = math.inf
    banned: Ban = Ban()  # noqa: RUF009  (it is frozen)
    opening: str = ""
    """Forced, and exempt from these rules."""
    least_stop_chance: float = 0.0
    """A full stop less likely than this marks a sentence that was cut, not finished."""
    must_end: bool = False
    """At the word limit or a dead end, end at the last whole phrase, so that there is a result."""

    def allows_stop(self, text: str, piece: str, logprob: float) -> bool:
        words = len(text.split())
        own = text.removeprefix(self.opening)
        return (
            words >= self.fewest_words
            and (own[-1:].isalnum() or own.endswith(('"', "%")))
            and len(text + piece) <= self.most_characters
            and math.exp(logprob) >= self.least_stop_chance
            and not self.is_on_trial(text)
            and not _repeats([*_WORD.findall(own.lower()), "and"])
            and not dangles(own + piece)
        )

    def allows(self, text: str, piece: str, logprob: float) -> bool:
        longer = (text + piece).lstrip()
        words = longer.split()
        if not _PIECE.fullmatch(piece) or len(words[-1]) > _LONGEST_WORD:
            return False
        if len(words) > self.most_words or len(longer) >= self.most_characters:
            return False
        own, own_longer = text.removeprefix(self.opening), longer.removeprefix(self.opening)
        if self.banned.is_broken(own_longer):
            return False
        if own.endswith("."):
            return follows_inner_dot(own, piece)
        if not own:
            # A new word: capitalised if it is the very first, and otherwise not.
            return piece[0] == " " and piece[1].isalpha() and piece[1].isupper() != bool(text)
        if math.exp(logprob) < _least_chance(own, piece):
            return False
        if own.count('"') % 2:
            return True
        if len(words) == self.most_words and words[-1] in OPEN_ENDED:
            return False
        return not has_preamble(own_longer) and not _repeats(_WORD.findall(own_longer.lower()))

    def is_on_trial(self, text: str) -> bool:
        """Whether it ends in a banned word, which may yet grow into another or into a name."""
        return bool(self.banned.first(text.removeprefix(self.opening)))

    def allows_inner_dot(self, text: str, logprob: float) -> bool:
        """Whether a dot here may belong to its word: "U.S.", "St. Louis", "3.5"."""
        own = text.removeprefix(self.opening)
        fits = len(text) < self.most_characters and math.exp(logprob) >= _SURE_OF_FRAGMENT
        return fits and takes_inner_dot(own)


def follows_inner_dot(text: str, piece: str) -> bool:
    """Whether this goes on with the same sentence, where the dot may also have ended it."""
    if not _PIECE.fullmatch(piece):
        return False
    if text[-2].isdigit():
        return piece[0].isdigit()
    return uncapitalised(piece.strip()) == piece.strip()


def _least_chance(text: str, piece: str) -> float:
    if piece.lstrip().startswith('"'):
        return 0.0
    if text.count('"') % 2 or _ANNOUNCES_TEXT.search(text):
        return _SURE_OF_QUOTE
    if piece[0] != " ":
        return _SURE_OF_FRAGMENT
    return _SURE_OF_NAME if piece[1].isupper() else 0.0


def _repeats(words: list[str]) -> bool:
    """Whether the last word doubles the one before, or ends something that was said already."""
    pairs = list(pairwise(words))
    if not pairs:
        return False
    *earlier, (before, last) = pairs
    if before == last or (before == "and" and words[-3:-2] == [last]):
        return True
    if len(last) > 4 and {last, f"{last}d"} & {it for it in words[:-1] if it.endswith("ed")}:
        return True  # "parked cars are parked", "a fenced yard with a fence"
    if last not in LINKS:
        return before not in DETERMINERS and (before, last) in earlier
    # "A train at a train station" is fine, so "train" repeats only if it ends a phrase twice.
    return before not in LINKS | _MAY_RECUR and any(
        word == before and (following in LINKS or following.endswith("ing"))
        for word, following in earlier
    )
