"""EPUB books, which are zipped XHTML."""

import re
from dataclasses import replace
from functools import partial
from itertools import chain

from tellwise.errors import DataError
from tellwise.pages.archive import Archive, naming
from tellwise.pages.escaping import quoted, quoted_in_ascii
from tellwise.pages.formats.markup import Markup, contents_of
from tellwise.pages.formats.tags import VOID
from tellwise.pages.formats.xml import read_xml
from tellwise.pages.gaps import Block, Contents, Gap
from tellwise.pages.traced import Edit, Traced

_PAGE_TYPES = ("application/xhtml+xml", "text/html")

_TOKEN = re.compile(
    r"""<!--.*?(?:-->|\Z) | (?P<data> <!\[CDATA\[.*?(?:\]\]>|\Z) )
    | <(?P<name> [\w:.-]++ ) (?: [^<>"'/] | "[^"<]*" | '[^'<]*' )*+ (?P<empty> /> )""",
    re.VERBOSE | re.DOTALL,
)
_DECLARED_ENCODING = re.compile(r"""<\?xml[^>]*encoding\s*=\s*["'](?!utf-8)""", re.IGNORECASE)
_HAS_SCHEME = re.compile(r"//|[a-z][a-z0-9+.-]*:", re.IGNORECASE)


def xhtml(source: str) -> Contents:
    """To HTML's parser, <title/> would never end, and CDATA would end at its first `>`."""
    edits = (
        Edit(*token.span(), "") if token["data"] else Edit(*token.span(3), f"></{token['name']}>")
        for token in _TOKEN.finditer(source)
        if token["data"] or (token["empty"] and token["name"] not in VOID)
    )
    quoting = quoted_in_ascii if _DECLARED_ENCODING.match(source) else quoted
    markup = Markup(Traced(source).edited(edits), quoting=partial(quoting, special="&<>"))
    return contents_of(markup, source)


def epub(archive: Archive) -> Contents:
    parts = [_page(archive, name) for name in _pages(archive)]
    gaps = [gap for part in parts for gap in part.gaps]
    return Contents(gaps, chain.from_iterable(part.flow for part in parts))


def _pages(archive: Archive) -> list[str]:
    """In reading order, and then those outside it."""
    names = []
    for root in read_xml(archive, archive.require("META-INF/container.xml")).all("rootfile"):
        if root.get("media-type") in ("application/oebps-package+xml", ""):
            package = read_xml(archive, name := archive.require(root.get("full-path")))
            items = {each.get("id"): each for each in package.all("item")}
            spine = [items.get(each.get("idref")) for each in package.all("itemref")]
            names += [
                archive.require(each.get("href"), name)
                for each in (*spine, *items.values())
                if each and each.get("media-type") in _PAGE_TYPES
            ]
    if not names:
        raise DataError("it lists no page in XHTML")
    if encryption := archive.find("META-INF/encryption.xml"):
        references = read_xml(archive, encryption).all("CipherReference")
        if {archive.find(each.get("URI")) for each in references} & set(names):
            raise DataError("its pages are encrypted")
    return list(dict.fromkeys(names))


def _page(archive: Archive, name: str) -> Contents:
    def packed(gap: Gap) -> Gap:
        gap = replace(gap, part=name, place=name)
        if gap.obstacle or _HAS_SCHEME.match(gap.address):
            return gap
        if picture := archive.find(re.split("[?#]", gap.address)[0], name):
            return replace(gap, embedded=archive.packed(picture))
        return replace(gap, obstacle="its file is not in the book")

    source = archive.text(name)
    with naming(name):
        contents = xhtml(source)
    gaps = {gap: packed(gap) for gap in contents.gaps}
    flow = (each if isinstance(each, Block) else gaps[each] for each in contents.flow)
    return Contents(list(gaps.values()), flow)
