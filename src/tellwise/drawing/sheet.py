"""A surface to draw on, and ways to put several together.

Lengths are pixels of the finished picture. Pillow's shapes have jagged edges, so a sheet holds
twice as many and is reduced at the end.
"""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

from PIL import Image, ImageDraw, ImageFont

from tellwise.boxes import Box, Point
from tellwise.drawing.palette import PAPER, Colour

_SCALE = 2
_MARGIN = 28
_DASH = 7
_CAP_HEIGHT = 0.7  # of the font's size
_BEYOND_ASCII = "©«°±·»\u2018\u2019“”…"  # all else that Pillow's own font has
_STAND_INS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
    | dict(zip("ßæÆœŒøØłŁ", "ss ae AE oe OE o O l L".split(), strict=True))
)


class Sheet:
    def __init__(self, width: float, height: float, colour: Colour = PAPER) -> None:
        self.width, self.height = width, height
        self._image = Image.new("RGB", _pixels(width, height), colour)
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def place(self, other: "Sheet", x: float, y: float) -> None:
        self._image.paste(other._image, (round(x) * _SCALE, round(y) * _SCALE))

    def picture(self, picture: Image.Image, box: Box) -> None:
        fitted = picture.resize(_pixels(box.width, box.height), Image.Resampling.BICUBIC)
        self._image.paste(fitted, (round(box.x * _SCALE), round(box.y * _SCALE)))

    def block(self, box: Box, colour: Colour, radius: float = 0) -> None:
        left, top = round(box.x * _SCALE), round(box.y * _SCALE)
        width, height = _pixels(box.width, box.height)
        corners = left, top, left + width - 1, top + height - 1
        self._draw.rounded_rectangle(corners, radius * _SCALE, colour)

    def disc(self, centre: Point, radius: float, colour: Colour) -> None:
        self._draw.circle(_scaled([centre])[0], radius * _SCALE, colour)

    def area(self, polygon: Sequence[Point], colour: Colour) -> None:
        self._draw.polygon(_scaled(polygon), colour)

    def line(self, points: Sequence[Point], colour: Colour, width: float) -> None:
        self._draw.line(_scaled(points), colour, round(width * _SCALE), joint="curve")

    def outline(self, polygon: Sequence[Point], colour: Colour, width: float) -> None:
        self.line([*polygon, *polygon[:2]], colour, width)  # The overlap rounds the first corner.

    def dashes(self, polygon: Sequence[Point], colour: Colour, width: float) -> None:
        for (x, y), (to_x, to_y) in pairwise([*polygon, polygon[0]]):
            steps = round(math.hypot(to_x - x, to_y - y) / _DASH) | 1  # Odd: a dash at each end.
            stops = [
                (x + (to_x - x) * i / steps, y + (to_y - y) * i / steps) for i in range(steps + 1)
            ]
            for start in range(0, steps, 2):
                self.line(stops[start : start + 2], colour, width)

    def write(
        self, text: str, at: Point, size: float, colour: Colour, *, bold: bool = False
    ) -> None:
        """From `at` rightwards, with the middle of the capitals at its height."""
        self._draw.text(
            _scaled([(at[0], at[1] + size * _CAP_HEIGHT / 2)])[0],
            _printable(text),
            colour,
            _font(size),
            anchor="ls",
            stroke_width=size / 30 if bold else 0,
        )

    def finished(self) -> Image.Image:
        page = Sheet(round(self.width) + 2 * _MARGIN, round(self.height) + 2 * _MARGIN)
        page.place(self, _MARGIN, _MARGIN)
        return page._image.reduce(_SCALE)


def text_width(text: str, size: float) -> float:
    return _font(size).getlength(_printable(text)) / _SCALE


def corners(box: Box) -> list[Point]:
    return [(box.x, box.y), (box.right, box.y), (box.right, box.bottom), (box.x, box.bottom)]


def stacked(sheets: Sequence[Sheet], gap: float) -> Sheet:
    height = sum(sheet.height + gap for sheet in sheets) - gap
    whole, y = Sheet(max(sheet.width for sheet in sheets), height), 0.0
    for sheet in sheets:
        whole.place(sheet, 0, y)
        y += sheet.height + gap
    return whole


def beside(sheets: Sequence[Sheet], gap: float) -> Sheet:
    width = sum(sheet.width + gap for sheet in sheets) - gap
    whole, x = Sheet(width, max(sheet.height for sheet in sheets)), 0.0
    for sheet in sheets:
        whole.place(sheet, x, 0)
        x += sheet.width + gap
    return whole


def _pixels(width: float, height: float) -> tuple[int, int]:
    return max(round(width * _SCALE), 1), max(round(height * _SCALE), 1)


def _scaled(points: Iterable[Point]) -> list[Point]:
    return [(round(x * _SCALE), round(y * _SCALE)) for x, y in points]


@cache
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * _SCALE)


def _printable(text: str) -> str:
    """The font has no accents, and "cafe" reads better than an empty square."""
    letters = (
        c if c in _BEYOND_ASCII else " " if c.isspace() else unicodedata.normalize("NFKD", c)
        for c in text
    )
    plain = "".join(letters).translate(_STAND_INS)
    return "".join(c for c in plain if unicodedata.category(c) not in ("Mn", "Cc", "Cf", "Cs"))
