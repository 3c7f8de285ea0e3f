"""What a model is told about a picture besides its pixels: its genre, its text and its page."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from tellwise.vision.printed import Block

# In characters. The default engine's adapter was trained on prompts within these.
_MOST_OF_PAGE, _MOST_OF_TEXT, _MOST_OF_BLOCK = 520, 440, 170
_LARGE_BLOCKS = 3
_NAMED_BY_PAGE = 2.5
_SMALL_WORDS = frozenset("a an and at by for in of on or the to".split())
_PLAIN_MARKS = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u2013": "-", "\u2014": "-", "\u2060": None}
    # Without these, no text can pass for a special token, a quotation's end or the next field.
    | dict.fromkeys('"\u201c\u201d', "'")
    | dict.fromkeys("<>|•▶►", " ")
)


@dataclass(frozen=True)
class Brief:
    genre: str
    """As a reader would call the picture: "photo", "bar chart", "book cover"."""
    text: tuple[str, ...] = ()
    """As much of its printed text as there is room for, in reading order."""
    large: tuple[str, ...] = ()
    """The blocks of that text that stand out, the most prominent first."""
    page: str = ""
    """The text around the picture, from the user."""
    sideways: tuple[str, ...] = ()
    """The blocks of the text that stand on their side, as the name of a chart's axis does."""

    @classmethod
    def of(cls, genre: str, blocks: Sequence[Block], context: str = "") -> "Brief":
        page = _clipped(" / ".join(filter(None, map(plain, context.splitlines()))), _MOST_OF_PAGE)
        # Which figure belongs to which label is more than a model can tell from a list of them.
        worded = [it for it in blocks if genre == "photo" or re.search(r"[^\W\d_]{2}", it.text)]
        worth: dict[str, float] = {}
        sideways = []
        for block in worded:
            if text := _clipped(plain(_in_title_case(block.lines)), _MOST_OF_BLOCK):
                worth[text] = max(worth.get(text, 0.0), block.prominence)
                sideways += [text] if block.is_sideways else []
        large = sorted(worth, key=lambda it: -worth[it])[:_LARGE_BLOCKS]
        for text in worth:
            if re.search(rf"\b{re.escape(text.rstrip(':.').lower())}\b", page.lower()):
                worth[text] *= _NAMED_BY_PAGE
        room, kept = _MOST_OF_TEXT - sum(map(len, large)) // 2, set(large)
        for text in sorted(worth, key=lambda it: -worth[it] / max(len(it), 40) ** 0.5):
            if text not in kept and len(text) + 3 <= room:
                room -= len(text) + 3
                kept.add(text)
        return cls(
            genre, tuple(it for it in worth if it in kept), tuple(large), page, tuple(sideways)
        )

    @property
    def titles(self) -> tuple[str, ...]:
        """What may be its title: the most prominent block, or the first of those that stand out."""
        upright = [it for it in self.text if it in self.large and it not in self.sideways]
        return (*self.large[:1], *upright[:1])

    @property
    def prompt(self) -> str:
        """For the default engine. Changing it would break the adapter that was trained on it."""
        return f"{self._fields}Write the alt text of this {self.genre}."

    @property
    def _fields(self) -> str:
        marks = {it: "## " if at else "# " for at, it in enumerate(self.large)}
        marks |= dict.fromkeys(self.sideways, "^ ")
        printed = " | ".join(marks.get(it, "") + it for it in self.text)
        fields = {"Page": self.page, "Printed": printed}
        return "".join(f"{name}: {value}\n" for name, value in fields.items() if value)


def plain(text: str) -> str:
    """On one line, in common characters, and with nothing that could be taken for markup."""
    text = unicodedata.normalize("NFKC", re.sub("[¹²³]", "", text)).translate(_PLAIN_MARKS)
    return " ".join("".join(it if it.isprintable() else " " for it in text).split())


def _clipped(text: str, most: int) -> str:
    return textwrap.wrap(text[: 2 * most], most, break_on_hyphens=False)[0] if text else ""


def _in_title_case(lines: Sequence[str]) -> str:
    """A screen reader may spell out capitals, so only a lone short word keeps them: "NASA"."""
    words: list[str] = []
    for line in lines:
        is_capitals = line.isupper() and len("".join(lines)) > 4
        for word in line.split():
            if is_capitals and not re.search(r"\d", word):
                word = word.lower() if words and word.lower() in _SMALL_WORDS else word.capitalize()
            words.append(word)
    return " ".join(words)
