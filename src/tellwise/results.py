"""What Tellwise returns. Every figure is measured on the returned text."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from tellwise.boxes import Box, Point, Size


@dataclass(frozen=True)
class WordScore:
    """One content word's part in a score."""

    word: str
    role: str
    rating: float
    """The word's own imageability, 0 to 1."""
    source: str
    """Where the rating came from: "user", "glasgow" (the Norms), "estimate" or "back-off"."""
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
class Hit:
    """A photo that a search found."""

    image: str
    """Its path."""
    score: float
    """0 to 1: how well it fits. It orders one search's hits, and is no probability."""
    caption: str | None
    matched: tuple[str, ...]
    """What fits: any of picture, caption, tags, printed and name."""


@dataclass(frozen=True)
class Claim:
    """One thing that a caption says, checked against the image."""

    text: str
    span: tuple[int, int]
    """Its characters in the caption."""
    kind: str
    """One of object, colour, material, count, action, relation and quote."""
    support: float
    """0 to 1: how well the image bears it out."""
    supported: bool


@dataclass(frozen=True)
class Caption:
    """One sentence about one image, or a paragraph."""

    caption: str
    words: int
    imageability: float
    level: int
    met: bool
    """Whether every limit that was asked for holds."""
    unmet: tuple[str, ...] = ()
    """Each limit that does not, in words."""
    candidates: tuple["Candidate", ...] = ()
    """If some were asked for: best first, so the first is this caption."""
    claims: tuple[Claim, ...] = ()
    """In the order of the text; empty if nothing was checked."""
    kind: str | None = field(default=None, kw_only=True)
    """Of the picture: photo, screenshot, chart, diagram, document, art, logo or blank.

    None under quick effort, and with any model but the default engine.
    """
    printed: tuple[str, ...] = field(default=(), kw_only=True)
    """The text that was recognised in the picture: its titles, labels and paragraphs, in order."""

    @property
    def doubts(self) -> tuple[Claim, ...]:
        """The claims that the image does not seem to bear out."""
        return tuple(claim for claim in self.claims if not claim.supported)

    def __str__(self) -> str:
        return self.caption


@dataclass(frozen=True, kw_only=True)
class Candidate(Caption):
    """One of several captions of an image."""

    score: float
    """By the ranker that ordered them; higher is better."""
    evidence: Mapping[str, float] = field(hash=False)
    """What the rankers go by."""


@dataclass(frozen=True, kw_only=True)
class Cell(Caption):
    """A caption of the grid, with what was asked of it."""

    asked_words: tuple[int, int]
    asked_level: int


@dataclass(frozen=True)
class Grid:
    """One image at every length band and level, band by band."""

    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Tag:
    """A word or a short phrase that is true of an image."""

    tag: str
    support: float
    """0 to 1: how surely and how plainly the image shows it. The user's own words have 1."""


@dataclass(frozen=True, kw_only=True)
class Tags(Caption):
    """An image's tags, best first. The caption is their text, parted by commas."""

    tags: tuple[Tag, ...]


@dataclass(frozen=True)
class Grounding:
    """Where a noun phrase is in the image, in pixels. What cannot be told is None."""

    text: str
    span: tuple[int, int]
    """Its characters in the caption."""
    point: Point | None
    box: Box | None
    mask: tuple[tuple[Point, ...], ...] | None
    """Polygons."""
    support: float
    """0 to 1: how sure it is that the thing is in the image at all."""
    supported: bool
    heat: tuple[tuple[float, ...], ...] | None = None
    """A coarse grid over the image, row by row, that peaks at 1."""
    source: str = "attention"
    """What placed it: "attention", "grad-cam", or either with "+detector"."""
    mask_approximate: bool = True
    region: int | None = None
    """In a description, the index of the region that it names."""


@dataclass(frozen=True, kw_only=True)
class Explanation(Caption):
    """A caption with the evidence for each of its noun phrases."""

    size: Size
    """The upright image's width and height."""
    groundings: tuple[Grounding, ...]


@dataclass(frozen=True)
class Region:
    """One thing, several of a kind, or a stretch of background."""

    box: Box
    label: str
    score: float
    phrase: str
    attributes: tuple[str, ...]
    count: int = 1
    source: str = "detector"
    """What found it: "detector", "attention" or "user"."""


@dataclass(frozen=True)
class Relation:
    """Subject and object are indices into the regions."""

    subject: int
    predicate: str
    object: int


@dataclass(frozen=True, kw_only=True)
class Description(Explanation):
    """One detailed sentence, and the regions that it was fused from."""

    regions: tuple[Region, ...]
    relations: tuple[Relation, ...]
    turned: int = 0
    """Degrees clockwise that the image was turned to stand upright; boxes are of the turned one."""
    paragraph: str | None = None
    """The image in several sentences, if that was asked for."""


def doubts_in_words(caption: Caption) -> str:
    """For a message: '"red" (colour), "kite" (object)'."""
    return ", ".join(f'"{claim.text}" ({claim.kind})' for claim in caption.doubts)


def as_record(result: Caption | Grid) -> dict[str, Any]:
    """For JSON. A caption with no candidates has no such field."""
    return asdict(
        result,
        dict_factory=lambda pairs: {k: v for k, v in pairs if k != "candidates" or v},
    )
