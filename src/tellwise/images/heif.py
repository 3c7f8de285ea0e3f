"""HEIC and AVIF, which share a container."""

import io
import re
from dataclasses import replace
from typing import BinaryIO

from PIL import UnidentifiedImageError

from tellwise.images.colour import coded_profile
from tellwise.images.frame import Frame, check_size, frame_of, read_with_pillow

_COLOUR_BOX = re.compile(rb"\x00{3}\x13colrnclx\x00(.)\x00(.)", re.DOTALL)
_BYTES_OF_PROPERTIES = 2**16


def read_heic(file: BinaryIO, _min_side: int | None) -> Frame:
    # Not registered as a plugin, which would change `Image.open` for the host program.
    # libheif turns the pixels upright, and this class resets the EXIF tag to match.
    from pillow_heif import HeifImageFile

    # No `draft`: it would take an embedded thumbnail, which an editor may have left stale.
    with HeifImageFile(file) as image:  # type: ignore[no-untyped-call]
        check_size(image.size)
        return frame_of(image)


def read_avif(file: BinaryIO, min_side: int | None) -> Frame:
    try:
        frame = read_with_pillow("AVIF", file, min_side)
    except (ValueError, UnidentifiedImageError):
        # libavif refuses a file with corrupt EXIF, but skips an item whose type it does not know.
        file.seek(0)
        mended = io.BytesIO(file.read().replace(b"Exif", b"skip", 1))
        frame = read_with_pillow("AVIF", mended, min_side)
    file.seek(0)
    if frame.profile or not (codes := _COLOUR_BOX.search(file.read(_BYTES_OF_PROPERTIES))):
        return frame
    return replace(frame, profile=coded_profile(*map(ord, codes.groups())))  # Pillow drops them.
