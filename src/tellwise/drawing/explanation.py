"""A caption and the evidence for each of its phrases, as one figure."""

from PIL import Image

from tellwise.boxes import Box, around
from tellwise.drawing.cards import cards
from tellwise.drawing.palette import UNSUPPORTED, Mark, numbered
from tellwise.drawing.photo import Photo, opaque
from tellwise.drawing.sheet import stacked
from tellwise.drawing.tags import Tag, draw_tags
from tellwise.drawing.text import SENTENCE, Span, note, paragraph
from tellwise.results import Explanation, Grounding

UNSUPPORTED_NOTE = "A phrase marked ? is unsupported: it may not be in the photo."

_DOT = 9  # the radius that a tag keeps from a lone point


def draw_explanation(picture: Image.Image, result: Explanation) -> Image.Image:
    """`picture` is the upright image at any size. Unsupported phrases get no place on it."""
    picture = opaque(picture)
    marks = iter(numbered([g.point or (0, 0) for g in result.groundings if g.supported]))
    phrases = [
        (grounding, next(marks) if grounding.supported else UNSUPPORTED)
        for grounding in result.groundings
    ]
    photo = Photo(picture, result.size)
    _show(photo, [(grounding, mark) for grounding, mark in phrases if grounding.supported])
    parts = [photo.on_page()]
    width = parts[0].width
    spans = [Span(*grounding.span, mark) for grounding, mark in phrases]
    parts.append(paragraph(result.caption, width, SENTENCE, spans))
    if phrases:
        parts.append(cards(picture, result.size, phrases, width))
    if notes := _notes(result.groundings):
        parts.append(note(notes, width))
    return stacked(parts, 18).finished()


def _show(photo: Photo, phrases: list[tuple[Grounding, Mark]]) -> None:
    extents = [(box, g, mark) for g, mark in phrases if (box := _extent(g))]
    extents.sort(key=lambda extent: -extent[0].area)  # Small things lie on top.
    for _, grounding, mark in extents:
        photo.show_mask(grounding.mask or (), mark)
    tags = []
    for box, grounding, mark in extents:
        if grounding.box:
            photo.show_box(grounding.box, mark, 1.5 if grounding.mask else 3)
        shown = photo.box_at(box)
        if not box.area:
            shown = Box(shown.x - _DOT, shown.y - _DOT, 2 * _DOT, 2 * _DOT)
        tags.append(Tag(shown, mark, grounding.text))
    points = [(grounding.point, mark) for grounding, mark in phrases if grounding.point]
    for point, mark in points:
        photo.show_point(point, mark)
    draw_tags(photo, tags, [photo.point_at(point) for point, _ in points])


def _extent(grounding: Grounding) -> Box | None:
    points = [point for polygon in grounding.mask or () for point in polygon]
    points = points or ([grounding.point] if grounding.point else [])
    return grounding.box or (around(Box(*point, 0, 0) for point in points) if points else None)


def _notes(groundings: tuple[Grounding, ...]) -> str:
    shown = [grounding for grounding in groundings if grounding.supported]
    heat = "Grad-CAM" if any("grad-cam" in g.source for g in groundings) else "attention"
    notes = {
        UNSUPPORTED_NOTE: len(shown) < len(groundings),
        "Masks are approximate.": any(g.mask and g.mask_approximate for g in shown),
        f"Heat maps: {heat}.": any(g.heat for g in groundings),
    }
    return " ".join(text for text, applies in notes.items() if applies)
