"""What a site generator takes out of a page, or fills in, before any markup is parsed."""

import re
from collections.abc import Iterator

from tellwise.pages.traced import Edit, Traced

# Stands for an expression. As a plain word, it is valid in a tag, an address or a sentence.
HOLE = "tellwisetemplatehole"
# Stands for one that gives the site's own address, such as {{ site.baseurl }}.
SITE = f"{HOLE}site"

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
_SITE_ADDRESS = re.compile(
    r"""\{\{-?\s*(?:site\.(?:baseurl|url|github\.url)|base_(?:url|path)|\$?\.?site\.baseurl)
    \s*(?:\|\s*(?:relative|absolute)_url\s*)?-?\}\}""",
    re.VERBOSE | re.IGNORECASE,
)
_PATH = r"""(?P<path>[^\s"'{}()<>|%]+(?:%\w\w[^\s"'{}()<>|%]*)*)"""
_TO_URL = r"(?:relative_url|absolute_url|relURL|absURL|url|prepend:\s*site\.(?:base)?url)"
_PATHS_IN_SITE = [
    re.compile(rf"""\{{\{{-?\s*["']{_PATH}["'](?:\s*\|\s*{_TO_URL})+\s*-?\}}\}}"""),
    re.compile(rf"""\{{\{{-?\s*(?:rel|abs)URL\s+"{_PATH}"\s*-?\}}\}}"""),
    re.compile(rf"\{{%-?\s*link\s+{_PATH}\s*-?%\}}"),
]
_FROM_SITE = re.compile(f"^(?:{SITE}/*)+")
_TITLE = re.compile(r"""^title[ \t]*[:=][ \t]*(?![>|])(["']?)(.*)\1[ \t]*$""", re.MULTILINE)


def body_of(source: str) -> Traced:
    """The page with plain line ends, and without its byte order mark or front matter."""
    page = Traced(source).replaced(_LINE_END, "\n")
    if head := _HEAD.match(page.text):
        page = page.edited([Edit(*head.span(), "")])
    return page.replaced(_RAW_TAG, "")


def title_of(source: str) -> str:
    """The one in its front matter, which the page's layout shows as its heading."""
    head = _HEAD.match(_LINE_END.sub("\n", source))
    return title[2] if head and (title := _TITLE.search(head[0])) else ""


def resolved(address: str) -> str:
    """With a slash for the site's own address, and `{...}` for any other expression."""
    return _FROM_SITE.sub("/", address).replace(SITE, HOLE).replace(HOLE, "{...}")


def without_holes(text: str) -> str:
    return text.replace(SITE, "").replace(HOLE, "")


def may_hold_expressions(text: str) -> bool:
    return bool(_OPENING.search(text))


def expressions(text: str) -> Iterator[Edit]:
    """A hole for each expression of Jinja, Liquid, Hugo, Handlebars, ERB or PHP."""
    for match in _EXPRESSION.finditer(text):
        if match[1]:
            # Markdown knows a tag only if a space follows each quoted value.
            space = " " if text.endswith(('"', "'"), 0, match.start()) else ""
            yield Edit(*match.span(), space + _stand_in(match[1]))


def _stand_in(expression: str) -> str:
    if _SITE_ADDRESS.fullmatch(expression):
        return SITE
    paths = (pattern.fullmatch(expression) for pattern in _PATHS_IN_SITE)
    return next(
        (f"{SITE}/{path['path']}" for path in paths if path and ":" not in path["path"]), HOLE
    )
