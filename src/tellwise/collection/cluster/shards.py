"""The images in a WebDataset shard: a tar file, which is never unpacked."""

import os
import posixpath
import tarfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tellwise.collection.decoding.pool import Member
from tellwise.collection.scan.selection import Selection
from tellwise.collection.scan.walk import cause_of

SHARD_SUFFIXES = frozenset({".tar"})
COMPRESSED_SUFFIXES = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst")


class Index(NamedTuple):
    images: dict[str, Member]
    """By name. Of two with one name the later counts, as when unpacking."""
    fault: str | None
    """Why there may be more."""


def index_of(folder: Path, shard: str) -> Index:
    """Reads only the headers."""
    images: dict[str, Member] = {}
    selection, is_whole = Selection(), False
    if not os.path.isfile(folder / shard):  # Opening a pipe would wait for ever.
        return Index(images, "not a regular file")
    try:
        with (folder / shard).open("rb") as file, suppress(tarfile.TarError):
            archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
            for entry in archive:
                name = posixpath.normpath(entry.name)
                if entry.isreg() and selection.takes(name):
                    images[name] = Member(shard, entry.offset_data, entry.size)
            # tarfile takes a damaged or missing header for the end.
            file.seek(archive.offset)
            is_whole = file.read(tarfile.BLOCKSIZE) == bytes(tarfile.BLOCKSIZE)
    except OSError as error:
        return Index(images, cause_of(error))
    return Index(images, None if is_whole else "truncated, damaged, or not a plain tar file")


def key_of(name: str) -> str:
    """WebDataset's name for the sample: the path up to the first dot of the file's name."""
    folder, file = posixpath.split(name)
    return posixpath.join(folder, file.partition(".")[0])
