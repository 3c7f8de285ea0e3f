"""What a site generator takes out of a page, or fills in, before any markup is parsed."""

import re
from collections.abc import Iterator

from tellwise.pages.traced import Edit, Traced

# Stands for an expression. As a plain word, it is valid in a tag, an address or a sentence.
HOLE = "tellwisetemplatehole"

_LINE_END = re.compile(r"\r\n?")
_HEAD = re.compile(
    r"""
    \ufeff?(?:
        ---[ \t]*\n (?=\s*(?:[#{]|[\w"'][^\n:]*:)) .*? \n(?:---|\.\.\.)[ \t]*$
      | \+\+\+[ \t]*\n .*? \n\+\+\+[ \t]*$
    )
    | \ufeff
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_RAW_TAG = re.compile(r"\{%-?\s*(?:end)?raw\s*-?%\}")  # often on a fence's own line


def _between(opening: str, closing: str, never: str = "(?!)") -> str:
    # Stopping at the next opening keeps a page full of unclosed ones linear.
    return f"{opening}(?:(?!{opening}|{never}).)*?{closing}"


_BLOCKS = "comment|highlight|codeblock"
_EXPRESSIONS = (
    _between(rf"\{{%-?\s*(?:{_BLOCKS})\b", rf"\{{%-?\s*end(?:{_BLOCKS})\s*-?%\}}"),
    _between(rf"\{{\{{[<%]\s*(?:{_BLOCKS})\b", rf"\{{\{{[<%]\s*/\s*(?:{_BLOCKS})\s*[>%]\}}\}}"),
    _between(r"\{\{-?\s*/\*", r"\*/\s*-?\}\}"),
    _between(r"\{\{!--", r"--\}\}"),
    _between(r"\{\{", r"\}\}\}?", never=r"\n\s*\n"),
    _between(r"\{%", r"%\}"),
    _between(r"\{#(?![\w:.-]+\})", r"#\}"),  # but {#name} is a heading's anchor
    _between("<%", "%>"),
    _between(r"<\?(?:php\b|=)", r"\?>"),
)
# Braces in these are not expressions, and to pair one with a later brace would hide markup.
_LITERALS = (
    _between("<!--", "-->"),
    *(_between(rf"<{tag}\b", f"</{tag}") for tag in ("script", "style", "code")),
)
_EXPRESSION = re.compile(
    f"(?=[<{{])(?:({'|'.join(_EXPRESSIONS)})|{'|'.join(_LITERALS)})", re.DOTALL | re.IGNORECASE
)
_OPENING = re.compile(r"\{[{%#]|<[%?]")


def body_of(source: str) -> Traced:
    """The page with plain line ends, and without its byte order mark or front matter."""
    page = Traced(source).replaced(_LINE_END, "\n")
    if head := _HEAD.match(page.text):
        page = page.edited([Edit(*head.span(), "")])
    return page.replaced(_RAW_TAG, "")


def may_hold_expressions(text: str) -> bool:
    return bool(_OPENING.search(text))


def expressions(text: str) -> Iterator[Edit]:
    """A hole for each expression of Jinja, Liquid, Hugo, Handlebars, ERB or PHP."""
    for match in _EXPRESSION.finditer(text):
        if match[1]:
            # Markdown knows a tag only if a space follows each quoted value.
            space = " " if text.endswith(('"', "'"), 0, match.start()) else ""
            yield Edit(*match.span(), space + HOLE)
