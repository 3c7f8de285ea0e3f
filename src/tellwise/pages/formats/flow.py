"""An HTML page's headings, paragraphs and captions, with its images among them."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text

from tellwise.pages.formats.templates import without_holes
from tellwise.pages.gaps import Block, Gap

_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6 title".split())
_BLOCKS = _HEADINGS | frozenset(
    """address article aside blockquote body dd details div dt figure footer form header hr li main
    ol p section summary table td th tr ul""".split()
)
_NOT_PROSE = "nav, footer, script, style, pre, textarea, select, button, svg, figcaption, [hidden]"
_PERMALINK_SIGNS = " \n¶#§"
# Most sites have no <figcaption>, but a class such as wp-caption-text, or a line in italics.
_CAPTION_CLASS = re.compile(r"(?:caption|legend|(?:fig|img|pic|the)[-_]?cap)\b", re.IGNORECASE)
_SET_APART = frozenset("em i small sub sup cite".split())


class _Run(NamedTuple):
    """Text that no block interrupts."""

    block: Element
    text: str
    images: list[Element]
    is_set_apart: bool


def flow_of(document: Document, gaps: Mapping[Element, Gap], title: str) -> Iterator[Block | Gap]:
    yield Block("heading", title)
    before: Element | None = None  # the last block that had text
    waiting: list[Element] = []  # the images since then
    for item in _items(document, gaps):
        if isinstance(item, Element):
            waiting.append(item)
            continue
        element, text, inside, is_set_apart = item
        if is_set_apart and element.tag not in _HEADINGS:
            yield from _captioned([*waiting, *inside], gaps, text)
            waiting = []
            continue
        block = Block("heading" if element.tag in _HEADINGS else "paragraph", text)
        # A card's picture stands above its heading, and does not belong to the card before.
        if waiting and block.role == "heading" and _belong(waiting[-1], element, before):
            inside.insert(0, waiting.pop())
        yield from _captioned(waiting, gaps)
        yield block
        yield from _captioned(inside, gaps)
        before, waiting = element, []
    yield from _captioned(waiting, gaps)


def _items(document: Document, gaps: Mapping[Element, Gap]) -> Iterator[Element | _Run]:
    """Each run of text, and each image outside of any."""
    silent = set(document.select(_NOT_PROSE))
    words: list[str] = []
    images: list[Element] = []
    has_plain_words = False
    # A node, its block, whether its text counts, and whether that is set apart as a caption is.
    # None stands for the end of a block.
    stack: list[tuple[Node | None, Element | None, bool, bool]] = [(document, None, True, False)]
    while stack:
        node, block, is_prose, is_set_apart = stack.pop()
        is_block = isinstance(node, Element) and node.tag in _BLOCKS
        if node is None or is_block:
            if block is not None and (
                text := without_holes("".join(words)).strip(_PERMALINK_SIGNS)
            ):
                yield _Run(block, text, images, not has_plain_words)
            else:
                yield from images
            words, images, has_plain_words = [], [], False
        if isinstance(node, Text) and is_prose:
            words.append(node.text)
            has_plain_words |= not is_set_apart and bool(without_holes(node.text).strip())
        elif isinstance(node, Element):
            words += " " * (node.tag == "br")
            images += [node] * (node in gaps)
            is_prose &= node not in silent
            is_set_apart |= node.tag in _SET_APART or _is_caption(node)
            if is_block:
                block = node
                stack.append((None, block, is_prose, is_set_apart))
        if node is not None:
            stack += [(it, block, is_prose, is_set_apart) for it in reversed(list(node.children))]


def _is_caption(element: Element) -> bool:
    return bool(_CAPTION_CLASS.search(element.attr("class") or ""))


def _belong(image: Element, heading: Element, before: Element | None) -> bool:
    """Whether an image and the next heading share an element that holds no earlier text."""
    around_heading = set(heading.ancestors)
    shared = next(each for each in image.ancestors if each in around_heading)
    return before is None or not (before == shared or shared in set(before.ancestors))


def _captioned(
    images: list[Element], gaps: Mapping[Element, Gap], below: str = ""
) -> Iterator[Block | Gap]:
    for image in images:
        yield gaps[image]
        figure = image.closest("figure")
        caption = figure.select_one("figcaption") if figure else None
        text = caption.text if caption else below or image.attr("title") or ""
        yield Block("caption", without_holes(text))
