"""Quarto's Markdown, where the brackets hold a figure's caption and `fig-alt` holds its text."""

import re
from dataclasses import replace
from functools import partial

from tellwise.pages.escaping import SPECIAL_IN_HTML, quoted
from tellwise.pages.formats.markdown import Image, markdown, plain_image
from tellwise.pages.formats.markup import Markup, Native
from tellwise.pages.gaps import Slot
from tellwise.pages.traced import Edit, Traced

_VALUE = r"""(?:"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|[^\s{}"']*)"""
_ATTRIBUTE = rf"(?P<name>[\w.#:-]++)(?:=(?P<value>{_VALUE}))?"
_ATTRIBUTES = re.compile(rf"\{{(?:\s*{_ATTRIBUTE})*+(?P<end>)\s*\}}")
_DIV_FENCE = re.compile(r"^[ \t]*:::.*", re.MULTILINE)
_HEADING_ID = re.compile(r"^#.*?( \{[#.][^{}\n]*\})[ \t]*$", re.MULTILINE)
_FENCED = re.compile(r"^ *(`{3,}+)(.*)\n((?s:.*?))^ *\1`* *$", re.MULTILINE)
_CELL = re.compile(r" *\{(?!mermaid|dot)\w")
_DRAWS = re.compile(r"\bfig[.-](?:sub)?cap\b|\blabel: *[\"']?fig-")
_DESCRIBED_OR_HIDDEN = re.compile(
    r"\bfig[.-]alt\b|\b(?:eval|include|output) *[:=] *(?:false|FALSE)|\bfig[.-]show *[:=] *.?hide"
)
_LABEL = re.compile(r"\bfig-(?!cap|subcap|width|height|align|asp)[\w-]+")
_DRAWN_BY_CODE = "code draws it when the page is rendered; give its cell the option fig-alt"


def quarto(page: Traced) -> Markup:
    page = page.edited(_as_image(cell) for cell in _FENCED.finditer(page.text) if _lacks_text(cell))
    page = page.edited(Edit(*each.span(1), "") for each in _HEADING_ID.finditer(page.text))
    return markdown(page.replaced(_DIV_FENCE, ""), _image)


def _lacks_text(cell: re.Match[str]) -> bool:
    options = "\n".join([cell[2], *re.findall(r"^ *(?:#|//|%%)\|.*", cell[3], re.MULTILINE)])
    draws = _CELL.match(cell[2]) and _DRAWS.search(options)
    return bool(draws and not _DESCRIBED_OR_HIDDEN.search(options))


def _as_image(cell: re.Match[str]) -> Edit:
    label = _LABEL.search(cell[0])
    return Edit(cell.start(1), cell.end(), f"![](cell:{label[0] if label else 'figure'})\n")


def _image(image: Image) -> Native | None:
    if image.address.startswith("cell:"):
        return Native(image.address.removeprefix("cell:"), None, None, obstacle=_DRAWN_BY_CODE)
    page, native = image.page, plain_image(image)
    braces = _ATTRIBUTES.match(page, image.end)
    end = braces.end() if braces else image.end
    for attribute in re.compile(_ATTRIBUTE).finditer(page, image.end, end):
        if attribute["name"] in ("fig-alt", "alt") and attribute["value"] is not None:
            slot = Slot(*attribute.span("value"), partial(_value, "", ""))
            return Native(image.address, attribute["value"].strip("\"'"), slot, image.text)
    before = page[page.rfind("\n", 0, image.start) + 1 : image.start]
    is_figure = not before.strip(" \t>") and not page[end:].partition("\n")[0].strip()
    # Within a sentence, the brackets hold alt text as in any Markdown.
    if (native.alt and not is_figure) or page[image.end - 1] != ")":
        return native
    if braces:
        slot = Slot(braces.end("end"), braces.end("end"), partial(_value, " fig-alt=", ""))
    else:
        slot = Slot(end, end, partial(_value, "{fig-alt=", "}"))
    return replace(native, alt=None, slot=slot, title=image.text.strip() or image.title)


def _value(before: str, after: str, text: str) -> str:
    return before + quoted(text, special=SPECIAL_IN_HTML + "\\") + after
