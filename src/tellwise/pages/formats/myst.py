"""MyST's directives, in which Sphinx and Jupyter Book pages keep their images: ```{figure}."""

import json
import re
from collections.abc import Iterator
from functools import partial

from tellwise.pages.formats.markup import Embed, Native
from tellwise.pages.gaps import Slot
from tellwise.pages.traced import Edit

_IMAGES = ("image", "figure")
# What these hold is Markdown. In any other fence it may be code.
_CONTAINERS = frozenset(
    """admonition attention caution danger error hint important note seealso tip warning aside card
    container div dropdown epigraph grid grid-item grid-item-card list-table margin only sidebar
    tab tab-item tab-set tabbed toggle topic""".split()
)
_ANY = re.compile(r"[`~:]{3} ?\{")
_FENCE = re.compile(
    r"""^(?P<margin> (?: [ \t>] | [-*+][ ] | \d+[.)][ ] )*+ ) (?P<fence> `{3,}+ | ~{3,}+ | :{3,}+ )
    (?: [ ]? \{ (?P<name> [\w-]+ ) \} )? (?P<argument> [^`\n]* )$""",
    re.VERBOSE | re.MULTILINE,
)
_OPTIONS = re.compile(
    r"(?P<yaml>\n[ \t>]*-{3,}[ \t]*$)(?:\n.*)*?\n[ \t>]*-{3,}[ \t]*$|(?:\n[ \t>]*:[\w-]+:.*)*",
    re.MULTILINE,
)
_OPTION = re.compile(r"^[ \t>]*:?([\w-]+):(.*)", re.MULTILINE)
_PLAIN_IN_YAML = re.compile(r"[^\W\d_](?:[^:#]|:(?=\S))*")


def directives(text: str) -> Iterator[Edit | Embed]:
    """Each image, and edits that take away the fences around other Markdown."""
    fences = _FENCE.finditer(text) if _ANY.search(text) else iter(())
    around: list[re.Match[str]] = []
    done = 0
    for opening in fences:
        if opening.start() < done:
            continue
        start, name = opening.start("fence"), opening["name"]
        if around and _closes(opening, around[-1]):
            around.pop()
            yield Edit(start, opening.end(), "")
        elif name in _CONTAINERS:
            around.append(opening)
            yield Edit(start, done := _options(opening, len(text)).end(), "")
        elif name or opening["fence"][0] != ":":
            closing = next((each for each in fences if _closes(each, opening)), None)
            if closing and name in _IMAGES:
                yield Embed(start, closing.end(), _image(opening, closing.start() - 1))


def _closes(line: re.Match[str], opening: re.Match[str]) -> bool:
    is_bare = not (line["name"] or line["argument"].strip())
    return is_bare and line["fence"].startswith(opening["fence"])


def _options(opening: re.Match[str], end: int) -> re.Match[str]:
    options = _OPTIONS.match(opening.string, opening.end(), end)
    assert options
    return options


def _image(opening: re.Match[str], end: int) -> Native:
    text, options = opening.string, _options(opening, end)
    found = {each[1]: each for each in _OPTION.finditer(text, *options.span())}
    values = {name: each[2].strip().strip("\"'") for name, each in found.items()}
    if "alt" in found:
        slot = Slot(*found["alt"].span(2), partial(_option, ""))
    else:
        at, name = (options.end("yaml"), "alt:") if options["yaml"] else (opening.end(), ":alt:")
        margin = re.sub(r"[^\s>]", " ", opening["margin"])
        slot = Slot(at, at, partial(_option, f"\n{margin}{name}"))
    caption = " ".join(text[options.end() : end].strip().partition("\n\n")[0].split())
    address = opening["argument"].strip()
    return Native(address, values.get("alt"), slot, caption, target=values.get("target"))


def _option(before: str, text: str) -> str:
    is_plain = _PLAIN_IN_YAML.fullmatch(text)
    return f"{before} {text if is_plain else json.dumps(text, ensure_ascii=False)}"
