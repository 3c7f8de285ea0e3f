"""PowerPoint's slides. A screen reader passes over what their layouts and masters show."""

import math
from collections.abc import Iterator

from tellwise.pages.archive import Archive
from tellwise.pages.formats.office import UNSEEN, Part, drawing_gap, is_described
from tellwise.pages.formats.xml import Node
from tellwise.pages.gaps import Block, Contents, Gap

_SHAPES = ("pic", "sp", "graphicFrame")
_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr")


def powerpoint(archive: Archive) -> Contents:
    deck = Part.main(archive, "presentation")
    flow: list[Block | Gap] = []
    for number, slide in enumerate(deck.xml.all("sldId", outside=("extLst",)), 1):
        # The other `id` has no prefix.
        key = next((value for name, value in slide.attributes.items() if name.endswith(":id")), "")
        flow += _flow(deck.follow(key), f"slide {number}")
    return Contents([each for each in flow if isinstance(each, Gap)], flow)


def _flow(slide: Part, place: str) -> Iterator[Block | Gap]:
    shapes = list(slide.xml.all(*_SHAPES, outside=(*UNSEEN, *_SHAPES)))
    title = next((_text(each) for each in shapes if _purpose(each) in _TITLES), "")
    boxes = [each for each in shapes if _text(each) and _purpose(each) not in _TITLES + _FURNITURE]
    for shape in shapes:
        groups = (each.first("cNvPr") for each in shape.ancestors() if each.name == "grpSp")
        if not (properties := shape.first("cNvPr")) or any(map(is_described, filter(None, groups))):
            continue
        if gap := drawing_gap(slide, properties, shape, place):
            nearest = min(boxes, key=lambda box: _distance(box, shape), default=None)
            yield from (Block("heading", title), gap)
            # On a slide, a few words beside a picture are its label.
            text = _text(nearest) if nearest else ""
            yield Block("caption" if len(text.split()) < 12 else "paragraph", text)


def _purpose(shape: Node) -> str:
    return placeholder.get("type") if (placeholder := shape.first("ph")) else ""


def _text(shape: Node) -> str:
    lines = ("".join(each.text or " " for each in line.all("t", "br")) for line in shape.all("p"))
    return " ".join(lines).strip()


def _distance(one: Node, other: Node) -> float:
    """Between their centres. A placeholder may leave its place to the layout."""
    first, second = _centre(one), _centre(other)
    return math.dist(first, second) if first and second else math.inf


def _centre(shape: Node) -> tuple[float, float] | None:
    frame = shape.first("xfrm")
    if not (frame and (corner := frame.child("off")) and (size := frame.child("ext"))):
        return None
    try:
        x, y = (float(corner.get(axis)) + float(size.get(f"c{axis}")) / 2 for axis in "xy")
    except ValueError:  # The strict format allows units.
        return None
    return x, y
