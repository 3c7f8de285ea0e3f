"""MDX as CommonMark: without its JavaScript and components, its indentation or HTML blocks."""

import re
from collections.abc import Iterator

from tellwise.errors import DataError
from tellwise.pages.formats.markdown import commonmark, without_code
from tellwise.pages.formats.markup import Markup
from tellwise.pages.formats.templates import HOLE
from tellwise.pages.traced import Edit, Traced

# With its lines no longer indented, a fence must not start in a list item.
_MARGIN = re.compile(r"^[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+(?=```|~~~))?", re.MULTILINE)
_BEFORE_LEADING_TAG = re.compile(r"^(?:[ \t>]|[-*+][ \t]|\d+[.)][ \t])*+(?=<)", re.MULTILINE)
_SCRIPT_START = re.compile(
    r"""
    \\. | =\s*"[^"\n]*" | =\s*'[^'\n]*'
    | (?P<comment> <!--(?:(?!<!--).)*?--> )
    | (?P<statement> (?:\A|(?<=\A\n)|(?<=\n\n)) (?:import|export)[ {] )
    | (?P<expression> \{ )
    """,
    re.VERBOSE | re.DOTALL,
)
# A quote or slashes after a letter are the text of a nested tag: don't, https://.
_SCRIPT_TOKEN = re.compile(
    r"""
    \\. | /\*(?:(?!/\*).)*?\*/ | (?<![:\w])//[^\n]*
    | (?<!\w)'(?:\\.|[^\\'\n])*' | "(?:\\.|[^\\"\n])*" | `(?:\\.|[^\\`])*`
    | [{}] | \n[ \t]*\n | \Z
    """,
    re.VERBOSE | re.DOTALL,
)
_TAG = re.compile(r"""<(/?)([A-Za-z][\w.-]*+|(?=>))((?:[^<>"']|"[^"]*"|'[^']*')*+)>""")


def mdx(page: Traced) -> Markup:
    margins = _MARGIN.finditer(page.text)
    page = page.edited(Edit(*each.span(), ">" * each[0].count(">")) for each in margins if each[0])
    # After a word, a tag starts no HTML block, so what it holds is read as Markdown.
    starts = _BEFORE_LEADING_TAG.finditer(page.text)
    page = page.edited(Edit(each.end(), each.end(), HOLE) for each in starts)
    page = page.edited(_scripts(page.text))
    return commonmark(page.edited(_tags_unlike_html(page.text)))


def _scripts(text: str) -> Iterator[Edit]:
    prose, done = without_code(text), 0
    while found := _SCRIPT_START.search(prose, done):
        is_script = found.lastgroup in ("statement", "expression")
        done = _end_of_script(text, found.start()) if is_script else found.end()
        if found.lastgroup:
            yield Edit(found.start(), done, HOLE)


def _end_of_script(text: str, start: int) -> int:
    """An expression ends with its brace, and a statement at a blank line outside any braces."""
    depth, is_expression = 0, text[start] == "{"
    for token in _SCRIPT_TOKEN.finditer(text, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth <= 0 and (is_expression or not token[0].strip()):
            return token.end() if is_expression else token.start()
    opening = text[start : start + 40].partition("\n")[0]
    raise DataError(f"a brace is never closed, in {opening!r}")


def _tags_unlike_html(text: str) -> Iterator[Edit]:
    """HTML would take the component <Image> for <img>, and <iframe /> for one left open."""
    for tag in _TAG.finditer(without_code(text)):
        closing, name, attributes = tag.groups()
        is_empty = attributes.endswith("/")
        if name == "Link" and not is_empty:
            yield Edit(*tag.span(), "</a>" if closing else "<a href>")
        elif not name[:1].islower() or (is_empty and name not in ("img", "source")):
            yield Edit(*tag.span(), HOLE)
