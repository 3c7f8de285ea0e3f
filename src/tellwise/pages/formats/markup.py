"""The images of a page that lack alt text, as a browser would find them.

Most languages are first rewritten as HTML, so that links, figures and hidden parts are understood
in one place.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from html import escape
from typing import Literal, NamedTuple

from turbohtml import Element, parse

from tellwise.pages.escaping import quoted, quoted_in_ascii
from tellwise.pages.formats.flow import flow_of
from tellwise.pages.formats.templates import (
    HOLE,
    expressions,
    may_hold_expressions,
    resolved,
    without_holes,
)
from tellwise.pages.gaps import ONLY_IN_LINK, Contents, Gap, Slot
from tellwise.pages.placeholders import has_picture_suffix, is_placeholder
from tellwise.pages.traced import Traced

_LINE_END = re.compile(r"\r\n?|\n")
_TAG_NAME = re.compile(r"<[\w:.-]+")
_BOUND_ALT = re.compile(r"[:.\[]alt\]?$")  # Vue's :alt, Angular's [alt], Thymeleaf's th:alt
# Under a lazy loader, `src` is only a stand-in.
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src", "data-srcset", "srcset")
_DECLARES_UTF8 = re.compile(r"""charset\s*=\s*["']?utf-?8""", re.IGNORECASE)
_LONGEST_SHOWN_TARGET = 100
_IS_BUTTON = "it is a button, so its text should say what the button does"

Quoting = Callable[[str, str], str]
"""From a text and a quotation mark to an attribute's value."""


@dataclass(frozen=True)
class Native:
    """An image in a language's own syntax, not in a tag."""

    address: str
    alt: str | None
    slot: Slot | None
    title: str = ""
    lookup: Literal["path", "name"] = "path"
    obstacle: str | None = None
    target: str | None = None
    """Where it leads, if it is a link too."""

    def tag(self) -> str:
        alt = "" if self.alt is None else f' alt="{escape(self.alt)}"'
        return f'<img src="{escape(self.address)}" title="{escape(self.title)}"{alt}>'

    @property
    def opening(self) -> str:
        """What stands before its tag."""
        return "" if self.target is None else link(self.target)

    @property
    def closing(self) -> str:
        return "" if self.target is None else "</a>"

    def traced(self, page: Traced) -> "Native":
        """With its slot moved from the rewritten page to the file."""
        if not self.slot:
            return self
        start, end = page.span(self.slot.start, self.slot.end)
        return replace(self, slot=replace(self.slot, start=start, end=end))


class Embed(NamedTuple):
    """An image in an extension of Markdown, and the characters that it takes up."""

    start: int
    end: int
    native: Native


@dataclass(frozen=True)
class Markup:
    """A page as HTML."""

    html: Traced
    natives: Mapping[int, Native] = field(default_factory=dict)
    """By where in the file each starts, which is also the origin of its tag."""
    quoting: Quoting = quoted


def link(address: str) -> str:
    return f'<a href="{escape(address)}">'


def html(page: Traced, source: str) -> Markup:
    if may_hold_expressions(page.text):
        page = page.edited(expressions(page.text))
    # A browser may read such a page as Windows-1252.
    is_unsure = source.isascii() and not _DECLARES_UTF8.search(source)
    return Markup(page, quoting=quoted_in_ascii if is_unsure else quoted)


def contents_of(markup: Markup, source: str, title: str = "") -> Contents:
    """title: the heading of whatever comes before the page's first."""
    # The parser would count a CRLF as one character, and a byte order mark as none.
    text = markup.html.text.replace("\r", "\n").replace("\ufeff", " ")
    document = parse(text, source_locations=True, allow_declarative_shadow_roots=False)
    base = _value(tag, "href") if (tag := document.select_one("base[href]")) else ""
    gaps = {
        image: _gap(image, markup, source, "" if HOLE in base else base)
        for image in document.select("img, input[type=image i]")
        if _lacks_text(image)
    }
    return Contents(
        sorted(gaps.values(), key=lambda gap: gap.offset), flow_of(document, gaps, title)
    )


