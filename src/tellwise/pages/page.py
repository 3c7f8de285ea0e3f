"""One file: read exactly, and changed nowhere but in its alt text."""

import hashlib
import os
import re
import shutil
import stat
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from tellwise.errors import DataError
from tellwise.pages.archive import open_archive
from tellwise.pages.context import Context, contexts_of
from tellwise.pages.encoding import LARGEST_MEGABYTES, decoded
from tellwise.pages.escaping import one_line
from tellwise.pages.formats import ZIPPED, read_text
from tellwise.pages.gaps import Gap
from tellwise.pages.traced import Edit, Traced
from tellwise.storage import replacing

_LINE_END = re.compile(r"\r\n?|\n")


class PageError(DataError):
    """A page cannot be read or written, and is left as it is."""

    def __init__(self, path: Path, cause: str | Exception) -> None:
        self.path = path
        self.cause = (getattr(cause, "strerror", None) or "").lower() or str(cause)
        super().__init__(f"{path}: {self.cause}")


@dataclass(frozen=True, eq=False)
class Page:
    """A page of a site, or a whole document."""

    path: Path
    sources: Mapping[str, str]
    """The text of each part that has a gap. A file that is not zipped is the one part ""."""
    gaps: list[Gap]
    contexts: Mapping[Gap, Context] = field(default_factory=dict)
    digest: bytes = b""

    @classmethod
    def read(cls, path: Path, *, to_fill: bool = True) -> "Page":
        """to_fill: also find each image's context, and note the file's state for `save`."""
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):  # Opening a pipe can wait for ever.
                raise DataError("not a regular file")
            if read := ZIPPED.get(path.suffix.lower()):
                with open_archive(path) as archive:
                    digest = _digest(path) if to_fill else b""
                    gaps, flow = read(archive)
                    sources = {gap.part: archive.texts[gap.part] for gap in gaps}
            elif status.st_size > LARGEST_MEGABYTES * 1e6:
                raise DataError(f"larger than {LARGEST_MEGABYTES} MB")
            else:
                sources = {"": decoded(data := path.read_bytes())}
                digest = hashlib.sha256(data).digest()
                gaps, flow = read_text(sources[""], path)
        except (OSError, DataError) as error:
            raise PageError(path, error) from error
        return cls(path, sources, gaps, contexts_of(flow) if to_fill and gaps else {}, digest)

    @property
    def is_zipped(self) -> bool:
        return "" not in self.sources

    def line_of(self, gap: Gap) -> int | None:
        """In its part. Office's parts have no lines that a person would see."""
        if gap.part and gap.part != gap.place:
            return None
        return bisect_right(self._line_starts[gap.part], gap.offset) + 1

    def filled(self, texts: Mapping[Gap, str]) -> dict[str, str]:
        """Each part that these texts change, with them in their slots."""
        edits = defaultdict(list)
        for gap, text in texts.items():
            assert gap.slot
            edits[gap.part].append(
                Edit(gap.slot.start, gap.slot.end, gap.slot.write(one_line(text)))
            )
        return {
            part: Traced(self.sources[part]).edited(sorted(changes)).text
            for part, changes in edits.items()
        }

    def save(self, texts: Mapping[Gap, str]) -> None:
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
                    self._write(output, self.filled(texts))
                    output.flush()
                    os.fsync(output.fileno())
                if _digest(file) != self.digest:
                    raise DataError("it changed while its images were captioned; run again")
        except (OSError, DataError) as error:
            raise PageError(self.path, error) from error

    def _write(self, output: BinaryIO, parts: Mapping[str, str]) -> None:
        if not self.is_zipped:
            output.write(parts[""].encode())
            return
        with open_archive(self.path) as archive:
            if archive.is_signed:
                raise DataError("it is signed, and any change would void the signature")
            archive.copy_to(output, parts)

    @cached_property
    def _line_starts(self) -> dict[str, list[int]]:
        return {
            part: [line_end.end() for line_end in _LINE_END.finditer(source)]
            for part, source in self.sources.items()
        }


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
