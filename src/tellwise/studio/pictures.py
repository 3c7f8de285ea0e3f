"""What the page shows of a photo: always pixels encoded afresh, never the bytes of a file."""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tellwise.boxes import Size
from tellwise.collection.decoding.pool import decode_apart
from tellwise.collection.scan.walk import cause_of
from tellwise.errors import ImageError, NoAnswerError
from tellwise.images import SEEN_SIDE, Picture
from tellwise.storage import cache_folder, replacing

_THUMBNAIL_SIDE, _PREVIEW_SIDE = 480, 2048
# Raise this when a file would be shown differently, so that no cache keeps the old picture.
_RENDERING = 2


def decoded(image: Path | bytes, min_side: int = SEEN_SIDE) -> Picture:
    """In another process, since the file may be anyone's."""
    try:
        return decode_apart(image, min_side=min_side)
    except ImageError as error:
        name = " ".join(image.name.splitlines()) if isinstance(image, Path) else "image"
        raise ImageError(f"{name}: {error}") from error


def thumbnail(file: Path) -> bytes:
    name = version_of(file)
    cached = cache_folder() / "thumbnails" / name[:2] / f"{name}.jpg"
    with suppress(OSError):
        return cached.read_bytes()
    content = _jpeg(file, _THUMBNAIL_SIDE, quality=80)
    with suppress(OSError), replacing(cached) as draft:  # A full disk only makes it slower.
        draft.write_bytes(content)
    return content


def preview(file: Path) -> bytes:
    return _jpeg(file, _PREVIEW_SIDE, quality=90)


def full_size(file: Path) -> Size:
    return decoded(file, min_side=1).full_size


def version_of(file: Path) -> str:
    """Differs for another file, and for this one once it has changed."""
    try:
        status = file.stat()
    except OSError as error:
        raise ImageError(f"{file.name}: {cause_of(error)}") from None
    return mark_of(file, status.st_size, status.st_mtime_ns)


def mark_of(file: Path, size: int, modified: int) -> str:
    described = f"{file}\0{size}\0{modified}\0{_RENDERING}"
    return hashlib.sha256(os.fsencode(described)).hexdigest()[:24]


@contextmanager
def naming(image: Path | bytes) -> Iterator[None]:
    """An unreadable file is called by its name, not by its whole path."""
    try:
        yield
    except NoAnswerError:
        raise
    except ImageError as error:
        folder = f"{image.parent}{os.sep}" if isinstance(image, Path) else ""
        raise ImageError(str(error).removeprefix(folder)) from error


def _jpeg(file: Path, side: int, quality: int) -> bytes:
    image = decoded(file, min_side=side * 2 // 3).image
    image.thumbnail((side, side))
    content = io.BytesIO()
    image.save(content, "JPEG", quality=quality)
    return content.getvalue()
