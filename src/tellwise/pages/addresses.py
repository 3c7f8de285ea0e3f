"""From the address in a page to the picture that it names. Nothing is ever fetched."""

import base64
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from tellwise.errors import ImageError
from tellwise.pages.archive import Packed
from tellwise.pages.gaps import Gap
from tellwise.pages.projects import from_alias, from_root, mkdocs_of, vault_of
from tellwise.pages.site import Site

_REMOTE = re.compile(r"//|(?!file:)[a-z][a-z0-9+.-]+:", re.IGNORECASE)
_ON_A_DISK = re.compile(r"file:|[a-z]:/", re.IGNORECASE)
_DATA = re.compile(r"data:([^,]*),([^#]*)", re.IGNORECASE)
_OUTSIDE = "its path leads outside the root"
_FOR_ANY_SUFFIX = (".svg", ".png", ".gif", ".jpg", ".jpeg")  # as Sphinx tries them for HTML
_COMPONENTS = (".js", ".jsx", ".tsx", ".vue", ".svelte", ".astro")


def locate(gap: Gap, page: Path, site: Site) -> Path | bytes | Packed:
    """The real path of a file in the site, or a picture that the page itself holds.

    Raises:
        ImageError: with why there is neither.
    """
    if gap.embedded is not None:
        return gap.embedded
    if data := _DATA.match(gap.address):
        return _decoded(data[1].lower(), data[2])
    path = gap.address if gap.lookup == "name" else _path_of(gap.address)
    if gap.base and not path.startswith("/"):
        folder, slash, _ = _path_of(gap.base).rpartition("/")
        path = folder + slash + path
    if "\0" in path:
        raise ImageError("its address is not a valid path")
    page = Path(os.path.realpath(page.parent), page.name)
    # A browser resolves .. in the address, before any link on the disk is followed.
    files = (
        Path(os.path.realpath(os.path.normpath(each))) for each in _tried(path, gap, page, site)
    )
    outside = []
    for file in files:
        if site.holds(file) and os.path.isfile(file):
            return file
        outside.append(not site.holds(file))
    if all(outside) or (any(outside) and not path.startswith("/")):
        raise ImageError(f"{_OUTSIDE} (--root sets it)")
    raise ImageError(f"its file is not found{_hint(path, gap, page)}")


def _tried(path: str, gap: Gap, page: Path, site: Site) -> Iterator[Path]:
    folder = page.parent
    if path.endswith(".*"):
        for suffix in _FOR_ANY_SUFFIX:
            yield from _tried(path[:-2] + suffix, gap, page, site)
    elif path.startswith("/"):
        path = path.lstrip("/")
        served = [*from_root(path, folder)]
        yield from [site.root / path, *served] if site.is_rooted else [*served, site.root / path]
    elif served_from := _served_from(gap, page):
        yield served_from / path
    elif aliased := [*from_alias(path, folder)]:
        yield from aliased
    else:
        yield folder / path
        if (vault := vault_of(folder)) or gap.lookup == "name":
            yield from site.named(path, vault)
        elif page.suffix.lower() in _COMPONENTS and not path.startswith("."):
            yield from filter(site.holds, from_root(path, folder))


def _served_from(gap: Gap, page: Path) -> Path | None:
    """MkDocs rewrites the address of a Markdown image, but leaves a tag's as it is."""
    if gap.lookup == "url" and page.suffix.lower() in (".md", ".markdown"):
        return mkdocs.folder_of(page) if (mkdocs := mkdocs_of(page.parent)) else None
    return None


def _hint(path: str, gap: Gap, page: Path) -> str:
    if path.startswith("/"):
        return " (--root sets where / leads)"
    if _served_from(gap, page) not in (None, page.parent):
        return f" (MkDocs serves this page as {page.stem}/, and a tag's address starts there)"
    return ""


def _path_of(address: str) -> str:
    address = re.sub(r"[\t\n\r]", "", address).replace("\\", "/")  # as browsers do
    if _ON_A_DISK.match(address):
        raise ImageError(_OUTSIDE)
    if _REMOTE.match(address):
        raise ImageError("it is remote, and nothing is fetched")
    return unquote(re.split("[?#]", address, maxsplit=1)[0])


def _decoded(media_type: str, payload: str) -> bytes:
    data = unquote_to_bytes(payload)
    try:
        return base64.b64decode(data + b"==") if media_type.endswith(";base64") else data
    except ValueError as error:
        raise ImageError("its data: address is damaged") from error