def _lacks_text(image: Element) -> bool:
    # A button cannot be decorative.
    if (alt := image.attr("alt")) is not None and (alt or image.tag == "img"):
        return bool(alt) and is_placeholder(alt, _address(image)[1]) and HOLE not in alt
    return not (
        _value(image, "aria-label")
        or _value(image, "aria-labelledby")
        or _value(image, "role").lower() in ("presentation", "none")
        or image.closest("[aria-hidden=true i]")
        or any(_BOUND_ALT.search(name) for name in image.attrs)
    )


def _gap(image: Element, markup: Markup, source: str, base: str) -> Gap:
    assert image.source_location
    offset = markup.html.origin(image.source_location.start_tag.start_offset)
    attribute, address = _address(image)
    address, placeholder = resolved(address), image.attr("alt")
    certain = placeholder is not None or not any(HOLE in name for name in image.attrs)
    native = markup.natives.get(offset)
    if native:
        slot = native.slot and _with_line_ends_of(source, native.slot)
    else:
        slot = _slot(image, attribute, markup, source) if certain else None
    obstacle = (native and native.obstacle) or next(_obstacles(image, address, certain), None)
    return Gap(
        offset,
        address,
        slot,
        obstacle or (None if slot else "its text has no safe place in this markup"),
        caution=_IS_BUTTON if image.tag == "input" else None,
        placeholder=placeholder,
        certain=certain,
        lookup=native.lookup if native else "url",
        base=base,
    )


def _with_line_ends_of(source: str, slot: Slot) -> Slot:
    found = _LINE_END.search(source)
    line_end = found[0] if found else "\n"
    return replace(slot, write=lambda text: slot.write(text).replace("\n", line_end))


def _slot(image: Element, after: str, markup: Markup, source: str) -> Slot | None:
    """The tag's own alt attribute, or else the place after its address."""
    location = image.source_location
    assert location
    if span := location.attrs.get("alt"):
        (start, end), space = markup.html.span(span.start_offset, span.end_offset), ""
    elif span := location.attrs.get(after):
        (start, end), space = markup.html.span(span.end_offset, span.end_offset), " "
    elif name := _TAG_NAME.match(source, markup.html.origin(location.start_tag.start_offset)):
        start, end, space = name.end(), name.end(), " "
    else:
        return None
    quote, quoting = "'" if source[end - 1] == "'" else '"', markup.quoting
    return Slot(start, end, lambda text: f"{space}alt={quoting(text, quote)}", image.tag == "img")


def _obstacles(image: Element, address: str, certain: bool) -> Iterator[str]:
    if not certain:
        yield "a template sets its attributes"
    if "{...}" in address:
        yield "a template sets its address"
    if not address:
        yield "it has no address"
    if image.closest("pre, code"):
        yield "it is inside code, where a browser still shows it"
    control = image.closest("a[href], button")
    if control and not (_says_something(control) or _opens_picture(control)):
        target = resolved(_value(control, "href"))[:_LONGEST_SHOWN_TARGET]
        yield (
            ONLY_IN_LINK + f" ({target})" * (target not in ("", "{...}"))
            if control.tag == "a"
            else "it is a button's only content, so its text must say what the button does"
        )


def _opens_picture(control: Element) -> bool:
    """As a thumbnail's link does. To describe it is then to say where the link leads."""
    return has_picture_suffix(re.split("[?#]", _value(control, "href"), maxsplit=1)[0])


@lru_cache(maxsize=1)  # a link that is never closed holds every later image
def _says_something(control: Element) -> bool:
    # What a template gives may be nothing, as with {% if %}.
    return bool(without_holes(control.text).strip()) or any(
        alt and not is_placeholder(alt, _value(image, "src"))
        for image in control.select("img")
        for alt in [_value(image, "alt")]
    )


def _address(image: Element) -> tuple[str, str]:
    """Which of the image's attributes gives its address, if one does, and the address."""
    for name in _SOURCES:
        if value := _value(image, name):
            return name, _first_of(value) if name.endswith("srcset") else value
    picture = image.closest("picture")
    source = picture.select_one("source[srcset]") if picture else None
    return "", _first_of(_value(source, "srcset")) if source else ""


def _first_of(srcset: str) -> str:
    return re.split(r",?(?:\s|$)", srcset, maxsplit=1)[0]


def _value(element: Element, name: str) -> str:
    return (element.attr(name) or "").strip()
