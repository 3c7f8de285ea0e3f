"""Cut what is left to caption into pieces, without opening a photo or a shard."""

import hashlib
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tellwise.collection.cluster.parts import Parts
from tellwise.collection.cluster.shards import COMPRESSED_SUFFIXES, SHARD_SUFFIXES
from tellwise.collection.report import Report
from tellwise.collection.scan.selection import Selection
from tellwise.collection.scan.walk import Found, scan
from tellwise.collection.store.database import packed
from tellwise.errors import RequestError
from tellwise.images import IMAGE_SUFFIXES

_LOOSE = "photos"
_COMPRESSED = {suffix[suffix.rindex(".") :] for suffix in COMPRESSED_SUFFIXES}
_PIECES_A_SOURCE = 16
_PHOTOS_AT_ONCE, _MOST_PHOTOS = 8, 1000
# A shard's parts are named by their place in it, so changing these changes the stored format.
_FEWEST_BYTES, _MOST_BYTES = 2**20, 2**28


class Piece(NamedTuple):
    """What an actor does at a time: some loose photos, or a stretch of one shard."""

    part: str
    photos: tuple[str, ...] = ()
    shard: str = ""
    stretch: tuple[int, int | None] = (0, None)
    """The images that start within these bytes. The last stretch has no end."""
    done: tuple[str, ...] = ()
    """Images of the shard that are in some part already."""


@dataclass
class Work:
    folder: Path
    pieces: list[Piece] = field(default_factory=list)
    sources: int = 0
    """Photos and shards, finished or not."""
    finished_shards: int = 0


def source_folder(source: Path) -> Path:
    """The folder that names are relative to."""
    if source.is_dir():
        return source.resolve()
    if source.is_file() and _is_shard(source.name):
        return source.parent.resolve()
    cause = "not a folder or a .tar shard" if source.exists() else "no such folder"
    raise RequestError(f"{source}: {cause}; every machine must see it at this same path")


def work_left(
    source: Path, include: Iterable[str], exclude: Iterable[str], parts: Parts, report: Report
) -> Work:
    work = Work(source_folder(source))
    if source.is_dir():
        suffixes = IMAGE_SUFFIXES | SHARD_SUFFIXES | _COMPRESSED
        listing = scan(work.folder, Selection(include, exclude, suffixes))
        report.failed |= listing.unreadable
        report.passed_over = listing.passed_over
        files = sorted(listing.photos.values())
    else:
        files = [Found(source.name, source.stat().st_size, 0)]
    written, finished = defaultdict(list), parts.finished()
    for part in parts.names():
        written[part.partition("-")[0]].append(part)
    photos = []
    for file in files:
        if _is_shard(file.path):
            left = list(_of_shard(file, written[_name_of(file.path)], finished, parts))
            work.pieces += left
            work.sources += 1
            work.finished_shards += not left
        elif file.path.lower().endswith(COMPRESSED_SUFFIXES):
            report.failed[file.path] = "a compressed shard; decompress it to a plain .tar"
        elif os.path.splitext(file.path)[1].lower() not in _COMPRESSED:
            photos.append(file.path)
    work.sources += len(photos)
    work.pieces += _of_photos(photos, written[_LOOSE], parts, report)
    return work


def _of_photos(photos: list[str], written: list[str], parts: Parts, report: Report) -> list[Piece]:
    """Parts are only ever added, so photos may come and go between runs."""
    done = set(parts.images(written)) if photos else set()
    left = [photo for photo in photos if photo not in done]
    report.skipped += len(photos) - len(left)
    groups = math.ceil(len(left) / _PIECES_A_SOURCE / _PHOTOS_AT_ONCE)
    size = min(max(groups, 1) * _PHOTOS_AT_ONCE, _MOST_PHOTOS)
    first = max((int(part.partition("-")[2]) + 1 for part in written), default=0)
    return [
        Piece(f"{_LOOSE}-{number:06}", tuple(left[start : start + size]))
        for number, start in enumerate(range(0, len(left), size), first)
    ]


def _of_shard(
    shard: Found, written: list[str], finished: set[str], parts: Parts
) -> Iterator[Piece]:
    """A finished part is known by its name, so resuming reads none of those."""
    count = min(math.ceil(shard.size / _FEWEST_BYTES), _PIECES_A_SOURCE)
    count = max(count, math.ceil(shard.size / _MOST_BYTES), 1)
    prefix = f"{_name_of(shard.path)}-{shard.size}-"
    # From when it had another size, as one that was still being downloaded does.
    earlier = [part for part in written if not part.startswith(prefix)]
    for number in range(count):
        part = f"{prefix}{number:04}"
        if part in finished:
            continue
        end = (number + 1) * shard.size // count if number + 1 < count else None
        done = tuple(parts.images([*earlier, part] if part in written else earlier))
        yield Piece(part, (), shard.path, (number * shard.size // count, end), done)


def _is_shard(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in SHARD_SUFFIXES


def _name_of(shard: str) -> str:
    return hashlib.sha256(packed(shard)).hexdigest()[:16]
