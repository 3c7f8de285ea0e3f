"""Markdown as the little HTML that matters here: images, links, text and the author's own tags."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from html import escape
from typing import Any

from pyromark import Options, events_with_range

from tellwise.pages.templates import HOLE, expressions, may_hold_expressions
from tellwise.pages.traced import Edit, Piece, Traced

_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES
_RENDERED = {"Text", "Code", "Html", "InlineHtml", "/HtmlBlock", "Link", "/Link", "Image", "/Image"}
_CONTINUATION_BYTE = re.compile(rb"[\x80-\xbf]")
_LINE = re.compile(r".*\n|.+")
_NO_TEXT = re.compile(r"!\[[ \t]*(?:\n[ \t>]*)?\]")
_ALT_IN_BRACES = re.compile(r"\{[^{}\n]*\balt=")  # Pandoc, kramdown and MkDocs: ![](a.png){alt="A"}
_ADMONITION = re.compile(
    r"^( *)(?:!!!|\?\?\?\+?|===[+!]*) +\S.*((?:\n(?:\1(?: {4}|\t).*|[ \t]*$))+)", re.MULTILINE
)
_DEEPEST_ADMONITION = 8
_BEFORE_MARKDOWN_TAG = re.compile(r"""<(?=\w+\s[^<>]*(?<=\s)markdown\b(?!=["']?0))""")

Event = tuple[str, Any, int, int]


def markdown_as_html(page: Traced) -> Traced:
    page = _with_open_admonitions(page)
    if may_hold_expressions(page.text):
        page = page.edited(expressions(without_code(page.text)))
    if "markdown" in page.text:
        # After a word, <div markdown> starts no HTML block, so its content is read as Markdown.
        tags = _BEFORE_MARKDOWN_TAG.finditer(page.text)
        page = page.edited(Edit(tag.start(), tag.start(), HOLE) for tag in tags)
    return commonmark_as_html(page)


def commonmark_as_html(page: Traced) -> Traced:
    """An image's tag has its `!` for an origin, and no `alt` if its brackets are empty."""
    return page.rebuilt(_pieces(page.text))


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


def _events(text: str, kinds: Container[str]) -> Iterator[Event]:
    """The parser's events as kind, content and span in characters. "/Link" ends a "Link"."""
    continuations = [byte.start() for byte in _CONTINUATION_BYTE.finditer(text.encode())]
    event: Any
    for event, span in events_with_range(text, options=_OPTIONS):
        if type(event) is str:
            continue
        ((kind, content),) = event.items()
        if type(content) is dict and kind == "Start":
            ((kind, content),) = content.items()
        elif kind == "End" and type(content) is str:
            kind = "/" + content
        if kind in kinds:
            start, end = span["start"], span["end"]
            start -= bisect_left(continuations, start)
            yield kind, content, start, end - bisect_left(continuations, end)


def _pieces(text: str) -> Iterator[Piece]:
    events = _events(text, _RENDERED)
    for kind, content, start, end in events:
        if kind in ("Text", "Code"):
            yield Piece(escape(content), start)
        elif kind in ("Html", "InlineHtml"):
            yield from _lines(content, text[start:end], start)
        elif kind == "/HtmlBlock":
            yield Piece("<br>", end)  # as any next block would, it ends a tag that was left open
        elif kind == "Link":
            yield Piece("<a href>", start)
        elif kind == "/Link":
            yield Piece("</a>", start)
        elif kind == "Image":
            alt = f' alt="{escape(_text_of_image(events))}"'
            if _ALT_IN_BRACES.match(text, end):
                alt = f' alt="{HOLE}"'
            elif _NO_TEXT.match(text, start):
                alt = ""
            yield Piece(f'<img src="{escape(content["dest_url"])}"{alt}>', start)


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
