"""One file: read exactly, and changed nowhere but in its alt text."""

import os
import re
import shutil
import stat
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tellwise.errors import DataError
from tellwise.pages.escaping import written
from tellwise.pages.markup import Gap, Slot, find_gaps
from tellwise.pages.traced import Edit, Traced
from tellwise.storage import replacing

LARGEST_MEGABYTES = 50

_LINE_END = re.compile(r"\r\n?|\n")
_DECLARES_UTF8 = re.compile(r"""charset\s*=\s*["']?utf-?8""", re.IGNORECASE)


class PageError(DataError):
    """A page cannot be read or written, and is left as it is."""

    def __init__(self, path: Path, cause: str | Exception) -> None:
        self.path = path
        self.cause = (getattr(cause, "strerror", None) or "").lower() or str(cause)
        super().__init__(f"{path}: {self.cause}")


@dataclass(frozen=True)
class Page:
    path: Path
    source: str
    gaps: list[Gap]

    @classmethod
    def read(cls, path: Path) -> "Page":
        try:
            source = _text_of(path)
            return cls(path, source, find_gaps(source, path.suffix))
        except (OSError, DataError) as error:
            raise PageError(path, error) from error

    def line_of(self, gap: Gap) -> int:
        return bisect_right(self._line_starts, gap.offset) + 1

    def filled(self, texts: Mapping[Slot, str]) -> str:
        """The source with these texts in their slots, which come in the page's order."""
        # A browser may read such a page as Windows-1252.
        ascii_only = (
            self.path.suffix.lower().startswith(".htm")
            and self.source.isascii()
            and not _DECLARES_UTF8.search(self.source)
        )
        edits = (
            Edit(slot.start, slot.end, written(text, slot, ascii_only=ascii_only))
            for slot, text in texts.items()
        )
        return Traced(self.source).edited(edits).text

    def save(self, source: str) -> None:
        """Replace the file whole or not at all, unless it has changed since it was read."""
        file = self.path.resolve()  # so that a link stays a link
        try:
            status = file.stat()
            if not status.st_mode & stat.S_IWUSR:
                raise DataError("it is read-only")
            with replacing(file) as draft:
                with draft.open("wb") as output:
                    if hasattr(os, "chown"):
                        with suppress(PermissionError):  # only root may give a file away
                            os.chown(draft, status.st_uid, status.st_gid)
                    shutil.copymode(file, draft)
                    output.write(source.encode())
                    output.flush()
                    os.fsync(output.fileno())
                if file.read_bytes() != self.source.encode():
                    raise DataError("it changed while its images were captioned; run again")
        except (OSError, DataError) as error:
            raise PageError(self.path, error) from error

    @cached_property
    def _line_starts(self) -> list[int]:
        return [line_end.end() for line_end in _LINE_END.finditer(self.source)]


def _text_of(path: Path) -> str:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe can wait for ever.
        raise DataError("not a regular file")
    if status.st_size > LARGEST_MEGABYTES * 1e6:
        raise DataError(f"larger than {LARGEST_MEGABYTES} MB")
    data = path.read_bytes()
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise DataError(f"not valid UTF-8 at line {line}; save it as UTF-8") from error
    if "\0" in text:
        raise DataError("not UTF-8 text: it holds zero bytes, as UTF-16 does; save it as UTF-8")
    return text
