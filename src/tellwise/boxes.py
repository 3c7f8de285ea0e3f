"""Rectangles. Users see pixels of the upright image; the parts inside use shares of its sides."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from tellwise.errors import RequestError

Point = tuple[float, float]
Size = tuple[int, int]

MOST_BOXES = 50


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2


WHOLE = Box(0.0, 0.0, 1.0, 1.0)


def between(left: float, top: float, right: float, bottom: float) -> Box:
    return Box(float(left), float(top), float(max(right - left, 0)), float(max(bottom - top, 0)))


def shared(a: Box, b: Box) -> Box:
    return between(max(a.x, b.x), max(a.y, b.y), min(a.right, b.right), min(a.bottom, b.bottom))


def widened(box: Box, margin: float) -> Box:
    """By this share of its own size on each side, within the image. Both are in shares."""
    x, y, width, height = box
    grown = 1 + 2 * margin
    return shared(
        Box(x - margin * width, y - margin * height, grown * width, grown * height), WHOLE
    )


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*((b.x, b.y, b.right, b.bottom) for b in boxes), strict=True)
    return between(min(lefts), min(tops), max(rights), max(bottoms))


def iou(a: Box, b: Box) -> float:
    both = shared(a, b).area
    return both / (a.area + b.area - both) if both else 0.0


def share_inside(part: Box, whole: Box) -> float:
    return shared(part, whole).area / part.area if part.area else 0.0


def holds(box: Box, point: Point) -> bool:
    return box.x <= point[0] <= box.right and box.y <= point[1] <= box.bottom


def parse_box(given: Any) -> Box:
    """A user's box: "X,Y,W,H" or four numbers."""
    try:
        parts = re.split(r"[\s,;]+", given.strip(" []()")) if isinstance(given, str) else given
        box = Box(*map(float, parts))
    except (TypeError, ValueError, OverflowError):
        raise RequestError(f"a box must be X,Y,W,H in pixels, not {given!r}") from None
    if not all(map(math.isfinite, box)) or box.width <= 0 or box.height <= 0:
        raise RequestError(f"the box {written(box)} has no area; give X,Y,WIDTH,HEIGHT")
    return box


def parse_boxes(given: Any) -> tuple[Box, ...]:
    """One box or several."""
    if given is None:
        return ()
    if isinstance(given, str) or not isinstance(given, Iterable):
        return (parse_box(given),)
    parts = list(given)
    if parts and not isinstance(parts[0], Iterable):
        return (parse_box(parts),)
    if len(parts) > MOST_BOXES:
        raise RequestError(f"give at most {MOST_BOXES} boxes, not {len(parts)}")
    return tuple(map(parse_box, parts))


def written(box: Box) -> str:
    return ",".join(f"{number:g}" for number in box)


def in_shares(box: Box, size: Size) -> Box:
    """A box in pixels, clipped to the image, as shares of its sides; no area may be left."""
    width, height = size
    return shared(Box(box.x / width, box.y / height, box.width / width, box.height / height), WHOLE)


def point_in_pixels(point: Point, size: Size) -> Point:
    return round(point[0] * size[0], 1), round(point[1] * size[1], 1)


def in_pixels(box: Box, size: Size) -> Box:
    left, top = point_in_pixels((box.x, box.y), size)
    right, bottom = point_in_pixels((box.right, box.bottom), size)
    return Box(left, top, round(right - left, 1), round(bottom - top, 1))
