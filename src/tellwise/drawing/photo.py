"""The photo at a size that suits its shape, and the shapes drawn over it."""

import math
from collections.abc import Iterable, Sequence

from PIL import Image

from tellwise.boxes import Box, Point, Size, between
from tellwise.drawing.palette import INK, MAT, PAPER, Mark, faded
from tellwise.drawing.sheet import Sheet, corners

NARROWEST_PAGE = 720

_AREA = 940 * 660
_WIDEST, _HIGHEST = 1500, 900
_THINNEST = 140  # A thinner photo lies on a mat, which leaves room for tags.
_INSET = 2  # keeps lines along the photo's edge whole
_TINT = 0.25
_CASING = faded(INK, 0.7)  # sets a line off from a photo of its own colour


def fitted(size: Size, area: float, widest: float, highest: float) -> Size:
    width, height = size
    scale = min(math.sqrt(area / (width * height)), widest / width, highest / height)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def opaque(picture: Image.Image) -> Image.Image:
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    paper = Image.new("RGBA", picture.size, PAPER)
    return Image.alpha_composite(paper, picture.convert("RGBA")).convert("RGB")


class Photo(Sheet):
    """`size` is that of the image which the results' coordinates refer to."""

    def __init__(self, picture: Image.Image, size: Size) -> None:
        width, height = fitted(size, _AREA, _WIDEST, _HIGHEST)
        super().__init__(max(width, _THINNEST), max(height, _THINNEST), MAT)
        self._size = size
        self._frame = Box((self.width - width) // 2, (self.height - height) // 2, width, height)
        self.picture(picture, self._frame)

    def point_at(self, point: Point) -> Point:
        frame = self._frame
        x = frame.x + point[0] / self._size[0] * frame.width
        y = frame.y + point[1] / self._size[1] * frame.height
        return (
            min(max(x, frame.x + _INSET), frame.right - _INSET),
            min(max(y, frame.y + _INSET), frame.bottom - _INSET),
        )

    def box_at(self, box: Box) -> Box:
        return between(*self.point_at((box.x, box.y)), *self.point_at((box.right, box.bottom)))

    def show_box(self, box: Box, mark: Mark, width: float) -> None:
        polygon = corners(self.box_at(box))
        stroke = self.dashes if mark.quiet else self.outline
        stroke(polygon, _CASING, width + 1.5)
        stroke(polygon, mark.fill, width)

    def show_mask(self, polygons: Iterable[Sequence[Point]], mark: Mark) -> None:
        for polygon in (p for p in polygons if len(p) > 2):
            points = _rounded(_rounded([self.point_at(point) for point in polygon]))
            self.area(points, faded(mark.colour, _TINT))
            for colour, width in ((faded(INK, 0.3), 6), (PAPER, 5), (mark.colour, 3)):
                self.outline(points, colour, width)

    def show_point(self, point: Point, mark: Mark) -> None:
        for radius, colour in ((9, INK), (8, PAPER), (5.5, mark.colour)):
            self.disc(self.point_at(point), radius, colour)

    def on_page(self) -> Sheet:
        """Centred on a mat, if it is too narrow for the text under it."""
        sheet = Sheet(max(self.width, NARROWEST_PAGE), self.height, MAT)
        sheet.place(self, (sheet.width - self.width) / 2, 0)
        return sheet


def _rounded(polygon: list[Point], most: float = 6) -> list[Point]:
    """Cuts each corner by a few pixels, as an outline traced on a small copy is angular."""
    points = []
    for (x, y), (to_x, to_y) in zip(polygon, [*polygon[1:], polygon[0]], strict=True):
        cut = most / max(math.hypot(to_x - x, to_y - y), 4 * most)
        points += [(x + (to_x - x) * share, y + (to_y - y) * share) for share in (cut, 1 - cut)]
    return points
