"""What a user asks of a caption, checked once and then passed everywhere.

`Style` is the one declaration of the style options. Python's keywords, the command line's flags
and the HTTP bodies all follow from it. To add an option, give it an entry there, and a field on
`Request` for its checked value.
"""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from functools import partial
from typing import Annotated, Any, TypedDict, Unpack, get_args, get_type_hints

from tellwise.errors import RequestError

FEWEST_WORDS, MOST_WORDS = 4, 30
LONGEST_PARAGRAPH = 150
"""In words. A request for more than one sentence may have gets a paragraph."""
USUAL_TAGS, MOST_TAGS = 20, 100
DENSE_WORDS, USUAL_DENSE_WORDS = (20, 60), (25, 45)
MOST_CANDIDATES = 50
BANDS = ((7, 9), (10, 14), (15, 19), (20, 24))
LEVELS = (1, 2, 3, 4, 5)
LONGEST_PASSAGE = 2000
"""In characters, of a context or an instruction."""
NOT_FOR_TAGS = ("words", "imageability", "context", "instruction", "language")

PRESETS: dict[str, "Style"] = {
    "alt-text": {"max_chars": 125, "neutral": True},
    "news": {"words": (7, 9), "imageability": 2},
    # A preset that names itself also changes what is said, and stays on the `Request`.
    "training-set": {"words": (20, 30), "imageability": 5, "preset": "training-set"},
    "lora": {"max_tokens": 75, "preset": "lora"},
}

_LEVEL_NAMES = {"low": 1, "mid": 3, "high": 5, **{str(level): level for level in LEVELS}}
_LONGEST_TEXT = 500


class Effort(StrEnum):
    """How hard a caption's claims are checked."""

    QUICK = "quick"
    NORMAL = "normal"
    CAREFUL = "careful"


def _preset(name: object) -> "Style":
    if (preset := PRESETS.get(str(name).strip().lower())) is None:
        raise RequestError(f"unknown preset {name!r}; use {', '.join(PRESETS)}")
    return preset


def _preset_name(name: object) -> str:
    return _preset(name).get("preset") or ""


def word_range(words: Any) -> tuple[int, int]:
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
    return low, high


def _limit(unit: str, limit: object) -> int:
    if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
        raise RequestError(f"the {unit} limit must be a whole number above 0, not {limit!r}")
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


def _valid_text(name: str, text: object, longest: int) -> str:
    if not isinstance(text, str) or len(text) > longest:
        raise RequestError(f"{name} must be a text of at most {longest} characters")
    if re.search("[\ud800-\udfff]", text):
        raise RequestError(f"{name} holds bytes that are not valid text")
    return text


def _line(name: str, text: object) -> str:
    return " ".join(_valid_text(name, text, _LONGEST_TEXT).split())


def _passage(name: str, text: object) -> str:
    """Unlike a line, it keeps its line breaks, which set a heading apart from a paragraph."""
    lines = (line.split() for line in _valid_text(name, text, LONGEST_PASSAGE).splitlines())
    return "\n".join(" ".join(words) for words in lines if words)


def _subject(subject: object) -> str:
    return _line("subject", subject).rstrip(" ,")


def _avoid(avoid: object) -> tuple[str, ...]:
    entries = avoid if isinstance(avoid, Iterable) and not isinstance(avoid, str) else [avoid]
    words = (word for entry in entries for word in re.split("[,;]", _line("avoid", entry)))
    return tuple(dict.fromkeys(word.strip().lower() for word in words if word.strip()))


def _language(code: object) -> str:
    """As BCP 47 spells it: "pt-BR", "zh-Hant". Plain English is the default, and so is empty."""
    pattern = "(?:([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?)?"
    if not (parts := re.fullmatch(pattern, _line("language", code).lower())):
        raise RequestError(f"language must be a code such as de, es or pt-BR, not {code!r}")
    language, script, region = parts.groups("")
    spelled = "-".join(filter(None, (_shortest(language), script.title(), region.upper())))
    return "" if spelled == "en" else spelled


def _shortest(language: str) -> str:
    """Each language's rules are filed under its shortest code: "ja", not "jpn"."""
    if len(language) < 3:
        return language
    from iso639 import Lang, is_language

    return (is_language(language) and Lang(language).pt1) or language


@dataclass(frozen=True)
class Option:
    """How one style option is explained and read."""

    read: Callable[[Any], Any]
    """Checks a user's value, and gives what `Request` holds."""
    metavar: str | None
    help: str
    field: str | None = None
    """Its name on `Request`, where that differs."""


