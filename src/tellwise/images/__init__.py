"""Read an image, whatever its format, as upright RGB."""

import io
import os
import re
import stat
import threading
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError

from tellwise.errors import ImageError
from tellwise.images.guards import libraries_muted, pillow_relaxed
from tellwise.images.pixels import TOO_LARGE, check_size, exif_orientation, upright_rgb
from tellwise.images.raw import RAW_SUFFIXES, is_raw, read_raw

__all__ = ["IMAGE_SUFFIXES", "ImageSource", "load_image"]

ImageSource = str | os.PathLike[str] | bytes | Image.Image

# For finding images in a folder. Reading goes by content alone.
IMAGE_SUFFIXES: frozenset[str] = RAW_SUFFIXES | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".tif", ".tiff", ".gif", ".bmp"),
}

# No other Pillow plugin sees a file: some, like EPS, run outside programs.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WebP": rb"RIFF.{4}WEBP",
    "AVIF": rb".{4}ftyp(avi[fs]|m[is]f1(.{4})+avi[fs])",
    "HEIC": rb".{4}ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{13}\x00{3}",
}
_HEADER_BYTES = 48

# Threads may share a caller's image that is not decoded yet, and so its file position.
_caller_image_lock = threading.Lock()


def load_image(source: ImageSource, *, min_side: int | None = None) -> Image.Image:
    """Return a new, upright RGB image without metadata, with transparency laid over white.

    A file gives its first frame, a PIL image its current one. With `min_side`, a large image
    may come back smaller, but with neither side below that many pixels.

    Raises:
        ImageError: with one line that names the source and the cause.
    """
    if min_side is not None and min_side < 1:
        raise ValueError(f"min_side must be at least 1, not {min_side}")
    try:
        with pillow_relaxed():
            return _load(source, min_side)
    except Exception as error:  # Decoders raise nearly every type on damaged input.
        name = os.fsdecode(source) if isinstance(source, str | os.PathLike) else "image"
        raise ImageError(" ".join(f"{name}: {_cause(error)}".splitlines())) from error


def _load(source: object, min_side: int | None) -> Image.Image:
    if isinstance(source, Image.Image):
        check_size(source.size)
        with _caller_image_lock:
            _decode(source)
            orientation = exif_orientation(source)
        return upright_rgb(source, orientation, min_side)
    if isinstance(source, bytes | bytearray | memoryview):
        return _read(io.BytesIO(source), min_side)
    if isinstance(source, str | os.PathLike):
        mode = os.stat(source).st_mode
        if stat.S_ISDIR(mode):
            raise ImageError("is a folder, not an image")
        if not stat.S_ISREG(mode):  # Opening a pipe or a device can wait for ever.
            raise ImageError("not a regular file")
        with open(source, "rb") as file:
            return _read(file, min_side)
    raise ImageError(f"expected a path, bytes or a PIL image, not {type(source).__name__}")


def _read(file: BinaryIO, min_side: int | None) -> Image.Image:
    kind = _recognise(file)
    file.seek(0)
    try:
        if kind == "RAW":
            return read_raw(file, min_side)
        with _open(file, kind) as image:
            check_size(image.size)
            if min_side is not None:
                image.draft(None, (min_side, min_side))
            _decode(image)
            return upright_rgb(image, exif_orientation(image), min_side)
    except (ImageError, ImportError, MemoryError, Image.DecompressionBombError):
        raise
    except UnidentifiedImageError as error:
        raise ImageError(f"truncated, damaged or unsupported {kind} file") from error
    except Exception as error:
        raise ImageError(f"truncated or damaged {kind} file") from error


def _recognise(file: BinaryIO) -> str:
    header = file.read(_HEADER_BYTES)
    if not header:
        raise ImageError("the file is empty")
    if is_raw(header, file):
        return "RAW"
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, header, re.DOTALL):
            return kind
    raise ImageError(f"not an image in a supported format ({', '.join(_SIGNATURES)}, RAW)")


def _open(file: BinaryIO, kind: str) -> Image.Image:
    if kind == "HEIC":
        # Not registered as a plugin, which would change `Image.open` for the host program.
        # libheif turns the pixels upright, and this class resets the EXIF tag to match.
        from pi_heif import HeifImageFile  # type: ignore[import-untyped, unused-ignore]

        image: Image.Image = HeifImageFile(file)
        return image
    try:
        return Image.open(file, formats=[kind.upper()])
    except (ValueError, UnidentifiedImageError):
        if kind != "AVIF":
            raise
    # libavif refuses a file with corrupt EXIF, but skips an item whose type it does not know.
    file.seek(0)
    return Image.open(io.BytesIO(file.read().replace(b"Exif", b"skip", 1)), formats=["AVIF"])


def _decode(image: Image.Image) -> None:
    if getattr(image, "use_load_libtiff", False):
        with libraries_muted():
            image.load()
    else:
        image.load()


def _cause(error: Exception) -> str:
    if isinstance(error, Image.DecompressionBombError):
        return TOO_LARGE
    if isinstance(error, MemoryError):
        return "not enough memory to decode it"
    if isinstance(error, FileNotFoundError):
        return "no such file"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return str(error) or type(error).__name__
