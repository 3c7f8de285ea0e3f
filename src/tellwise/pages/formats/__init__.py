"""The formats that are read, by their files' suffixes. A parser is imported when it is needed."""

import re
from collections.abc import Callable
from pathlib import Path

from tellwise.pages.archive import Archive
from tellwise.pages.formats.epub import epub, xhtml
from tellwise.pages.formats.markup import Markup, contents_of, html
from tellwise.pages.formats.mdx import mdx
from tellwise.pages.formats.notebook import notebook
from tellwise.pages.formats.obsidian import note
from tellwise.pages.formats.powerpoint import powerpoint
from tellwise.pages.formats.quarto import quarto
from tellwise.pages.formats.templates import body_of, title_of
from tellwise.pages.formats.word import word
from tellwise.pages.gaps import Contents
from tellwise.pages.projects import vault_of

_ANY_IMAGE = re.compile(
    r"!\[|<(?:im[ga]|input|enhanced:|nuxt)|(?:image|figure) ?::|fig[.-]|image['\"]|astro:assets"
    r"|lang=['\"]?(?:pug|jade)|\{(?:image|figure)\}|\{\{[<%]\s*figure",
    re.IGNORECASE,
)


def _markdown(source: str, path: Path) -> Markup:
    return note(body_of(source), in_vault=vault_of(path.absolute().parent) is not None)


def _title(source: str, path: Path) -> str:
    """Obsidian heads a note with its file's name."""
    return title_of(source) or (path.stem if vault_of(path.absolute().parent) else "")


def _rst(source: str, _: Path) -> Markup:
    from tellwise.pages.formats.rst import rst
    from tellwise.pages.traced import Traced

    page = Traced(source).replaced(re.compile(r"\r\n?"), "\n").replaced(re.compile("^\ufeff"), "")
    return rst(page)


def _jsx(source: str, _: Path) -> Markup:
    from tellwise.pages.formats.jsx import jsx

    return jsx(source)


def _component(source: str, path: Path) -> Markup:
    from tellwise.pages.formats.components import component

    suffix = path.suffix.lower()
    return component(
        source, "vue" if suffix == ".vue" else "astro" if suffix == ".astro" else "svelte"
    )


_MARKUP: dict[str, Callable[[str, Path], Markup]] = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), _markdown),
    ".mdx": lambda source, _: mdx(body_of(source)),
    ".qmd": lambda source, _: quarto(body_of(source)),
    **dict.fromkeys((".html", ".htm"), lambda source, _: html(body_of(source), source)),
    **dict.fromkeys((".rst", ".rest"), _rst),
    **dict.fromkeys((".jsx", ".tsx", ".js"), _jsx),
    **dict.fromkeys((".vue", ".svelte", ".astro"), _component),
}
_WHOLE: dict[str, Callable[[str], Contents]] = {".ipynb": notebook, ".xhtml": xhtml}
ZIPPED: dict[str, Callable[[Archive], Contents]] = {
    **dict.fromkeys((".docx", ".docm", ".dotx", ".dotm"), word),
    **dict.fromkeys((".pptx", ".pptm", ".ppsx", ".ppsm", ".potx", ".potm"), powerpoint),
    ".epub": epub,
}
SUFFIXES = (*_MARKUP, *_WHOLE, *ZIPPED)


def read_text(source: str, path: Path) -> Contents:
    """For any format that is not zipped."""
    if read := _WHOLE.get(suffix := path.suffix.lower()):
        return read(source)
    if not _ANY_IMAGE.search(source):
        return Contents([], [])
    return contents_of(_MARKUP[suffix](source, path), source, _title(source, path))