class Style(TypedDict, total=False):
    """How a sentence should read. None means not asked, or left to the preset."""

    words: Annotated[
        int | tuple[int, int] | str | None,
        Option(
            word_range,
            "N|LO-HI",
            f"A count or a range of words, from {FEWEST_WORDS} to {LONGEST_PARAGRAPH}."
            f" Over {MOST_WORDS} make a paragraph.",
        ),
    ]
    max_chars: Annotated[
        int | None, Option(partial(_limit, "character"), "N", "At most this many characters.")
    ]
    max_tokens: Annotated[
        int | None, Option(partial(_limit, "token"), "N", "At most this many of CLIP's tokens.")
    ]
    imageability: Annotated[
        int | str | None,
        Option(_level, "LEVEL", "1 (abstract) to 5 (vivid), low, mid or high.", field="level"),
    ]
    preset: Annotated[
        str | None,
        Option(_preset_name, "NAME", f"{', '.join(PRESETS)}; other options override it."),
    ]
    neutral: Annotated[bool | None, Option(bool, None, "Do not guess anyone's gender.")]
    subject: Annotated[str | None, Option(_subject, "TEXT", "What to call the main subject.")]
    avoid: Annotated[Iterable[str] | str | None, Option(_avoid, "WORD,...", "Words not to use.")]
    prefix: Annotated[
        str | None,
        Option(partial(_line, "prefix"), "TEXT", "Text to put first; it counts toward the limits."),
    ]
    suffix: Annotated[
        str | None,
        Option(partial(_line, "suffix"), "TEXT", "Text to put last; it counts toward the limits."),
    ]
    effort: Annotated[
        str | None,
        Option(
            _effort,
            "NAME",
            "quick (no checks, and a coarser look), normal (the default) or careful.",
        ),
    ]
    context: Annotated[
        str | None,
        Option(
            partial(_passage, "context"), "TEXT", "The text around the image, such as its heading."
        ),
    ]
    instruction: Annotated[
        str | None,
        Option(
            partial(_passage, "instruction"), "TEXT", "Your own request, to an hf: or server model."
        ),
    ]
    language: Annotated[
        str | None,
        Option(_language, "CODE", "The language that an hf: or server model writes in, like de."),
    ]


class Choices(Style, total=False):
    """With these, all the keywords of `Captioner.caption`."""

    candidates: int | None
    rank: Any
    """A ranker's name, or a Taste."""
    focus: Any
    """A box or several."""
    ignore: Any


STYLE_TYPES: dict[str, Any] = get_type_hints(Style)
STYLE_OPTIONS: dict[str, Option] = {
    name: get_args(hint)[1] for name, hint in get_type_hints(Style, include_extras=True).items()
}


@dataclass(frozen=True)
class Request:
    """A `Style` with its preset applied and every value checked. `Request.of` makes one."""

    words: tuple[int, int] | None = None
    max_chars: int | None = None
    level: int | None = None
    neutral: bool = False
    subject: str = ""
    avoid: tuple[str, ...] = ()
    prefix: str = ""
    suffix: str = ""
    effort: Effort = Effort.NORMAL
    max_tokens: int | None = None
    context: str = ""
    instruction: str = ""
    language: str = ""
    preset: str = ""

    @classmethod
    def of(
        cls, lengths: tuple[int, int] = (FEWEST_WORDS, MOST_WORDS), /, **style: Unpack[Style]
    ) -> "Request":
        """lengths: the fewest and the most words of one sentence."""
        if unknown := style.keys() - STYLE_OPTIONS.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        asked: dict[str, Any] = {name: value for name, value in style.items() if value is not None}
        if "preset" in asked:
            asked = {**_within(_preset(asked["preset"]), lengths), **asked}
        given = ((name, STYLE_OPTIONS[name], value) for name, value in asked.items())
        request = cls(**{option.field or name: option.read(value) for name, option, value in given})
        (fewest, most), (low, high) = (lengths[0], LONGEST_PARAGRAPH), request.words or lengths
        if low < fewest or high > most:
            raise RequestError(f"words must be from {fewest} to {most}, not {asked['words']!r}")
        return request

    @property
    def is_english(self) -> bool:
        return self.language.partition("-")[0] in ("", "en")

    def is_paragraph(self, most: int = MOST_WORDS) -> bool:
        """Whether it allows more words than one sentence may have."""
        return bool(self.words and self.words[1] > most)

    def asked(self) -> dict[str, Any]:
        """The fields that differ from their defaults, so that a new option changes no record."""
        values = ((each, getattr(self, each.name)) for each in fields(self))
        return {each.name: value for each, value in values if value != each.default}


def _within(preset: Style, lengths: tuple[int, int]) -> Style:
    """A preset's length is a caption's. One that a description cannot have is left out."""
    kept = preset.copy()
    low, high = word_range(preset.get("words") or lengths)
    if low < lengths[0] or high > lengths[1]:
        del kept["words"]
    return kept


def tag_count(count: object) -> int:
    if isinstance(count, bool) or not isinstance(count, int) or not 1 <= count <= MOST_TAGS:
        raise RequestError(f"top must be from 1 to {MOST_TAGS}, not {count!r}")
    return count


def tag_request(**style: Unpack[Style]) -> Request:
    """A preset gives tags its other options, but a sentence's own are refused."""
    if unfit := [name for name in NOT_FOR_TAGS if style.get(name)]:
        raise RequestError(f"{unfit[0]} does not apply to tags")
    return replace(Request.of(**style), words=None, level=None)


def candidate_count(count: object) -> int:
    if isinstance(count, bool) or not isinstance(count, int) or not 1 <= count <= MOST_CANDIDATES:
        raise RequestError(f"candidates must be from 1 to {MOST_CANDIDATES}, not {count!r}")
    return count
