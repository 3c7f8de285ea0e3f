"""The images of a page that lack alt text, as a browser would find them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from turbohtml import Element, parse

from tellwise.pages.markdown import markdown_as_html
from tellwise.pages.mdx import mdx_as_html
from tellwise.pages.placeholders import is_placeholder
from tellwise.pages.templates import HOLE, body_of, expressions, may_hold_expressions
from tellwise.pages.traced import Traced


def _html(page: Traced) -> Traced:
    return page.edited(expressions(page.text)) if may_hold_expressions(page.text) else page


READERS: dict[str, Callable[[Traced], Traced]] = {
    ".md": markdown_as_html,
    ".markdown": markdown_as_html,
    ".mdx": mdx_as_html,
    ".html": _html,
    ".htm": _html,
}

_ANY_IMAGE = re.compile(r"!\[|<im[ga]", re.IGNORECASE)
_EMPTY_BRACKET = re.compile(r"!\[[ \t]*")
_TAG_NAME = re.compile(r"<\w+")
_BOUND_ALT = re.compile(r"[:.\[]alt\]?$")  # Vue's :alt, Angular's [alt], Thymeleaf's th:alt
# Under a lazy loader, `src` is only a stand-in.
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src", "data-srcset", "srcset")


@dataclass(frozen=True)
class Slot:
    """The characters of the page that alt text replaces."""

    start: int
    end: int
    quote: str | None
    """The quote of the attribute to add; None between Markdown's brackets."""


@dataclass(frozen=True)
class Gap:
    """An image without proper alt text: it has either a slot, or an obstacle."""

    offset: int
    address: str
    base: str
    """The page's <base href>, if it has one."""
    slot: Slot | None
    obstacle: str | None
    """Why only a person can write the text."""
    placeholder: str | None
    certain: bool
    """False if a template may yet add the text."""


def find_gaps(source: str, suffix: str) -> list[Gap]:
    """In the order of the page, whose language is told by its file's suffix."""
    if not _ANY_IMAGE.search(source):
        return []
    html = READERS[suffix.lower()](body_of(source))
    document = parse(html.text, source_locations=True, allow_declarative_shadow_roots=False)
    base = document.select_one("base[href]")
    base_address = _value(base, "href") if base else ""
    gaps = (
        _gap(image, html, source, "" if HOLE in base_address else base_address)
        for image in document.select("img")
        if _lacks_text(image)
    )
    return sorted(gaps, key=lambda gap: gap.offset)


def _lacks_text(image: Element) -> bool:
    if (alt := image.attr("alt")) is not None:
        return bool(alt) and is_placeholder(alt, _address(image)[1]) and HOLE not in alt
    return not (
        _value(image, "aria-label")
        or _value(image, "aria-labelledby")
        or _value(image, "role").lower() in ("presentation", "none")
        or image.closest("[aria-hidden=true i]")
        or any(_BOUND_ALT.search(name) for name in image.attrs)
    )


def _gap(image: Element, html: Traced, source: str, base: str) -> Gap:
    assert image.source_location
    offset = html.origin(image.source_location.start_tag.start_offset)
    attribute, address = _address(image)
    placeholder = image.attr("alt")
    certain = placeholder is not None or not any(HOLE in name for name in image.attrs)
    slot, obstacle = None, next(_obstacles(image, address, certain), None)
    if not obstacle and source[offset] == "!":
        slot = Slot(offset + len("!["), _end_of(_EMPTY_BRACKET, source, offset), quote=None)
    elif not obstacle:
        span = image.source_location.attrs.get(attribute)
        end = html.origin(span.end_offset - 1) + 1 if span else _end_of(_TAG_NAME, source, offset)
        slot = Slot(end, end, quote="'" if source[end - 1] == "'" else '"')
    return Gap(offset, address.replace(HOLE, "{...}"), base, slot, obstacle, placeholder, certain)


def _end_of(pattern: re.Pattern[str], source: str, offset: int) -> int:
    match = pattern.match(source, offset)
    assert match
    return match.end()


def _obstacles(image: Element, address: str, certain: bool) -> Iterator[str]:
    if (alt := image.attr("alt")) is not None:
        yield f'its text "{alt}" is a placeholder'
    if not certain:
        yield "a template sets its attributes"
    if HOLE in address:
        yield "a template sets its address"
    if not address:
        yield "it has no address"
    if image.closest("pre, code"):
        yield "it is inside code, where a browser still shows it"
    if (control := image.closest("a[href], button")) and not _says_something(control):
        yield (
            "it is a link's only content, so its text must say where the link leads"
            if control.tag == "a"
            else "it is a button's only content, so its text must say what the button does"
        )


@lru_cache(maxsize=1)  # a link that is never closed holds every later image
def _says_something(control: Element) -> bool:
    # What a template gives may be nothing, as with {% if %}.
    return bool(control.text.replace(HOLE, "").strip()) or any(
        _value(image, "alt") for image in control.select("img")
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
