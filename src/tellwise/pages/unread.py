"""Documents that may show images, in formats that are not read. A check must not pass on them."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_DOCUMENTS = {
    "PDF": ".pdf",
    "Office 2003": ".doc .ppt .pps .xls",
    "Excel": ".xlsx .xlsm .xlsb",
    "OneNote": ".one",
    "Visio": ".vsd .vsdx",
    "InDesign": ".indd .idml",
    "OpenDocument": ".odt .odp .ods .odg .ott .otp .fodt .fodp",
    "RTF": ".rtf",
    "iWork": ".pages .numbers",
    "Kindle": ".mobi .azw3",
    "FictionBook": ".fb2",
    "DjVu": ".djvu",
    "XPS": ".xps .oxps",
    "web archive": ".mht .mhtml",
    "AsciiDoc": ".adoc .asciidoc",
    "LaTeX": ".tex .rnw",
    "Typst": ".typ",
    "Org": ".org",
    "R Markdown": ".rmd .rmarkdown",
    "Markdoc": ".mdoc",
    "Textile": ".textile",
    "DITA": ".dita",
    "DocBook": ".dbk .docbook",
    "MediaWiki": ".mediawiki .wiki",
}
_TYPES = {suffix: name for name, suffixes in _DOCUMENTS.items() for suffix in suffixes.split()}
# Files that are documents only if they hold this: a .key may as well be a private key.
_SIGNS = {".key": ("iWork", rb"\APK\x03\x04")} | dict.fromkeys(
    """.php .erb .ejs .njk .liquid .jinja .jinja2 .j2 .twig .hbs .handlebars .mustache .cshtml
    .razor .jsp .aspx .heex .gohtml .tmpl .svx .shtml""".split(),
    ("template", rb"(?i)<img\b|!\[[^\]\n]*\]\("),
)
_SIGNS |= dict.fromkeys((".pug", ".haml", ".slim"), ("template", rb"(?m)^\s*%?img\b"))
_MOST_BYTES_SEARCHED = 2_000_000
UNREAD_SUFFIXES = frozenset({*_TYPES, *_SIGNS})


@dataclass(frozen=True)
class Unread:
    path: Path
    type: str
    """As in "PDF"."""

    @classmethod
    def of(cls, path: Path) -> "Unread | None":
        if (suffix := path.suffix.lower()) in _TYPES:
            return cls(path, _TYPES[suffix])
        if suffix in _SIGNS and holds(path, _SIGNS[suffix][1]):
            return cls(path, _SIGNS[suffix][0])
        return None


def holds(path: Path, pattern: bytes) -> bool:
    """True also if the file cannot be opened, since it then may."""
    if not os.path.isfile(path):
        return False
    try:
        with path.open("rb") as file:
            return bool(re.search(pattern, file.read(_MOST_BYTES_SEARCHED)))
    except OSError:
        return True


def summary_of(documents: Iterable[Unread]) -> str:
    """As in "2 PDF (.pdf), 1 LaTeX (.tex)"."""
    counts = Counter((each.type, each.path.suffix.lower()) for each in documents)
    return ", ".join(f"{count} {name} ({suffix})" for (name, suffix), count in counts.most_common())
