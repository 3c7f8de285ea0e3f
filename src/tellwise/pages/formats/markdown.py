"""Markdown as the little HTML that matters here: images, links, text and the author's own tags."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from html import escape
from typing import Any, NamedTuple

from pyromark import Options, events_with_range

from tellwise.pages.encoding import Encoded
from tellwise.pages.escaping import in_brackets
from tellwise.pages.formats.hugo import figures
from tellwise.pages.formats.markup import Embed, Markup, Native, link
from tellwise.pages.formats.myst import directives
from tellwise.pages.formats.templates import HOLE, expressions, may_hold_expressions
from tellwise.pages.gaps import Slot
from tellwise.pages.traced import Edit, Piece, Traced

_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES
# An <hr> parts blocks; a </p> would also close the author's open tags.
_TAGS = {"/Link": "</a>", "Heading": "<h2>", "/Heading": "</h2>"}
_TAGS |= {"CodeBlock": "<pre>", "/CodeBlock": "</pre>", "Emphasis": "<em>", "/Emphasis": "</em>"}
_TAGS |= dict.fromkeys(("SoftBreak", "HardBreak"), " ")
_TAGS |= dict.fromkeys(("/Paragraph", "/Item", "List", "/TableCell"), "<hr>")
_RENDERED = {"Text", "Code", "Html", "InlineHtml", "/HtmlBlock", "Image", "/Image", "Link", *_TAGS}
_LINE = re.compile(r".*\n|.+")
_NO_TEXT = re.compile(r"!\[([ \t]*)(?:\n[ \t>]*)?\]")
# In ![label] and ![label][], the text also names the address.
_PLAIN_TEXT = re.compile(r"!\[([^\[\]\\`<\n]*)\](?=\(|\[[^\]])")
_ALT_IN_BRACES = re.compile(r"\{[^{}\n]*\balt=")  # Pandoc, kramdown and MkDocs: ![](a.png){alt="A"}
_ADMONITION = re.compile(
    r"^( *)(?:!!!|\?\?\?\+?|===[+!]*) +\S.*((?:\n(?:\1(?: {4}|\t).*|[ \t]*$))+)", re.MULTILINE
)
_DEEPEST_ADMONITION = 8
_BEFORE_MARKDOWN_TAG = re.compile(r"""<(?=\w+\s[^<>]*(?<=\s)markdown\b(?!=["']?0))""")

Event = tuple[str, Any, int, int]


class Image(NamedTuple):
    """An image as the parser found it, with its span in `page`."""

    page: str
    start: int
    end: int
    address: str
    title: str
    text: str


Dialect = Callable[[Image], Native | None]
"""How a kind of Markdown reads an image: None if it is no picture after all."""


def plain_image(image: Image) -> Native:
    if _ALT_IN_BRACES.match(image.page, image.end):
        return Native(image.address, HOLE, None)
    empty = _NO_TEXT.match(image.page, image.start)
    text = empty or _PLAIN_TEXT.match(image.page, image.start)
    slot = Slot(*text.span(1), in_brackets, may_be_empty=False) if text else None
    return Native(image.address, None if empty else image.text, slot, image.title)


def markdown(page: Traced, dialect: Dialect = plain_image, *, wikilinks: bool = False) -> Markup:
    natives: dict[int, Native] = {}
    page = _with_open_admonitions(page)
    page = _as_tags(page, directives(page.text), natives)
    if may_hold_expressions(page.text):
        page = _as_tags(page, figures(without_code(page.text), page.text), natives)
        page = page.edited(expressions(without_code(page.text)))
    if "markdown" in page.text:
        # After a word, <div markdown> starts no HTML block, so its content is read as Markdown.
        tags = _BEFORE_MARKDOWN_TAG.finditer(page.text)
        page = page.edited(Edit(tag.start(), tag.start(), HOLE) for tag in tags)
    markup = commonmark(page, dialect, wikilinks=wikilinks)
    return replace(markup, natives={**markup.natives, **natives})


def _as_tags(page: Traced, found: Iterable[Edit | Embed], natives: dict[int, Native]) -> Traced:
    """With a tag for each image that the parser would not know. Those are added to `natives`."""
    edits = []
    for each in found:
        if isinstance(each, Edit):
            edits.append(each)
            continue
        start, end, native = each
        natives[page.origin(start)] = native.traced(page)
        # After a word, the tag starts no HTML block.
        edits += [Edit(start, start, HOLE + native.opening), Edit(start, end, native.tag())]
        edits.append(Edit(end, end, native.closing))
    return page.edited(edits)


def commonmark(page: Traced, dialect: Dialect = plain_image, *, wikilinks: bool = False) -> Markup:
    text, pieces, natives = page.text, [], {}
    events = _events(
        text, _RENDERED, _OPTIONS | Options.ENABLE_WIKILINKS if wikilinks else _OPTIONS
    )
    for kind, content, start, end in events:
        if kind in ("Text", "Code"):
            pieces.append(Piece(escape(content), start))
        elif kind in ("Html", "InlineHtml"):
            pieces += _lines(content, text[start:end], start)
        elif kind == "/HtmlBlock":
            pieces.append(Piece("<hr>", end))  # as any next block would, it also ends an open tag
        elif kind == "Link":
            pieces.append(Piece(link(content["dest_url"]), start))
        elif kind == "Image":
            address, title = content["dest_url"], content["title"]
            if native := dialect(Image(text, start, end, address, title, _text_of_image(events))):
                natives[page.origin(start)] = native.traced(page)
                pieces.append(Piece(native.tag(), start))
        else:
            pieces.append(Piece(_TAGS[kind], start))
    return Markup(page.rebuilt(pieces), natives)


def without_code(text: str) -> str:
    """As long as `text`, with spaces for its code spans and blocks."""
    blanks = (
        Edit(start, end, " " * (end - start - 1) + ("\n" if text[end - 1] == "\n" else " "))
        for _, _, start, end in _events(text, {"Code", "CodeBlock"})
    )
    return Traced(text).edited(blanks).text


def _with_open_admonitions(page: Traced) -> Traced:
    """MkDocs indents the content of notes and tabs, which CommonMark would take for code."""
    for _ in range(_DEEPEST_ADMONITION):
        if not (blocks := list(_ADMONITION.finditer(page.text))):
            break
        prose, edits = without_code(page.text), []
        for block in blocks:
            if not prose[block.end(1)].isspace():
                edits.append(Edit(block.end(1), block.start(2), ""))
                indents = re.compile(rf"(?<=\n{block[1]})(?: {{4}}|\t)")
                edits += [
                    Edit(*each.span(), "") for each in indents.finditer(page.text, *block.span(2))
                ]
        if not edits:
            break
        page = page.edited(edits)
    return page


def _events(text: str, kinds: Container[str], options: Options = _OPTIONS) -> Iterator[Event]:
    """The parser's events as kind, content and span in characters. "/Link" ends a "Link"."""
    offset = Encoded(text).offset
    event: Any
    for event, span in events_with_range(text, options=options):
        kind, content = _only_item(event)
        if kind in ("Start", "End"):
            mark = "/" * (kind == "End")
            kind, content = _only_item(content)
            kind = mark + kind
        if kind in kinds:
            yield kind, content, offset(span["start"]), offset(span["end"])


def _only_item(value: Any) -> Any:
    return (value, None) if type(value) is str else next(iter(value.items()))


def _lines(html: str, source: str, start: int) -> Iterator[Piece]:
    """The parser drops the margin of a quote or a list, so lines are matched by their ends."""
    for line, source_line in zip(_LINE.findall(html), _LINE.findall(source), strict=False):
        start += len(source_line)
        yield Piece(line, start - len(line))


def _text_of_image(events: Iterator[Event]) -> str:
    """Uses up the events inside an image."""
    words, depth = [], 1
    for kind, content, _, _ in events:
        depth += (kind == "Image") - (kind == "/Image")
        if not depth:
            break
        if kind in ("Text", "Code", "InlineHtml"):
            words.append(content)
    return "".join(words) or " "
