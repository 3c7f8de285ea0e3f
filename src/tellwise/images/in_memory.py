"""Images that a program holds already: open files and NumPy arrays."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tellwise.errors import ImageError
from tellwise.images.frame import Frame, check_size
from tellwise.images.samples import Samples

_MOST_BYTES = 1_000_000_000
_BYTES_AT_ONCE = 2**22


def content_of(file: Any) -> bytes:
    """From its start if it can seek, as Pillow does: a buffer just written stands at its end."""
    if isinstance(file, io.TextIOBase):
        raise ImageError('it is open as text; open it with "rb"')
    if getattr(file, "seekable", bool)():
        file.seek(0)
    content = io.BytesIO()
    while part := file.read(_BYTES_AT_ONCE):  # A pipe or a socket gives what it has so far.
        content.write(part)
        if content.tell() > _MOST_BYTES:
            raise ImageError("it is over 1 GB, too large to read from an open file; give its path")
    return content.getvalue()


def array_frame(values: NDArray[Any]) -> Frame:
    """[rows, columns] or [rows, columns, channels]: grey or RGB, with or without alpha."""
    if values.dtype.kind not in "buif":
        raise ImageError(f"an array of {values.dtype} holds no pixels")
    if values.ndim not in (2, 3) or not 1 <= np.atleast_3d(values).shape[2] <= 4:
        raise ImageError(
            f"an array must be [height, width] or [height, width, 1 to 4 channels], "
            f"not {list(values.shape)}"
        )
    check_size((values.shape[1], values.shape[0]))
    # Arithmetic on 8-bit pixels gives wider types, whose values still run to 255.
    if values.dtype.kind in "if" and values.min() >= 0 and 1 < values.max() <= 255:
        is_overshoot = values.dtype.kind == "f" and values.max() < 2
        values = values.clip(0, 1) if is_overshoot else values.round().astype(np.uint8)
    return Frame(Samples.interleaved(values).image())
