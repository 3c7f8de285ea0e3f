"""An HTML page's headings, paragraphs and captions, with its images among them."""

from collections.abc import Iterator, Mapping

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


def flow_of(document: Document, gaps: Mapping[Element, Gap], title: str) -> Iterator[Block | Gap]:
    yield Block("heading", title)
    before: Element | None = None  # the last block that had text
    waiting: list[Element] = []  # the images since then
    for item in _items(document, gaps):
        if isinstance(item, Element):
            waiting.append(item)
            continue
        element, text, inside = item
        block = Block("heading" if element.tag in _HEADINGS else "paragraph", text)
        # A card's picture stands above its heading, and does not belong to the card before.
        if waiting and block.role == "heading" and _belong(waiting[-1], element, before):
            inside.insert(0, waiting.pop())
        yield from _captioned(waiting, gaps)
        yield block
        yield from _captioned(inside, gaps)
        before, waiting = element, []
    yield from _captioned(waiting, gaps)


def _items(
    document: Document, gaps: Mapping[Element, Gap]
) -> Iterator[Element | tuple[Element, str, list[Element]]]:
    """Each run of text, with its block and the images in it; and each image outside of any."""
    silent = set(document.select(_NOT_PROSE))
    words: list[str] = []
    images: list[Element] = []
    # A node, its block, and whether its text counts. None stands for the end of a block.
    stack: list[tuple[Node | None, Element | None, bool]] = [(document, None, True)]
    while stack:
        node, block, is_prose = stack.pop()
        is_block = isinstance(node, Element) and node.tag in _BLOCKS
        if node is None or is_block:
            if block is not None and (
                text := without_holes("".join(words)).strip(_PERMALINK_SIGNS)
            ):
                yield block, text, images
            else:
                yield from images
            words, images = [], []
        if isinstance(node, Text) and is_prose:
            words.append(node.text)
        elif isinstance(node, Element):
            words += " " * (node.tag == "br")
            images += [node] * (node in gaps)
            is_prose &= node not in silent
            if is_block:
                block = node
                stack.append((None, block, is_prose))
        if node is not None:
            stack += [(child, block, is_prose) for child in reversed(list(node.children))]


def _belong(image: Element, heading: Element, before: Element | None) -> bool:
    """Whether an image and the next heading share an element that holds no earlier text."""
    around_heading = set(heading.ancestors)
    shared = next(each for each in image.ancestors if each in around_heading)
    return before is None or not (before == shared or shared in set(before.ancestors))


def _captioned(images: list[Element], gaps: Mapping[Element, Gap]) -> Iterator[Block | Gap]:
    for image in images:
        yield gaps[image]
        figure = image.closest("figure")
        caption = figure.select_one("figcaption") if figure else None
        yield Block(
            "caption", without_holes(caption.text if caption else image.attr("title") or "")
        )
