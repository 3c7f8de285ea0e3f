"""An antialiased canvas whose coordinates run from 0 to 100 on both axes."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from .style import COLORS, FONT_DIR

SCALE = 2
Coords = Sequence[float]  # x, y, x, y, ...


def ring(x: float, y: float, radii: Sequence[float], turn: float = -90) -> list[float]:
    """Return evenly spaced corners around a center, one for each radius."""
    angles = (math.radians(turn + 360 * i / len(radii)) for i in range(len(radii)))
    pairs = zip(radii, angles, strict=True)
    return [v for r, a in pairs for v in (x + r * math.cos(a), y + r * math.sin(a))]


class Canvas:
    def __init__(self, size: tuple[int, int], ground: str, font: str = "DejaVuSans") -> None:
        self.font = font
        self._image = Image.new("RGB", (size[0] * SCALE, size[1] * SCALE), COLORS[ground])
        self._draw = ImageDraw.Draw(self._image)
        self._x, self._y = self._image.width / 100, self._image.height / 100

    def _points(self, xy: Coords) -> list[tuple[float, float]]:
        return [(x * self._x, y * self._y) for x, y in zip(xy[::2], xy[1::2], strict=True)]

    def shape(self, kind: str, xy: Coords, fill: str = "", edge: str = "", width: int = 2) -> None:
        """Draw a "box", "round" box, "oval" or "poly"."""
        points = self._points(xy)
        style = (COLORS.get(fill), COLORS.get(edge), width * SCALE)
        if kind == "round":
            self._draw.rounded_rectangle(points, 2 * self._y, *style)
        else:
            draw = self._draw
            {"box": draw.rectangle, "oval": draw.ellipse, "poly": draw.polygon}[kind](
                points, *style
            )

    def line(self, xy: Coords, color: str, width: int = 2) -> None:
        self._draw.line(self._points(xy), COLORS[color], width * SCALE, joint="curve")

    def arrow(self, xy: Coords, color: str) -> None:
        x0, y0, x1, y1 = xy
        self.line(xy, color, 3)
        turn = math.degrees(math.atan2(y1 - y0, x1 - x0))
        self.shape("poly", ring(x1, y1, [1.8] * 3, turn), color)

    def text(
        self,
        xy: Coords,
        text: str,
        size: float,
        color: str,
        *,
        room: float = 84,
        anchor: str = "mm",
        font: str = "",
    ) -> None:
        """Draw text `size` high, shrunk if it would be wider than `room`."""
        path = FONT_DIR / f"{font or self.font}.ttf"
        face = ImageFont.truetype(path, size * self._y, layout_engine=ImageFont.Layout.BASIC)
        width = max(face.getlength(line) for line in text.split("\n"))
        if width > room * self._x:
            face = face.font_variant(size=face.size * room * self._x / width)
        self._draw.text(
            self._points(xy)[0], text, COLORS[color], face, anchor, face.size / 4, "center"
        )

    def finish(self) -> Image.Image:
        return self._image.reduce(SCALE)
