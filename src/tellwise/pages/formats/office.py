"""What Word and PowerPoint share: parts that refer to each other, and drawings."""

import posixpath
import re
from dataclasses import dataclass, replace
from functools import cached_property

from tellwise.errors import DataError
from tellwise.pages.archive import Archive
from tellwise.pages.formats.charts import chart_in_words, smartart_in_words
from tellwise.pages.formats.xml import Node, read_xml
from tellwise.pages.gaps import ONLY_IN_LINK, Crop, Gap
from tellwise.pages.placeholders import has_picture_suffix, is_placeholder

# A fallback repeats a drawing for older programs, and what is deleted is not shown.
UNSEEN = ("Fallback", "del", "moveFrom")

_DRAWN = {"chart": "a chart", "chartex": "a chart", "diagram": "SmartArt", "ole": "an object"}
_PATH = re.compile(r"(?:[A-Za-z]:|\.{0,2})[\\/].*|\S+")
_WHOLE = 100_000


@dataclass(frozen=True)
class Part:
    archive: Archive
    name: str

    @classmethod
    def main(cls, archive: Archive, root: str) -> "Part":
        archive.require("_rels/.rels")
        parts = cls(archive, "").related("officeDocument")
        if not parts or not parts[0].xml.child(root):
            raise DataError(f"damaged, or of another format than its name says: it has no {root}")
        return parts[0]

    @cached_property
    def xml(self) -> Node:
        return read_xml(self.archive, self.name)

    @cached_property
    def relations(self) -> dict[str, Node]:
        folder, file = posixpath.split(self.name)
        name = self.archive.find(posixpath.join(folder, "_rels", f"{file}.rels"))
        found = read_xml(self.archive, name).all("Relationship") if name else ()
        return {each.get("Id"): each for each in found}

    def related(self, kind: str) -> list["Part"]:
        found = self.relations.items()
        return [self.follow(key) for key, each in found if each.get("Type").endswith(f"/{kind}")]

    def follow(self, key: str) -> "Part":
        if key not in self.relations:
            raise DataError(f"damaged: {self.name} refers to a part that it does not have")
        return Part(
            self.archive, self.archive.require(self.relations[key].get("Target"), self.name)
        )


def is_described(properties: Node) -> bool:
    """Whether a drawing, or a group of them, has real alt text or is marked as decorative."""
    mark, text = properties.first("decorative"), properties.get("descr")
    return (
        bool(mark and mark.get("val") in ("1", "true"))
        or properties.get("hidden") in ("1", "true")
        or not _says_nothing(text)
    )


def drawing_gap(part: Part, properties: Node, drawing: Node, place: str) -> Gap | None:
    """properties: the element that holds the drawing's text. A mere shape gives no gap."""
    if is_described(properties):
        return None
    gap = _gap(part, properties, "descr", place)
    data = drawing.first("graphicData")
    if data and (kind := _DRAWN.get(data.get("uri").rpartition("/")[2])):
        if words := _own_words(part, data):
            return replace(gap, own_words=words)
        return replace(gap, obstacle=f"it is {kind} that Office draws, not a picture")
    if not (blip := next(drawing.all("blip", outside=("txbx", "txBody")), None)):
        return None
    # An SVG usually comes with a PNG of itself.
    keys = (each.get(name) for each in (blip, *blip.all("svgBlip")) for name in ("embed", "link"))
    gap = _showing(part, replace(gap, crop=_crop(blip)), next(filter(None, keys), ""))
    if drawing.first("videoFile") or drawing.first("audioFile"):
        return replace(gap, obstacle="it is a video or a sound, of which one frame says little")
    if properties.child("hlinkClick") or any(it.name == "hyperlink" for it in drawing.ancestors()):
        return replace(gap, obstacle=gap.obstacle or ONLY_IN_LINK)
    return gap


def legacy_gap(part: Part, picture: Node, place: str) -> Gap | None:
    """For VML's `imagedata`, which documents from Word 2003 keep."""
    shape = picture.parent
    if not shape or not _says_nothing(shape.get("alt")) or shape.get("bullet"):
        return None
    if "Watermark" in shape.get("id"):
        return None
    return _showing(
        part, _gap(part, shape, "alt", place), picture.get("id") or picture.get("relid")
    )


def _own_words(part: Part, data: Node) -> str | None:
    if chart := data.child("chart"):
        return chart_in_words(part.follow(chart.get("id")).xml)
    diagram = data.child("relIds")
    return smartart_in_words(part.follow(diagram.get("dm")).xml) if diagram else None


def _gap(part: Part, holder: Node, attribute: str, place: str) -> Gap:
    text = holder.get(attribute).strip()
    return Gap(
        holder.start,
        holder.get("name") or "drawing",
        holder.slot(part.archive.text(part.name), attribute),
        placeholder=text or None,
        is_automatic=_is_file_name(text),
        part=part.name,
        place=place,
    )


def _says_nothing(text: str) -> bool:
    return is_placeholder(text, "") or _is_file_name(text.strip())


def _is_file_name(text: str) -> bool:
    """Older Office, Pandoc and python-pptx put the picture's file name there."""
    return has_picture_suffix(text) and bool(_PATH.fullmatch(text))


def _showing(part: Part, gap: Gap, key: str) -> Gap:
    relation = part.relations.get(key)
    target = relation.get("Target") if relation else ""
    if relation and relation.get("TargetMode") == "External":
        return replace(gap, address=target, obstacle="it is linked, and not in the document")
    if not (name := target and part.archive.find(target, part.name)):
        return replace(gap, obstacle="its file is not in the document")
    return replace(gap, address=name, embedded=part.archive.packed(name))


def _crop(blip: Node) -> Crop | None:
    if not (rectangle := blip.parent and blip.parent.child("srcRect")):
        return None
    left, top, right, bottom = (_share(rectangle.get(side)) for side in "ltrb")
    crop = left, top, right, bottom
    return crop if any(crop) and left + right < 1 and top + bottom < 1 else None


def _share(value: str) -> float:
    """In thousandths of a percent, or in the strict format as "12.5%". Below zero it pads."""
    if not re.fullmatch(r"\d+(?:\.\d+)?%?", value):
        return 0
    return float(value[:-1]) / 100 if value.endswith("%") else float(value) / _WHOLE
