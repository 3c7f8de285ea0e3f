"""The tags of JSX, Vue, Svelte and Astro as plain HTML."""

from collections.abc import Container, Iterator, Sequence
from html import escape
from typing import NamedTuple

from tellwise.pages.formats.templates import HOLE
from tellwise.pages.traced import Piece

VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())

_LINKS = frozenset("Link NavLink NuxtLink nuxt-link RouterLink router-link".split())
_IMAGES = frozenset("enhanced:img NuxtImg nuxt-img NuxtPicture nuxt-picture".split())
# HTML's parser would take what these hold for text, move it, or find an <img> in <image>.
_UNLIKE_HTML = frozenset("image template iframe noscript select html head body frameset".split())


class Attribute(NamedTuple):
    name: str
    """HOLE if an expression gives it, or gives several attributes."""
    value: str
    """As in HTML, with HOLE for what is known only when the code runs."""
    start: int
    end: int


def html_name(name: str, image_components: Container[str]) -> str:
    """A component's content is read as if the component were not there."""
    if name in _IMAGES or name in image_components:
        return "img"
    if name in _LINKS:
        return "a"
    return name if name.isalnum() and name.islower() and name not in _UNLIKE_HTML else "span"


def opening(name: str, start: int, attributes: Sequence[Attribute]) -> Iterator[Piece]:
    """Each attribute starts and ends where it does in the file."""
    yield Piece(f"<{name}", start)
    for each in attributes:
        own = "href" if (name, each.name) == ("a", "to") else escape(each.name)
        value = each.value.replace('"', "&quot;")
        yield from (
            Piece(" ", start),
            Piece(f'{own}="{value}', each.start),
            Piece('"', each.end - 1),
        )
    yield Piece(">", start)


def closing(name: str, start: int) -> Piece:
    return Piece("" if name in VOID else f"</{name}>", start)


def computed(name: str, value: str | None, expression: str) -> str:
    """The value of an attribute that is an expression."""
    if name == "aria-hidden" and expression.strip() in ("true", "false"):
        return expression.strip()
    # Text in a constant is set another way, and is not for Tellwise to judge.
    return HOLE if value is None or (name == "alt" and value) else escape(value)
