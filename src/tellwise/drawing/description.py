"""A detailed sentence, its regions and their relations, as one figure."""

from collections.abc import Callable, Sequence
from functools import partial

from PIL import Image

from tellwise.boxes import Box
from tellwise.drawing.explanation import UNSUPPORTED_NOTE
from tellwise.drawing.palette import GREY, INK, RULE, UNSUPPORTED, Mark, numbered
from tellwise.drawing.photo import NARROWEST_PAGE, Photo, opaque
from tellwise.drawing.sheet import Sheet, beside, stacked
from tellwise.drawing.tags import Tag, draw_tags
from tellwise.drawing.text import LIST, NOTE, SENTENCE, Span, badge, note, paragraph
from tellwise.results import Description, Region, Relation

_COLUMN, _GUTTER = 300, 26
_WIDEST_WITH_SIDE = 820  # a photo that has its legend beside it

_Entry = Callable[[float], Sheet]
"""A list's item, at the width that it is given."""


def draw_description(picture: Image.Image, result: Description) -> Image.Image:
    """`picture` is the image that the boxes refer to, so after any turn, at any size."""
    regions = result.regions
    marks = [
        mark._replace(quiet=region.source == "attention")
        for region, mark in zip(regions, numbered([r.box.centre for r in regions]), strict=True)
    ]
    photo = Photo(opaque(picture), result.size)
    marked = list(zip(regions, marks, strict=True))
    for region, mark in sorted(marked, key=lambda each: (not each[1].quiet, -each[0].box.area)):
        photo.show_box(region.box, mark, 1.5 if mark.quiet else 3)
    tags = [Tag(photo.box_at(region.box), mark, _words(region)) for region, mark in marked]
    labelled = draw_tags(photo, tags)

    lists: dict[str, list[_Entry]] = {
        "Regions": [] if labelled else [partial(_region, *each) for each in marked],
        "Relations": [partial(_relation, relation, marked) for relation in result.relations],
    }
    lists = {title: entries for title, entries in lists.items() if entries}
    top = photo.on_page()
    if not labelled and photo.width <= _WIDEST_WITH_SIDE:
        column = max(_COLUMN, NARROWEST_PAGE - photo.width - _GUTTER)
        side = [_list("Regions", lists.pop("Regions"), column)]
        if "Relations" in lists:
            relations = _list("Relations", lists["Relations"], column)
            if side[0].height + _GUTTER + relations.height <= photo.height:
                side, lists = [*side, relations], {}
        top = beside([photo, stacked(side, _GUTTER)], _GUTTER)

    parts = [top, paragraph(result.caption, top.width, SENTENCE, _spans(result, marks))]
    parts += (_list(title, entries, top.width) for title, entries in lists.items())
    if notes := _notes(result, marks):
        parts.append(note(notes, top.width))
    return stacked(parts, 18).finished()


def _words(region: Region) -> str:
    return region.phrase.strip() or region.label


def _spans(result: Description, marks: Sequence[Mark]) -> list[Span]:
    spans = []
    for grounding in result.groundings:
        if not grounding.supported:
            spans.append(Span(*grounding.span, UNSUPPORTED))
        elif grounding.region is not None:
            spans.append(Span(*grounding.span, marks[grounding.region]))
    return spans


def _region(region: Region, mark: Mark, width: float) -> Sheet:
    sign = badge(mark, LIST)
    colour = GREY if mark.quiet else INK
    return beside([sign, paragraph(_words(region), width - sign.width - 8, LIST, (), colour)], 8)


def _relation(relation: Relation, marked: Sequence[tuple[Region, Mark]], width: float) -> Sheet:
    (first, first_mark), (last, last_mark) = marked[relation.subject], marked[relation.object]
    text = f"{first.label} {relation.predicate} {last.label}"
    spans = (
        Span(0, len(first.label), first_mark),
        Span(len(text) - len(last.label), len(text), last_mark),
    )
    return paragraph(text, width, LIST, spans)


def _list(title: str, entries: Sequence[_Entry], width: float) -> Sheet:
    """Under a heading, in as many columns as fit, read downwards."""
    heading = Sheet(width, 22)
    heading.write(title, (0, 7), NOTE, INK, bold=True)
    heading.block(Box(0, 21, width, 1), RULE)
    count = max(min(int(width // _COLUMN), len(entries)), 1)
    rows = -(-len(entries) // count)
    sheets = [entry((width + _GUTTER) // count - _GUTTER) for entry in entries]
    columns = [stacked(sheets[start : start + rows], 6) for start in range(0, len(sheets), rows)]
    return stacked([heading, beside(columns, _GUTTER)], 10)


def _notes(result: Description, marks: Sequence[Mark]) -> str:
    notes = {
        UNSUPPORTED_NOTE: not all(grounding.supported for grounding in result.groundings),
        "Dashed boxes are approximate.": any(mark.quiet for mark in marks),
        f"The photo was turned {result.turned}° clockwise to stand upright.": result.turned,
    }
    return " ".join(text for text, applies in notes.items() if applies)
