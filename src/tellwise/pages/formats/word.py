"""Word documents: the body, headers, footers and notes."""

import re
from collections.abc import Iterator
from typing import Literal

from tellwise.pages.archive import Archive
from tellwise.pages.formats.office import UNSEEN, Part, drawing_gap, is_described, legacy_gap
from tellwise.pages.formats.xml import Node
from tellwise.pages.gaps import Block, Contents, Gap

_OTHER_PARTS = ("header", "footer", "footnotes", "endnotes")
_HEADING = re.compile(r"heading ?\d|title", re.IGNORECASE)
_GROUPS = ("wgp", "wpc")


def word(archive: Archive) -> Contents:
    body = Part.main(archive, "document")
    # A style's id is in the author's language, and its name in English.
    styles = {
        style.get("styleId"): name.get("val")
        for part in body.related("styles")
        for style in part.xml.all("style")
        if (name := style.child("name"))
    }
    flow = list(_flow(body, styles, ""))
    for kind in _OTHER_PARTS:
        for part in {each.name: each for each in body.related(kind)}.values():
            flow += [Block("heading", ""), *_flow(part, styles, kind)]
    return Contents([each for each in flow if isinstance(each, Gap)], flow)


def _flow(part: Part, styles: dict[str, str], place: str) -> Iterator[Block | Gap]:
    for number, paragraph in enumerate(part.xml.all("p", outside=UNSEEN), 1):
        # A text box holds paragraphs of its own.
        own = list(paragraph.all("t", "tab", "br", "drawing", "imagedata", outside=(*UNSEEN, "p")))
        text = "".join(each.text if each.name == "t" else " " for each in own)
        block = Block(_role(paragraph, styles), text)
        gaps = [gap for each in own for gap in _gaps(part, each, place or f"paragraph {number}")]
        if not text.strip():
            yield from gaps
        elif block.role == "caption":
            yield from gaps
            yield block
        else:
            yield block
            yield from gaps


def _role(paragraph: Node, styles: dict[str, str]) -> Literal["heading", "caption", "paragraph"]:
    style = paragraph.child("pPr", "pStyle")
    name = styles.get(style.get("val"), style.get("val")) if style else ""
    if _HEADING.fullmatch(name):
        return "heading"
    return "caption" if name.lower().endswith("caption") else "paragraph"


def _gaps(part: Part, node: Node, place: str) -> Iterator[Gap]:
    found: list[Gap | None] = []
    if node.name == "imagedata":
        found = [legacy_gap(part, node, place)]
    elif node.name == "drawing" and (properties := node.first("docPr")):
        if not any(node.all(*_GROUPS, outside=("p",))):
            found = [drawing_gap(part, properties, node, place)]
        elif not is_described(properties):
            pictures = node.all("pic", outside=("p",))
            found = [
                drawing_gap(part, own, each, place)
                for each in pictures
                if (own := each.first("cNvPr"))
            ]
    return filter(None, found)
