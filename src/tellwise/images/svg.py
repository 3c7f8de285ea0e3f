"""SVG, drawn by resvg from its own content: nothing is fetched, and no other file is read."""

import gzip
import io
import re
import tempfile
from pathlib import Path
from typing import BinaryIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from PIL import Image, ImageFont

from tellwise.errors import ImageError
from tellwise.images.frame import Frame, frame_of

SVG_SUFFIXES = frozenset({".svg", ".svgz"})
LONGER_SIDE = 1536
"""In pixels, whatever size the file names: small print must be legible."""
LARGEST_MEGABYTES = 50

_SVG = "{http://www.w3.org/2000/svg}"
_GZIP = b"\x1f\x8b"
_PROLOGUE_BYTES = 2**16
_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<(?:\w+:)?svg\b",
    re.DOTALL,
)
_DEEPEST = 200
_EMBEDDED = re.compile(r"\s*data:[\w/+.;= -]*,")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,\s*((?:[^()]|\([^()]*\))*))?\)")
_DEFINITION = re.compile(r"(--[\w-]+)\s*:\s*([^;{}]{1,200})")
_LIGHT_DARK = re.compile(r"light-dark\(\s*((?:[^(),]|\([^()]*\))+),(?:[^()]|\([^()]*\))+\)")
_PICTURES = ("image", "feImage")
_LINE_BREAKS = ("br", "p", "div")


def is_svg(file: BinaryIO) -> bool:
    try:
        return bool(_START.match(_content(file, _PROLOGUE_BYTES)))
    except (OSError, EOFError):
        return False


def read_svg(file: BinaryIO, _min_side: int | None) -> Frame:
    from resvg_py import svg_to_bytes

    data = _content(file, LARGEST_MEGABYTES * 10**6 + 1)
    if len(data) > LARGEST_MEGABYTES * 10**6:
        raise ImageError(f"an SVG larger than the limit of {LARGEST_MEGABYTES} MB")
    root = ElementTree.fromstring(data)  # It loads no outside entity, and bounds those inside.
    _prepare(root, depth=0)
    _simplify_styles(root)
    # Text in a font that is not installed would vanish, so Pillow's own stands in.
    font = ImageFont.load_default(1)
    assert isinstance(font, ImageFont.FreeTypeFont)
    with tempfile.TemporaryDirectory() as folder:
        (font_file := Path(folder, "font.otf")).write_bytes(font.font_bytes)
        try:
            png = svg_to_bytes(
                ElementTree.tostring(root, "unicode"),
                width=LONGER_SIDE,
                height=LONGER_SIDE,
                dpi=96,
                font_files=[str(font_file)],
                font_family=font.getname()[0],
                serif_family=font.getname()[0],
            )
        except (KeyboardInterrupt, SystemExit, MemoryError):
            raise
        except BaseException as error:  # A panic in Rust is no Exception.
            raise NotImplementedError from error
    with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
        return frame_of(image)


def _content(file: BinaryIO, most: int) -> bytes:
    file.seek(0)
    is_packed = file.read(len(_GZIP)) == _GZIP
    file.seek(0)
    return (gzip.GzipFile(fileobj=file) if is_packed else file).read(most)


def _prepare(element: Element, depth: int) -> None:
    """As in a browser's <img>, a picture inside is shown only if it is embedded."""
    if depth > _DEEPEST:
        raise ImageError(f"an SVG nested more than {_DEEPEST} levels deep")
    if not element.tag.startswith("{"):
        element.tag = _SVG + element.tag
    for name, value in list(element.attrib.items()):
        is_inside = _EMBEDDED.match(value) or (
            value.startswith("#") and _local(element) not in _PICTURES
        )
        if name.rpartition("}")[2] == "href" and not is_inside:
            del element.attrib[name]
    for index, child in enumerate(list(element)):
        if _local(child) == "foreignObject" and _local(element) != "switch":
            element[index] = _label(child)
        elif _local(element) == "switch" and _is_notice(child):
            child.clear()
        else:
            _prepare(child, depth + 1)


def _is_notice(element: Element) -> bool:
    """draw.io's apology to viewers that show no HTML, which is no part of the drawing."""
    return _local(element) == "a" and any("svg-export-text" in it for it in element.attrib.values())


def _label(html: Element) -> Element:
    """resvg draws no HTML, in which Mermaid writes all its labels. This centres their words."""
    for each in html.iter():
        if _local(each) in _LINE_BREAKS:
            each.tail = f"\0{each.tail or ''}"
        elif _local(each) in ("style", "script"):
            each.text = ""
    lines = [" ".join(it.split()) for it in "".join(html.itertext()).split("\0") if it.strip()]
    x, y, width, height = (_number(html.get(name, "")) for name in ("x", "y", "width", "height"))
    label = Element(f"{_SVG}g", {"transform": html.get("transform", "")})
    longest = max(map(len, lines), default=1)
    size = min(16, 2 * width / longest, height / max(len(lines), 1)) or 16
    for row, line in enumerate(lines):
        baseline = y + height / 2 + size * (1.2 * (row - (len(lines) - 1) / 2) + 0.35)
        style = f"fill:#222;stroke:none;text-anchor:middle;font-size:{size}px"
        place = {"x": str(x + width / 2), "y": str(baseline), "style": style}
        ElementTree.SubElement(label, f"{_SVG}text", place).text = line
    return label


def _simplify_styles(root: Element) -> None:
    """resvg paints black whatever has a colour from var() or light-dark()."""
    sheets = [each for each in root.iter(f"{_SVG}style") if each.text]
    styles = ";".join([root.get("style", ""), *(each.text or "" for each in sheets)])
    # The first definition is the light theme's.
    values = dict(reversed(_DEFINITION.findall(styles)))

    def simple(text: str) -> str:
        text = _VARIABLE.sub(lambda it: values.get(it[1]) or it[2] or "currentColor", text)
        return _LIGHT_DARK.sub(r"\1", text)

    for sheet in sheets:
        sheet.text = simple(sheet.text or "")
    for element in root.iter():
        for name in ("style", "fill", "stroke", "stop-color"):
            if "(" in (value := element.get(name, "")):
                element.set(name, simple(value))


def _local(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _number(length: str) -> float:
    return float(found[0]) if (found := re.match(r"-?\d+(?:\.\d+)?", length)) else 0.0
