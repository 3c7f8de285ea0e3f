"""One act of a user, with all that is needed to learn from it again."""

import json
import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self, get_args

from tellwise.errors import DataError

Kind = Literal["pick", "edit", "reject", "region"]

_VERSION = 1
_MOST_OPTIONS = 1000
_LARGEST_FIGURE = 1e4


class Option(NamedTuple):
    """A caption as a taste sees it. The last three are 0 where no model has judged the text."""

    text: str
    imageability: float
    learned: float = 0.0
    match: float = 0.0
    coverage: float = 0.0


@dataclass(frozen=True)
class Feedback:
    """A pick or a rejection among candidates, an edit, or a chosen region.

    The options of an edit or a region are the caption before it and the caption after.
    """

    kind: Kind
    options: tuple[Option, ...]
    chosen: int
    """The index of the option that was picked, rejected, written or got for the region."""

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise DataError(f"unknown kind of feedback {self.kind!r}")
        if type(self.chosen) is not int or not 0 <= self.chosen < len(self.options):
            raise DataError("the feedback's choice is not among its options")
        if len(self.options) > _MOST_OPTIONS:
            raise DataError(f"the feedback has over {_MOST_OPTIONS:,} options")
        if not all(map(_is_sound, self.options)):
            raise DataError("an option of the feedback is not a caption with its figures")

    @property
    def text(self) -> str:
        """The chosen option's caption."""
        return self.options[self.chosen].text

    def to_json(self) -> str:
        """One line of ASCII."""
        return json.dumps({"version": _VERSION, **vars(self)}, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            record: Any = json.loads(text)
            if record["version"] != _VERSION:
                raise DataError("the feedback was written by another version of Tellwise")
            options = tuple(Option(*option) for option in record["options"])
            return cls(record["kind"], options, record["chosen"])
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            raise DataError("not a feedback event") from None


def _is_sound(option: Option) -> bool:

    return isinstance(option.text, str) and math.hypot(*option[1:]) < _LARGEST_FIGURE  # NaN is not
