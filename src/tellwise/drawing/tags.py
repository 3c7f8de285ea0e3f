"""Labels on the photo: each at its box, inside the picture and clear of the others."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from tellwise.boxes import Box, Point, holds, share_inside, shared
from tellwise.drawing.palette import INK, Mark, faded
from tellwise.drawing.sheet import Sheet, text_width
from tellwise.drawing.text import sign_width, write_sign

_SIZE, _SIGN_SIZE = 16, 19
_HEIGHT, _PADDING, _GAP = 24, 7, 2
_MOST_PHRASES = 8
_MOST_COVERED = 0.1  # of the picture
_MOST_HIDDEN = 0.35  # of any box
_LONGEST = 0.7  # of the picture's width


class Tag(NamedTuple):
    box: Box
    mark: Mark
    phrase: str

    @property
    def width(self) -> float:
        phrase = text_width(self.phrase, _SIZE) + _PADDING if self.phrase else 0
        return sign_width(self.mark, _SIGN_SIZE) + 2 + phrase


def draw_tags(sheet: Sheet, tags: Sequence[Tag], points: Sequence[Point] = ()) -> bool:
    """Tags show their phrases if there is room, else only signs. Says whether they show them."""
    frame = Box(0, 0, sheet.width, sheet.height)
    places = place_tags(tags, frame, points) if _few_and_short(tags, frame) else None
    roomy = places is not None and _clear(tags, places)
    if places is None or not roomy:
        tags = [tag._replace(phrase="") for tag in tags]
        places = place_tags(tags, frame, points)
    for tag, place in zip(tags, places, strict=True):
        if _distance(place, tag.box) > _GAP:
            leader = place.centre, _nearest(place.centre, tag.box)
            sheet.line(leader, INK, 3)
            sheet.line(leader, tag.mark.fill, 1.5)
    for tag, place in zip(tags, places, strict=True):
        sheet.block(_grown(place, 0.5), faded(INK, 0.55), radius=3.5)
        sheet.block(place, tag.mark.fill, radius=3)
        sign = place._replace(width=tag._replace(phrase="").width)
        write_sign(sheet, tag.mark, sign, _SIGN_SIZE)
        sheet.write(tag.phrase, (sign.right, place.centre[1]), _SIZE, tag.mark.ink)
    return roomy


def place_tags(tags: Sequence[Tag], frame: Box, points: Sequence[Point] = ()) -> list[Box]:
    """Small boxes choose first, since they have the fewest good places."""
    placed: dict[int, Box] = {}
    for index in sorted(range(len(tags)), key=lambda index: tags[index].box.area):
        tag = tags[index]
        taken = [_grown(place, _GAP) for place in placed.values()]
        for spots in (_along_the_box, _anywhere):
            inside = [_moved_inside(spot, frame) for spot in spots(tag, frame)]
            if free := [s for s in inside if not any(shared(s, other).area for other in taken)]:
                break
        costs = [
            0.02 * rank + _harm(spot, tag, tags) + sum(holds(_grown(spot, 9), p) for p in points)
            for rank, spot in enumerate(free)
        ]
        placed[index] = free[costs.index(min(costs))] if free else inside[0]
    return [placed[index] for index in range(len(tags))]


def _few_and_short(tags: Sequence[Tag], frame: Box) -> bool:
    return (
        len(tags) <= _MOST_PHRASES
        and sum(tag.width * _HEIGHT for tag in tags) <= _MOST_COVERED * frame.area
        and all(tag.width <= _LONGEST * frame.width for tag in tags)
    )


def _clear(tags: Sequence[Tag], places: Sequence[Box]) -> bool:
    return all(
        _distance(place, tag.box) <= _GAP
        and sum(share_inside(tag.box, other) for other in places) <= _MOST_HIDDEN
        for tag, place in zip(tags, places, strict=True)
    )


def _harm(spot: Box, own: Tag, tags: Sequence[Tag]) -> float:
    """How much of the boxes it hides, and how easily it is taken for another box's tag."""
    hidden = sum(share_inside(tag.box, spot) for tag in tags)
    others = (tag for tag in tags if tag is not own)
    astray = sum(share_inside(spot, t.box) * (1 - share_inside(own.box, t.box)) for t in others)
    # What lies just outside a stretch of background is something else, so its tag belongs in it.
    outside = (1 - share_inside(spot, own.box)) * own.mark.quiet
    return 3 * hidden + 0.15 * astray + 0.3 * outside


def _along_the_box(tag: Tag, frame: Box) -> list[Box]:
    """Best first: the corners, from the top left, then the sides."""
    box, width = _grown(tag.box, 1), tag.width
    rows = box.y - _HEIGHT + 2, box.y, box.bottom - _HEIGHT, box.bottom - 2
    spots = [(x, y) for y, x in product(rows, (box.x, box.right - width))]
    spots += product((box.right - 2, box.x - width + 2), (box.y, box.bottom - _HEIGHT))
    spots += ((box.centre[0] - width / 2, y) for y in rows)
    return [Box(x, y, width, _HEIGHT) for x, y in spots]


def _anywhere(tag: Tag, frame: Box) -> list[Box]:
    """Nearest to the box's top left corner first."""
    grid = product(*(range(0, int(side), _HEIGHT) for side in (frame.width, frame.height)))
    nearest = sorted(grid, key=lambda spot: math.dist(spot, (tag.box.x, tag.box.y)))
    return [Box(x, y, tag.width, _HEIGHT) for x, y in nearest[:200]]


def _moved_inside(spot: Box, frame: Box) -> Box:
    room = Box(1, 1, frame.width - spot.width - 2, frame.height - spot.height - 2)
    return Box(*_nearest((spot.x, spot.y), room), spot.width, spot.height)


def _nearest(point: Point, box: Box) -> Point:
    return min(max(point[0], box.x), box.right), min(max(point[1], box.y), box.bottom)


def _distance(a: Box, b: Box) -> float:
    return max(a.x - b.right, b.x - a.right, a.y - b.bottom, b.y - a.bottom, 0)


def _grown(box: Box, margin: float) -> Box:
    return Box(box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin)
