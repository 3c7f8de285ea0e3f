"""Read an image, whatever its format, as upright 8-bit sRGB."""

import io
import os
import stat
import threading
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tellwise.errors import ImageError
from tellwise.images.blank import is_blank, is_covered
from tellwise.images.formats import IMAGE_SUFFIXES, UNREAD_SUFFIXES, read_frame
from tellwise.images.frame import TOO_LARGE, Frame, check_size, frame_of
from tellwise.images.guards import decoder_settings
from tellwise.images.in_memory import array_frame, content_of
from tellwise.images.pixels import Picture, render

__all__ = [
    "IMAGE_SUFFIXES",
    "PRINT_SIDE",
    "SEEN_SIDE",
    "UNREAD_SUFFIXES",
    "ImageSource",
    "Picture",
    "is_blank",
    "is_covered",
    "load_image",
    "name_of",
    "read_picture",
]

SEEN_SIDE = 512
"""What a model sees of a picture, in pixels a side, unless its `Spec` asks for more."""
PRINT_SIDE = 1280
"""With its shorter side at least this long, a screen's or a page's small print can be read."""

ImageSource = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | NDArray[Any] | Picture

# Threads may share a caller's image that is not decoded yet, and so its file position.
_caller_image_lock = threading.Lock()


def load_image(source: ImageSource, *, min_side: int | None = None) -> Image.Image:
    """Return a new, upright, opaque sRGB image without metadata.

    A file gives its first frame, a PIL image its current one. With `min_side`, a large image
    may come back smaller, but with neither side below that many pixels.

    Raises:
        ImageError: with one line that names the source and the cause.
    """
    return read_picture(source, min_side=min_side).image


def read_picture(source: ImageSource, *, min_side: int | None = None) -> Picture:
    """As `load_image`, with what else is known of the picture, such as its full size."""
    if min_side is not None and min_side < 1:
        raise ValueError(f"min_side must be at least 1, not {min_side}")
    try:
        with decoder_settings():
            return render(_frame(source, min_side), min_side)
    except Exception as error:  # Decoders raise nearly every type on damaged input.
        name = name_of(source) or "image"
        raise ImageError(" ".join(f"{name}: {_cause(error)}".splitlines())) from error


def name_of(source: object) -> str:
    """Its path, or that of an open file; empty if it has none."""
    is_file = hasattr(source, "read") and not isinstance(source, os.PathLike)
    path = getattr(source, "name", None) if is_file else source
    return os.fsdecode(path) if isinstance(path, str | os.PathLike) else ""


def _frame(source: object, min_side: int | None) -> Frame:
    if isinstance(source, Picture):
        return Frame(source.image, full_size=source.full_size)
    if isinstance(source, Image.Image):
        check_size(source.size)
        with _caller_image_lock:
            return frame_of(source)
    if isinstance(source, bytes | bytearray | memoryview):
        return read_frame(io.BytesIO(source), min_side)
    if isinstance(source, str | os.PathLike):
        mode = os.stat(source).st_mode
        if stat.S_ISDIR(mode):
            raise ImageError("is a folder, not an image")
        if not stat.S_ISREG(mode):  # Opening a pipe or a device can wait for ever.
            raise ImageError("not a regular file")
        with open(source, "rb") as file:
            return read_frame(file, min_side)
    if isinstance(source, np.ndarray):
        return array_frame(source)
    if hasattr(source, "read"):
        with _caller_image_lock:
            content = content_of(source)
        return read_frame(io.BytesIO(content), min_side)
    kinds = "a path, an open file, bytes, a PIL image or a NumPy array"
    raise ImageError(f"expected {kinds}, not {type(source).__name__}")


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
