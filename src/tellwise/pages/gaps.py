"""What every format's reader finds: images that lack alt text, and where that text would go."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tellwise.pages.archive import Packed

Crop = tuple[float, float, float, float]
"""The shares that a document cuts from a picture's left, top, right and bottom."""

ONLY_IN_LINK = "it is a link's only content, so its text must say where the link leads"


@dataclass(frozen=True, eq=False)
class Slot:
    """The characters of a page that alt text replaces."""

    start: int
    end: int
    write: Callable[[str], str]
    """From one line of plain text to what takes their place."""
    may_be_empty: bool = True
    """Whether the format can mark the image as decorative here."""


@dataclass(frozen=True, eq=False)
class Gap:
    """An image without proper alt text."""

    offset: int
    address: str
    slot: Slot | None
    """Without one, there is an obstacle."""
    obstacle: str | None = None
    """Why only a person can write the text."""
    caution: str | None = None
    """Why a person should look at whatever the model writes."""
    own_words: str | None = None
    """For a drawing that is no picture: a text made of its own title and labels."""
    placeholder: str | None = None
    is_automatic: bool = False
    """Whether a program wrote the placeholder, so that nobody's words go with it."""
    certain: bool = True
    """False if a template may yet add the text."""
    lookup: Literal["url", "path", "name"] = "path"
    """Whether a browser resolves the address, or the site's generator, or Obsidian."""
    base: str = ""
    """The page's <base href>, if it has one."""
    embedded: bytes | Packed | None = None
    crop: Crop | None = None
    part: str = ""
    """The member of a zipped document that the offsets refer to."""
    place: str = ""
    """Where a reader would look for it, if a line does not say: "slide 3"."""


class Block(NamedTuple):
    role: Literal["heading", "paragraph", "caption"]
    text: str


class Contents(NamedTuple):
    gaps: list[Gap]
    flow: Iterable[Block | Gap]
    """The gaps among the text, in reading order. It is lazy, because a check needs none of it."""
