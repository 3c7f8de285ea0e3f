"""reStructuredText, as docutils parses it, with Sphinx's directives and none of their effects."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from html import escape
from itertools import accumulate
from threading import Lock
from typing import Any

from docutils import frontend, nodes, statemachine, utils
from docutils.parsers.rst import Directive, Parser, directives

from tellwise.errors import DataError
from tellwise.pages.formats.markup import Markup, Native
from tellwise.pages.gaps import Slot
from tellwise.pages.traced import Piece, Traced

# Any other directive, known or not, may hold images.
_LITERAL = frozenset(
    """code code-block sourcecode parsed-literal literalinclude include math doctest testcode
    testoutput testsetup testcleanup ipython plot graphviz graph digraph mermaid uml toctree prompt
    code-tab jupyter-execute productionlist autosummary meta role default-role index""".split()
)
_OPTION = re.compile(r"\s*:([\w-]+):(?:\s+(.*)|$)")
# On the first line of a field, a note or a footnote, a new line could not be indented under it.
_MARKER = re.compile(
    r"(?P<margin>\s*(?:(?:[-*+]|(?:\d+|#|\w)[.)])\s+)*)"
    r"(?:\.\.\s+(?:\|[^|]+\|\s+)?)?(?:image|figure) ?::",
    re.IGNORECASE,
)
_ROLE = re.compile(r":[\w:.-]+:`[~!]?([^`<]*?)\s*(?:<[^`>]*>)?`")
_IN_TABLE = "it is in a table that is drawn by hand, which a new line would break"
_lock = Lock()


class _Found(nodes.Inline, nodes.Element):
    """An image or raw HTML. It is inline so that a substitution may define it."""

    def __init__(self, *, name: str = "", row: int = 0, lines: Any = (), **more: Any) -> None:
        super().__init__(**more)
        self.name, self.row, self.lines = name, row, lines


class _AnyDirective(Directive):
    has_content = True

    def run(self) -> list[nodes.Node]:
        name, lines = self.name.lower(), self.content
        head = next((at for at, line in enumerate(lines) if not line.strip()), len(lines))
        if name in _LITERAL or not lines:
            return []
        if name in ("image", "figure", "raw"):
            row = self.state_machine.get_source_and_line(self.lineno)[1] or self.lineno
            node: nodes.Element = _Found(name=name, row=row - 1, lines=lines)
            if name != "figure":
                return [node]
            body = head
        else:
            node = nodes.container()
            has_argument = bool(self.block_text.partition("\n")[0].partition("::")[2].strip())
            body = int(has_argument and not lines[0].startswith(".. "))
            while body < head and _OPTION.match(lines[body]):
                body += 1
        self.state.nested_parse(lines[body:], self.content_offset + body, node)
        return [node]


def rst(page: Traced) -> Markup:
    reader = _Reader(page)
    try:
        pieces = list(reader.pieces(_parsed(reader.lines)))
    except RecursionError:
        raise DataError("it is nested too deeply") from None
    return Markup(page.rebuilt(pieces), reader.natives)


def _parsed(lines: list[str]) -> nodes.document:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = utils.Reporter.SEVERE_LEVEL + 1
    settings.line_length_limit = max(map(len, lines)) * settings.tab_width + 1
    document = utils.new_document("page", settings)
    # Python would also end a line at a form feed or U+2028, and the rows would not match.
    text = "\n".join(" ".join(statemachine.string2lines(line)) for line in lines)
    with _only_our_directive():
        Parser().parse(text, document)
    return document


@contextmanager
def _only_our_directive() -> Iterator[None]:
    """docutils has one registry for the process, and no way to say "any other name"."""
    with _lock:
        theirs = directives.directive
        directives.directive = lambda *_, **__: (_AnyDirective, [])
        try:
            yield
        finally:
            directives.directive = theirs


class _Reader:
    def __init__(self, page: Traced) -> None:
        self._page = page
        self.lines = page.text.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))
        self.natives: dict[int, Native] = {}

    def pieces(self, node: nodes.Node) -> Iterator[Piece]:
        if isinstance(node, _Found):
            yield from self._raw(node) if node.name == "raw" else self._image(node)
        elif isinstance(node, nodes.title | nodes.paragraph):
            tag = "h2" if isinstance(node, nodes.title) else "p"
            yield Piece(f"<{tag}>{escape(_prose(node))}</{tag}>", 0)
        elif isinstance(node, nodes.substitution_definition):
            # It is shown elsewhere, so the text here says nothing of it.
            images = [piece for child in node.children for piece in self.pieces(child)]
            yield from [Piece("<hr>", 0), *images]
        elif not isinstance(node, nodes.system_message):
            for child in node.children:
                yield from self.pieces(child)

    def _raw(self, node: _Found) -> Iterator[Piece]:
        if "html" in node.lines[0].lower().split():
            for _, row, line in list(node.lines.xitems())[1:]:
                column = max(len(self.lines[row].rstrip()) - len(line), 0)
                yield Piece(line + "\n", self._starts[row] + column)

    def _image(self, node: _Found) -> Iterator[Piece]:
        address, options, rows = _parts(node.lines)
        alt, line = options.get("alt"), self.lines[node.row]
        caption = node.next_node(nodes.paragraph)
        title = _prose(caption) if caption else ""
        native = Native(address, alt, None, title, target=options.get("target"))
        if any(isinstance(each, nodes.entry) for each in _ancestors(node)):
            native = replace(native, obstacle=_IN_TABLE)
        elif marker := _MARKER.match(line):
            native = replace(native, slot=self._slot(node, rows, marker))
        # A row of a table may hold several.
        start = self._starts[node.row] + max(line.find(address), 0)
        while self._page.origin(start) in self.natives:
            start += 1
        self.natives[self._page.origin(start)] = native.traced(self._page)
        yield from (Piece(native.opening, 0), Piece(native.tag(), start), Piece(native.closing, 0))
        for child in node.children:
            yield from () if child is caption else self.pieces(child)

    def _slot(self, node: _Found, rows: dict[str, list[int]], marker: re.Match[str]) -> Slot | None:
        if "alt" in rows:
            first, last = rows["alt"][0], rows["alt"][-1]
            start = self._starts[first] + self.lines[first].lower().index(":alt:") + len(":alt:")
            return Slot(start, self._starts[last] + len(self.lines[last]), partial(_option, ""))
        if not rows[""]:
            return None
        # docutils wants an option at the margin of the directive's other lines.
        below = (self.lines[row] for _, row, line in node.lines.xitems() if line and row > node.row)
        margins = [line[: len(line) - len(line.lstrip())] for line in below]
        margin = min(
            margins,
            key=lambda margin: len(margin.expandtabs()),
            default=re.sub(r"\S", " ", marker["margin"]) + " " * len(".. "),
        )
        end = self._starts[rows[""][-1]] + len(self.lines[rows[""][-1]])
        return Slot(end, end, partial(_option, f"\n{margin}:alt:"))


def _parts(lines: statemachine.StringList) -> tuple[str, dict[str, str], dict[str, list[int]]]:
    """A directive's argument and options, and the rows of each, with "" for the argument."""
    name = ""
    values: dict[str, list[str]] = {"": []}
    rows: dict[str, list[int]] = {"": []}
    for _, row, line in lines.xitems():
        if not line.strip():
            break
        if option := _OPTION.match(line):
            name, line = option[1].lower(), option[2] or ""
        values.setdefault(name, []).append(line.strip())
        rows.setdefault(name, []).append(row)
    address = "".join(values.pop("")).replace("\\ ", " ")
    return address, {name: " ".join(value).strip() for name, value in values.items()}, rows


def _option(before: str, text: str) -> str:
    """Its value is taken as it stands, so nothing needs an escape."""
    return f"{before} {text}" if text else before


def _prose(node: nodes.Node) -> str:
    return _ROLE.sub(r"\1", node.astext())


def _ancestors(node: nodes.Node) -> Iterator[nodes.Node]:
    while node.parent is not None:
        yield (node := node.parent)
