"""Jupyter notebooks: the images of Markdown cells, their attachments, and cells' output figures."""

import base64
import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any
from urllib.parse import unquote

from tellwise.errors import DataError
from tellwise.pages.formats.markdown import markdown
from tellwise.pages.formats.markup import contents_of
from tellwise.pages.formats.templates import body_of
from tellwise.pages.gaps import Block, Contents, Gap, Slot
from tellwise.pages.placeholders import is_placeholder
from tellwise.pages.traced import Piece, Traced

_FIGURES = ("image/png", "image/jpeg", "image/svg+xml", "image/webp", "image/gif")
_BETWEEN = re.compile(r"[\s,:]*")
# A pair of surrogates is one character.
_RUN = re.compile(r"[^\\]+|\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u\w{4}|\\.", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_DESCRIBED_FOR_QUARTO = re.compile(r"^#\| *fig-alt:", re.MULTILINE)
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Value:
    """A JSON value that knows its place, so that the file need not be written anew."""

    source: str
    start: int
    end: int
    value: Any

    @cached_property
    def children(self) -> list["_Value"]:
        """For an object, its keys and values in turn."""
        found: list[_Value] = []
        at = self.start + 1
        while isinstance(self.value, dict | list):
            between = _BETWEEN.match(self.source, at)
            assert between
            if between.end() == self.end - 1:
                break
            value, at = _DECODER.raw_decode(self.source, between.end())
            found.append(_Value(self.source, between.end(), at, value))
        return found

    def get(self, key: str) -> "_Value | None":
        if not isinstance(self.value, dict):
            return None
        pairs = zip(self.children[::2], self.children[1::2], strict=True)
        return {name.value: value for name, value in pairs}.get(key)

    def text(self) -> Traced:
        """A string, or a list of lines."""
        pieces = []
        for line in self.children if isinstance(self.value, list) else [self]:
            for run in _RUN.finditer(self.source, line.start + 1, line.end - 1):
                text = json.loads(f'"{run[0]}"') if run[0][0] == "\\" else run[0]
                pieces.append(Piece(_SURROGATE.sub("\ufffd", text), run.start()))
        return Traced(self.source).rebuilt(pieces)


def notebook(source: str) -> Contents:
    start, end = len(source) - len(source.lstrip("\ufeff \t\r\n")), len(source.rstrip())
    try:
        root = _Value(source, start, end, json.loads(" " * start + source[start:]))
        if (cells := root.get("cells")) is None or not isinstance(cells.value, list):
            raise DataError("not a notebook of format 4; open and save it in Jupyter")
        parts = [_cell(cell, f"cell {at}") for at, cell in enumerate(cells.children, 1)]
    except (ValueError, RecursionError) as error:
        raise DataError(f"not valid JSON: {error}") from error
    except (AttributeError, KeyError, TypeError) as error:
        raise DataError("a cell is not laid out as a notebook's should be") from error
    gaps = sorted((gap for part in parts for gap in part.gaps), key=lambda gap: gap.offset)
    return Contents(gaps, chain.from_iterable(part.flow for part in parts))


def _cell(cell: _Value, place: str) -> Contents:
    if cell.value["cell_type"] == "markdown" and (source := cell.get("source")):
        return _markdown(source.text(), cell.value.get("attachments") or {}, place)
    metadata = cell.value.get("metadata", {})
    for_myst = metadata.get("mystnb", {}).get("image", {})
    code = "".join(cell.value.get("source", ""))
    if "alt" in metadata or "alt" in for_myst or _DESCRIBED_FOR_QUARTO.search(code):
        return Contents([], [])
    outputs = found.children if (found := cell.get("outputs")) else []
    gaps = [gap for at, each in enumerate(outputs, 1) if (gap := _figure(each, at, place))]
    return Contents(gaps, gaps)


def _markdown(text: Traced, attachments: dict[str, Any], place: str) -> Contents:
    def moved(gap: Gap) -> Gap:
        gap = replace(gap, offset=text.origin(gap.offset), place=place)
        if gap.address.startswith("attachment:"):
            name = gap.address.removeprefix("attachment:")
            bundle = attachments.get(name) or attachments.get(unquote(name)) or {}
            gap = _showing(gap, bundle, next(iter(bundle), ""))
            # Jupyter writes ![image.png](attachment:...) for a pasted picture.
            gap = replace(gap, is_automatic=gap.placeholder in (name, unquote(name), "image.png"))
        return _in_json(gap, text)

    contents = contents_of(markdown(body_of(text.text)), text.text)
    gaps = {gap: moved(gap) for gap in contents.gaps}
    flow = (each if isinstance(each, Block) else gaps[each] for each in contents.flow)
    return Contents(list(gaps.values()), flow)


def _in_json(gap: Gap, text: Traced) -> Gap:
    if not (slot := gap.slot):
        return gap
    start = text.origin(slot.start)
    end = start if slot.end == slot.start else text.origin(slot.end)
    write = slot.write
    moved = replace(slot, start=start, end=end, write=lambda new: _string(write(new))[1:-1])
    return replace(gap, slot=moved)


def _figure(output: _Value, number: int, place: str) -> Gap | None:
    """Its text goes where IPython's `Image(alt=...)` puts it, and nbconvert looks for it."""
    data = output.value.get("data", {})
    if not (kind := next((each for each in _FIGURES if each in data), None)):
        return None
    holder, path = output, ["metadata", kind, "alt"]
    if "alt" in output.value.get("metadata", {}):
        path.remove(kind)
    while path and (inner := holder.get(path[0])):
        holder, path = inner, path[1:]
    gap = Gap(output.start, f"output {number} ({kind})", None, place=place)
    if path and isinstance(holder.value, dict):
        return _showing(replace(gap, slot=_new_member(holder, path, output)), data, kind)
    if path:
        raise TypeError(holder.value)
    if holder.value == "" or not is_placeholder(str(holder.value), ""):
        return None
    slot = Slot(holder.start, holder.end, _string)
    return _showing(replace(gap, slot=slot, placeholder=str(holder.value)), data, kind)


def _new_member(holder: _Value, path: list[str], output: _Value) -> Slot:
    """Laid out as its neighbours are and in the order of keys, so Jupyter's next save agrees."""
    source, keys = holder.source, holder.children[::2]
    inner, outer = _margin_at(source, output.start + 1), _margin_before(source, output.end - 1)
    step = inner.removeprefix(outer)
    closing = _margin_before(source, holder.end - 1) if keys else inner
    if not keys and holder is not output and len(path) == 1 and holder != output.get("metadata"):
        closing += step
    later = next((key for key in keys if key.value > path[0]), None)

    def member(text: str) -> str:
        value = _string(text)
        for depth in range(len(path), 1, -1):
            line = f"{closing}{step * depth}{_string(path[depth - 1])}: {value}"
            value = f"{{{line}{closing}{step * (depth - 1)}}}"
        return f"{_string(path[0])}: {value}"

    if later:
        return Slot(later.start, later.start, lambda text: f"{member(text)},{closing}{step}")
    if keys:
        end = holder.children[-1].end
        return Slot(end, end, lambda text: f",{closing}{step}{member(text)}")
    return Slot(
        holder.start + 1, holder.end - 1, lambda text: closing + step + member(text) + closing
    )


def _margin_at(source: str, start: int) -> str:
    end = start
    while source[end].isspace():
        end += 1
    return source[start:end]


def _margin_before(source: str, end: int) -> str:
    """The line end and indent there."""
    start = end
    while source[start - 1].isspace():
        start -= 1
    return source[start:end]


def _showing(gap: Gap, bundle: dict[str, Any], kind: str) -> Gap:
    if kind not in bundle:
        return replace(gap, obstacle=gap.obstacle or "its attachment is not found")
    content = "".join(bundle[kind])
    try:
        is_plain = content.lstrip().startswith("<")
        data = content.encode(errors="replace") if is_plain else base64.b64decode(content + "==")
    except ValueError:
        return replace(gap, obstacle=gap.obstacle or "its data is damaged")
    return replace(gap, embedded=data)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
