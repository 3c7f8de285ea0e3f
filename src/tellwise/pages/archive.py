"""Zipped documents: read within limits, and copied with some of their members replaced."""

import copy
import posixpath
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

from tellwise.errors import DataError
from tellwise.pages.encoding import LARGEST_MEGABYTES, decoded

# Growth, because a talk's videos are large but are stored as they are.
MOST_GROWTH_MEGABYTES = 200
LARGEST_PICTURE_MEGABYTES = 200
MOST_MEMBERS = 20_000

_OLE = b"\xd0\xcf\x11\xe0"
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile cannot bound what others unpack to
_ENCRYPTED = 0x1
_SIGNATURES = ("_xmlsignatures/", "meta-inf/signatures.xml")


@dataclass(frozen=True)
class Packed:
    """A picture in a zipped document. It is unpacked only when it is needed."""

    path: Path
    name: str

    def read(self) -> bytes:
        with open_archive(self.path) as archive:
            return archive.content(self.name, LARGEST_PICTURE_MEGABYTES)


class Archive:
    """Members are found in any case, and with or without percent-encoding, as Office finds them."""

    def __init__(self, path: Path, file: zipfile.ZipFile) -> None:
        self._path, self._file = path, file
        self._members = {_key(each.filename): each for each in file.infolist()}
        self._members |= {each.filename: each for each in file.infolist()}
        self.texts: dict[str, str] = {}
        """Each member that `text` has read."""

    @property
    def is_signed(self) -> bool:
        return any(name.startswith(_SIGNATURES) for name in self._members)

    def find(self, address: str, beside: str = "") -> str | None:
        """The name of the member that an address in another one leads to, if there is one."""
        name = posixpath.normpath(posixpath.join("/", posixpath.dirname(beside), address))[1:]
        member = self._members.get(unquote(name)) or self._members.get(_key(name))
        return member.filename if member else None

    def require(self, address: str, beside: str = "") -> str:
        if name := self.find(address, beside):
            return name
        raise DataError(f"damaged, or of another format than its name says: it has no {address}")

    def packed(self, name: str) -> Packed:
        return Packed(self._path, name)

    def content(self, name: str, most_megabytes: int) -> bytes:
        member = self._members[self.require(name)]
        if member.file_size > most_megabytes * 1e6:
            raise DataError(f"{name} is larger than {most_megabytes} MB unpacked")
        with self._file.open(member) as file:
            return file.read(member.file_size + 1)  # with no size, a false header has no limit

    def text(self, name: str) -> str:
        if name not in self.texts:
            content = self.content(name, LARGEST_MEGABYTES)
            with naming(name):
                self.texts[name] = decoded(content)
        return self.texts[name]

    def copy_to(self, output: BinaryIO, replaced: Mapping[str, str]) -> None:
        """Every member keeps its place, date and compression, which EPUB requires of its first."""
        with zipfile.ZipFile(output, "w") as new:
            new.comment = self._file.comment
            for member in self._file.infolist():
                with new.open(copy.copy(member), "w") as target:
                    if member.filename in replaced:
                        target.write(replaced[member.filename].encode())
                    else:
                        with self._file.open(member) as source:
                            shutil.copyfileobj(source, target)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with path.open("rb") as file:
        if file.read(len(_OLE)) == _OLE:
            raise DataError("it has a password, or is in the format of Office 2003")
        try:
            with zipfile.ZipFile(file) as archive:
                _check(archive.infolist(), path.stat().st_size)
                yield Archive(path, archive)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as e:
            raise DataError(f"truncated, damaged or not a zipped document ({e})") from e


@contextmanager
def naming(part: str) -> Iterator[None]:
    """Say in which part of a document an error lies."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{part}: {error}") from error


def _check(members: list[zipfile.ZipInfo], size: int) -> None:
    if len(members) > MOST_MEMBERS:
        raise DataError(f"it holds over {MOST_MEMBERS:,} files")
    if (unpacked := sum(each.file_size for each in members)) - size > MOST_GROWTH_MEGABYTES * 1e6:
        raise DataError(
            f"too large unpacked: {unpacked / 1e6:,.0f} MB, "
            f"and the limit is {MOST_GROWTH_MEGABYTES} MB more than its own size"
        )
    if any(each.flag_bits & _ENCRYPTED for each in members):
        raise DataError("it has a password")
    if any(each.compress_type not in _METHODS for each in members):
        raise DataError("it is compressed in a way that its format does not allow")
    if len({each.filename for each in members}) < len(members):
        raise DataError("damaged: it holds two files of one name")


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").casefold()
