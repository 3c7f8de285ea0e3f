"""What a user asks of a caption, checked once and then passed everywhere."""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypedDict, Unpack

from tellwise.errors import RequestError

FEWEST_WORDS, MOST_WORDS = 4, 30
DENSE_WORDS, USUAL_DENSE_WORDS = (20, 60), (25, 45)
MOST_CANDIDATES = 50
BANDS = ((7, 9), (10, 14), (15, 19), (20, 24))
LEVELS = (1, 2, 3, 4, 5)

_LEVEL_NAMES = {"low": 1, "mid": 3, "high": 5, **{str(level): level for level in LEVELS}}
_LONGEST_TEXT = 500


class Effort(StrEnum):
    """How hard a caption's claims are checked."""

    QUICK = "quick"
    NORMAL = "normal"
    CAREFUL = "careful"


class Style(TypedDict, total=False):
    """How a sentence should read. None means not asked, or left to the preset."""

    words: int | tuple[int, int] | str | None
    max_chars: int | None
    imageability: int | str | None
    preset: str | None
    neutral: bool | None
    subject: str | None
    avoid: Iterable[str] | str | None
    prefix: str | None
    suffix: str | None
    effort: str | None


class Choices(Style, total=False):
    """With these, all the keywords of `Captioner.caption`."""

    candidates: int | None
    rank: Any
    """A ranker's name, or a Taste."""
    focus: Any
    """A box or several."""
    ignore: Any


PRESETS: dict[str, Style] = {
    "alt-text": {"max_chars": 125, "neutral": True},
    "news": {"words": (7, 9), "imageability": 2},
    "training-set": {"words": (20, 30), "imageability": 5},
}


@dataclass(frozen=True)
class Request:
    words: tuple[int, int] | None = None
    max_chars: int | None = None
    level: int | None = None
    neutral: bool = False
    subject: str = ""
    avoid: tuple[str, ...] = ()
    prefix: str = ""
    suffix: str = ""
    effort: Effort = Effort.NORMAL

    @classmethod
    def of(
        cls, lengths: tuple[int, int] = (FEWEST_WORDS, MOST_WORDS), /, **style: Unpack[Style]
    ) -> "Request":
        if unknown := style.keys() - Style.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        given = {name: value for name, value in style.items() if value is not None}
        asked: dict[str, Any] = {**_preset(style.get("preset")), **given}
        return cls(
            words=_words(asked["words"], *lengths) if "words" in asked else None,
            max_chars=_max_chars(asked["max_chars"]) if "max_chars" in asked else None,
            level=_level(asked["imageability"]) if "imageability" in asked else None,
            neutral=bool(asked.get("neutral")),
            subject=_text("subject", asked.get("subject", "")).rstrip(" ,"),
            avoid=_avoid(asked.get("avoid", ())),
            prefix=_text("prefix", asked.get("prefix", "")),
            suffix=_text("suffix", asked.get("suffix", "")),
            effort=_effort(asked.get("effort", Effort.NORMAL)),
        )


def candidate_count(count: object) -> int:
    if isinstance(count, bool) or not isinstance(count, int) or not 1 <= count <= MOST_CANDIDATES:
        raise RequestError(f"candidates must be from 1 to {MOST_CANDIDATES}, not {count!r}")
    return count


def _preset(name: str | None) -> Style:
    if name is None:
        return {}
    if (preset := PRESETS.get(str(name).strip().lower())) is None:
        raise RequestError(f"unknown preset {name!r}; use {', '.join(PRESETS)}")
    return preset


def _words(words: Any, fewest: int, most: int) -> tuple[int, int]:
    try:
        if isinstance(words, str):
            limits = [int(part) for part in re.split("[-\u2013]", words)]
        else:
            limits = list(map(operator.index, words if isinstance(words, Iterable) else [words]))
        low, high = limits * 2 if len(limits) == 1 else limits
    except (TypeError, ValueError):
        raise RequestError(f"words must be a count or a range like 10-14, not {words!r}") from None
    if low > high:
        raise RequestError(f"the word range {low}-{high} is backwards")
    if low < fewest or high > most:
        raise RequestError(f"words must be from {fewest} to {most}, not {words!r}")
    return low, high


def _max_chars(limit: object) -> int:
    if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
        raise RequestError(f"the character limit must be a whole number above 0, not {limit!r}")
    return limit


def _level(level: object) -> int:
    if (number := _LEVEL_NAMES.get(str(level).strip().lower())) is None:
        raise RequestError(f"imageability must be 1 to 5, low, mid or high, not {level!r}")
    return number


def _effort(effort: object) -> Effort:
    try:
        return Effort(str(effort).strip().lower())
    except ValueError:
        raise RequestError(f"effort must be quick, normal or careful, not {effort!r}") from None


def _text(name: str, text: object) -> str:
    if not isinstance(text, str) or len(text) > _LONGEST_TEXT:
        raise RequestError(f"{name} must be a text of at most {_LONGEST_TEXT} characters")
    if re.search("[\ud800-\udfff]", text):
        raise RequestError(f"{name} holds bytes that are not valid text")
    return " ".join(text.split())


def _avoid(avoid: object) -> tuple[str, ...]:
    entries = avoid if isinstance(avoid, Iterable) and not isinstance(avoid, str) else [avoid]
    words = (word for entry in entries for word in re.split("[,;]", _text("avoid", entry)))
    return tuple(dict.fromkeys(word.strip().lower() for word in words if word.strip()))
