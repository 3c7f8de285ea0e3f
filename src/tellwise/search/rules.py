"""Which token may come next. These filters are what keeps a caption inside its limits."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tellwise.language.clip_tokens import count_tokens
from tellwise.language.grammar import dangles, has_preamble, takes_inner_dot, uncapitalised
from tellwise.language.quoting import Sources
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
    lead: str = " "
    """What the model writes before a sentence's first word."""
    is_english: bool = True
    filters: Sequence["Filter"] = ()
    """In place of TOKEN_FILTERS."""
    stop_filters: Sequence["Filter"] = ()
    """In place of STOP_FILTERS."""
    most_tokens: int | None = None
    """Of CLIP's."""
    sources: Sources = Sources()  # noqa: RUF009  (it is frozen)
    """What the filters of `copying` let it quote and name."""

    def allows(self, text: str, piece: str, logprob: float) -> bool:
        step = Step(self, text, piece, logprob)
        return all(passes(step) for passes in self.filters or TOKEN_FILTERS)

    def allows_stop(self, text: str, piece: str, logprob: float) -> bool:
        step = Step(self, text, piece, logprob)
        return all(passes(step) for passes in self.stop_filters or STOP_FILTERS)

    def is_on_trial(self, text: str) -> bool:
        """Whether it ends in a banned word, which may yet grow into another or into a name."""
        return bool(self.banned.first(text.removeprefix(self.opening)))

    def allows_inner_dot(self, text: str, logprob: float) -> bool:
        """Whether a dot here may belong to its word: "U.S.", "St. Louis", "3.5"."""
        own = text.removeprefix(self.opening)
        fits = len(text) < self.most_characters and math.exp(logprob) >= _SURE_OF_FRAGMENT
        return fits and (takes_inner_dot(own) or self.sources.goes_on(own))


class Step:
    """A token that may follow a sentence so far."""

    __slots__ = ("logprob", "longer", "own", "own_longer", "piece", "rules", "text")

    def __init__(self, rules: Rules, text: str, piece: str, logprob: float) -> None:
        self.rules, self.text, self.piece, self.logprob = rules, text, piece, logprob
        self.longer = (text + piece).lstrip()
        # Without the forced opening
        self.own = text.removeprefix(rules.opening)
        self.own_longer = self.longer.removeprefix(rules.opening)

    @property
    def is_mid_sentence(self) -> bool:
        return bool(self.own) and not self.own.endswith(".")

    @property
    def is_prose(self) -> bool:
        """In mid-sentence and not in a quotation, where anything may stand."""
        return self.is_mid_sentence and not self.own.count('"') % 2


Filter = Callable[[Step], bool]
"""True if the token may come next."""


def plain_characters(step: Step) -> bool:
    """No markup or special token, and no endless word."""
    return bool(_PIECE.fullmatch(step.piece)) and len(step.longer.split()[-1]) <= _LONGEST_WORD


def within_length(step: Step) -> bool:
    """With room left for the full stop."""
    rules = step.rules
    return len(step.longer.split()) <= rules.most_words and len(step.longer) < rules.most_characters


def within_tokens(step: Step) -> bool:
    """With one left for the full stop."""
    return step.rules.most_tokens is None or count_tokens(step.longer) < step.rules.most_tokens


def no_banned_word(step: Step) -> bool:
    return not step.rules.banned.is_broken(step.own_longer)


def same_sentence(step: Step) -> bool:
    """After the dot of "U.S.", no new sentence begins."""
    return not step.own.endswith(".") or follows_inner_dot(step.own, step.piece)


def opens_with_a_word(step: Step) -> bool:
    """The model's first word is a new one, capitalised unless it follows an opening."""
    if step.own:
        return True
    lead = " " if step.text else step.rules.lead
    letter = step.piece[len(lead) :][:1]
    return step.piece.startswith(lead) and letter.isalpha() and letter.isupper() != bool(step.text)


def sure_enough(step: Step) -> bool:
    """Quoted text, names and fragments of words are invented unless they are likely."""
    return not step.is_mid_sentence or math.exp(step.logprob) >= _least_chance(step.own, step.piece)


def room_to_end(step: Step) -> bool:
    """The last word that fits is not one such as "with", which needs another."""
    words = step.longer.split()
    return not (len(words) == step.rules.most_words and words[-1] in OPEN_ENDED and step.is_prose)


def no_preamble(step: Step) -> bool:
    """Such as "The image shows"."""
    return not (step.is_prose and has_preamble(step.own_longer))


def no_repeat(step: Step) -> bool:
    return not (step.is_prose and _repeats(_WORD.findall(step.own_longer.lower())))


TOKEN_FILTERS: tuple[Filter, ...] = (
    plain_characters,
    within_length,
    within_tokens,
    no_banned_word,
    same_sentence,
    opens_with_a_word,
    sure_enough,
    room_to_end,
    no_preamble,
    no_repeat,
)


def ends_within_length(step: Step) -> bool:
    is_long_enough = len(step.text.split()) >= step.rules.fewest_words
    return is_long_enough and len(step.text + step.piece) <= step.rules.most_characters


def ends_after_a_word(step: Step) -> bool:
    return step.own[-1:].isalnum() or step.own.endswith(('"', "%"))


def ends_willingly(step: Step) -> bool:
    """A full stop that the model finds unlikely cuts a sentence off."""
    return math.exp(step.logprob) >= step.rules.least_stop_chance


def ends_without_banned_word(step: Step) -> bool:
    return not step.rules.is_on_trial(step.text)


def ends_without_repeat(step: Step) -> bool:
    return not _repeats([*_WORD.findall(step.own.lower()), "and"])


def ends_whole(step: Step) -> bool:
    """Not as in "A cat sleeps on a."."""
    return not dangles(step.own + step.piece)


STOP_FILTERS: tuple[Filter, ...] = (
    ends_within_length,
    ends_after_a_word,
    ends_willingly,
    ends_without_banned_word,
    ends_without_repeat,
    ends_whole,
)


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
