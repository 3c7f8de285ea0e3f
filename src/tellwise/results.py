"""What Tellwise returns. Every figure is measured on the returned text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WordScore:
    """One content word's part in a score."""

    word: str
    role: str
    rating: float
    """The word's own imageability, 0 to 1."""
    source: str
    """Where the rating came from: "user", "estimate" or "back-off"."""
    share: float | None = None
    """What it adds to the score; None under the paper's method, which is not a sum."""


@dataclass(frozen=True)
class Score:
    """How easily a text calls up a picture."""

    text: str
    words: int
    imageability: float
    level: int
    method: str
    parts: tuple[WordScore, ...]


@dataclass(frozen=True)
class Caption:
    """One sentence about one image."""

    caption: str
    words: int
    imageability: float
    level: int
    met: bool
    """Whether every limit that was asked for holds."""
    unmet: tuple[str, ...] = ()
    """Each limit that does not, in words."""

    def __str__(self) -> str:
        return self.caption


@dataclass(frozen=True, kw_only=True)
class Cell(Caption):
    """A caption of the grid, with what was asked of it."""

    asked_words: tuple[int, int]
    asked_level: int


@dataclass(frozen=True)
class Grid:
    """One image at every length band and level, band by band."""

    cells: tuple[Cell, ...]
