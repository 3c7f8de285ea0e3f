"""From the address in a page to the picture that it names. Nothing is ever fetched."""

import base64
import os
import re
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from tellwise.errors import ImageError
from tellwise.pages.site import Site

_REMOTE = re.compile(r"//|(?!file:)[a-z][a-z0-9+.-]+:", re.IGNORECASE)
_ON_A_DISK = re.compile(r"file:|[a-z]:/", re.IGNORECASE)
_DATA = re.compile(r"data:([^,]*),([^#]*)", re.IGNORECASE)
_SVG = "it is an SVG, which the model cannot see"
_OUTSIDE = "its path leads outside the root"


def locate(address: str, base: str, page: Path, site: Site) -> Path | bytes:
    """The real path of a file in the site, or the content of a data: address.

    Raises:
        ImageError: with why there is neither.
    """
    if data := _DATA.match(address):
        return _decoded(data[1].lower(), data[2])
    path = _path_of(address)
    if base and not path.startswith("/"):
        folder, slash, _ = _path_of(base).rpartition("/")
        path = folder + slash + path
    if "\0" in path:
        raise ImageError("its address is not a valid path")
    start = site.root if path.startswith("/") else os.path.realpath(page.parent)
    # A browser resolves .. in the address, before any link on the disk is followed.
    file = Path(os.path.realpath(os.path.normpath(Path(start, path.lstrip("/")))))
    if not site.holds(file):
        raise ImageError(_OUTSIDE)
    if file.suffix.lower() in (".svg", ".svgz"):
        raise ImageError(_SVG)
    if not os.path.isfile(file):
        hint = " (--root sets where / leads)" if path.startswith("/") else ""
        raise ImageError(f"its file is not found{hint}")
    return file


def _path_of(address: str) -> str:
    address = re.sub(r"[\t\n\r]", "", address).replace("\\", "/")  # as browsers do
    if _ON_A_DISK.match(address):
        raise ImageError(_OUTSIDE)
    if _REMOTE.match(address):
        raise ImageError("it is remote, and nothing is fetched")
    return unquote(re.split("[?#]", address, maxsplit=1)[0])


def _decoded(media_type: str, payload: str) -> bytes:
    if media_type.startswith("image/svg"):
        raise ImageError(_SVG)
    data = unquote_to_bytes(payload)
    try:
        return base64.b64decode(data + b"==") if media_type.endswith(";base64") else data
    except ValueError as error:
        raise ImageError("its data: address is damaged") from error
