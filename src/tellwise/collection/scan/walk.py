"""Walk a folder for its photos, reading only names, sizes and times."""

import errno
import os
import posixpath
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from tellwise.collection.scan.selection import Selection
from tellwise.collection.store.database import CollectionError
from tellwise.images import UNREAD_SUFFIXES
from tellwise.images.psd import PSD_SUFFIXES
from tellwise.images.raw import RAW_SUFFIXES
from tellwise.images.svg import SVG_SUFFIXES

DRAFT_PREFIX = ".tellwise-draft-"
# What a camera saves beside a RAW, and what people export from a PSD or an SVG; the best first.
_FROM_CAMERAS = (".jpg", ".jpeg", ".heic", ".heif", ".hif")
_EXPORTS = (*_FROM_CAMERAS, ".png", ".webp", ".avif", ".tif", ".tiff", ".gif")
_RENDERINGS: dict[str, tuple[str, ...]] = dict.fromkeys(RAW_SUFFIXES, _FROM_CAMERAS)
_RENDERINGS |= dict.fromkeys(PSD_SUFFIXES | SVG_SUFFIXES, _EXPORTS)
_DROPPED = {
    *(errno.EIO, errno.ESTALE, errno.ENOTCONN, errno.ENODEV, errno.ETIMEDOUT),
    *(errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ENETDOWN, errno.ENETUNREACH),
}
_SECONDS_TO_ANSWER = 30


class Found(NamedTuple):
    """A photo's file. Paths are relative, with forward slashes."""

    path: str
    size: int
    modified: int
    raws: tuple[str, ...] = ()
    """The RAW and PSD files that this one is a rendering of."""


@dataclass
class Listing:
    selection: Selection
    photos: dict[str, Found] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    """Folders that could not be listed, with the cause."""
    drafts: list[str] = field(default_factory=list)
    """Half-written files of Tellwise's."""
    passed_over: Counter[str] = field(default_factory=Counter)
    """Pictures in formats that cannot be read, by their extension."""

    def covers(self, path: str) -> bool:
        """Whether a file at that path would have been found."""
        hidden = any(path.startswith(f"{folder}/") for folder in self.unreadable)
        return not hidden and self.selection.takes(path)


class UnreachableError(CollectionError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"{folder} cannot be reached; if it is on a share or a drive that dropped, "
            "reconnect it and run again"
        )


def scan(folder: Path, selection: Selection | None = None) -> Listing:
    """Links are followed, but no folder is listed twice, nor one above the top."""
    listing = Listing(selection or Selection())
    top = folder.resolve()
    seen = {str(parent) for parent in top.parents}
    waiting = deque([""])
    while waiting:
        relative = waiting.popleft()
        if (real := os.path.realpath(top / relative)) in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(real) as entries:
                files, folders, links = _sorted_out(entries, relative, listing)
        except OSError as error:
            if error.errno in _DROPPED or not (relative or top.is_dir()):
                raise UnreachableError(top / relative) from error
            if not relative:
                raise CollectionError(f"cannot list {folder}: {cause_of(error)}") from error
            require_reachable(top)
            listing.unreadable[relative] = cause_of(error)
            continue
        listing.photos.update((photo.path, photo) for photo in _paired(files))
        waiting.extendleft(sorted(folders, reverse=True))
        waiting.extend(sorted(links))  # Last, so that a folder is known by its own name.
    return listing


def require_reachable(folder: Path) -> None:
    """Stop if a folder that had files is gone, silent, or as empty as a bare mount point."""
    answered = threading.Event()

    def look() -> None:
        with suppress(OSError), os.scandir(folder) as entries:
            if any(entries):
                answered.set()

    looker = threading.Thread(target=look, daemon=True)
    looker.start()
    looker.join(_SECONDS_TO_ANSWER)
    if not answered.is_set():
        raise UnreachableError(folder)


def cause_of(error: OSError) -> str:
    return error.strerror.lower() if error.strerror else str(error)


def are_twins(one: str, other: str) -> bool:
    """Whether two files of one stem are a RAW, a PSD or an SVG and its rendering."""
    return _renders(one, other) or _renders(other, one)


def stem_of(path: str) -> str:
    return posixpath.splitext(path)[0]


def _renders(rendering: str, original: str) -> bool:
    return _suffix(rendering) in _RENDERINGS.get(_suffix(original), ())


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def _sorted_out(
    entries: Iterator[os.DirEntry[str]], folder: str, listing: Listing
) -> tuple[list[Found], list[str], list[str]]:
    files: list[Found] = []
    folders: list[str] = []
    links: list[str] = []
    for entry in entries:
        path = f"{folder}/{entry.name}" if folder else entry.name
        is_link = entry.is_symlink()
        if entry.name.startswith(DRAFT_PREFIX):
            listing.drafts.append(path)
        elif os.path.isdir(entry) if is_link else entry.is_dir():
            if listing.selection.enters(path):
                (links if is_link else folders).append(path)
        elif listing.selection.takes(path):
            try:
                status = entry.stat()
                files.append(Found(path, status.st_size, status.st_mtime_ns))
            except OSError:  # Such as a broken link. Decoding names the cause.
                files.append(Found(path, 0, 0))
        elif _is_unread_picture(path, listing.selection):
            listing.passed_over[_suffix(path)] += 1
    return files, folders, links


def _is_unread_picture(path: str, selection: Selection) -> bool:
    """Whether only its format keeps it out: it is not hidden or excluded, and would be included."""
    is_picture = _suffix(path) in UNREAD_SUFFIXES
    return is_picture and selection.enters(path) and selection.takes(f"{path}.apng")


def _paired(files: list[Found]) -> Iterator[Found]:
    by_stem = defaultdict(list)
    for file in sorted(files):
        by_stem[stem_of(file.path)].append(file)
    for group in by_stem.values():
        pairs = permutations(group, 2)
        renderings = [file for file, other in pairs if _renders(file.path, other.path)]
        if not renderings:
            yield from group
            continue
        best = min(renderings, key=lambda file: _EXPORTS.index(_suffix(file.path)))
        raws = tuple(file.path for file in group if _renders(best.path, file.path))
        yield best._replace(raws=raws)
        yield from (file for file in group if file is not best and file.path not in raws)
