"""PNG, with what Pillow leaves out: the low bytes of 16-bit colour, and coded colour spaces."""

import struct
from dataclasses import replace
from typing import BinaryIO

from PIL import Image, ImageStat

from tellwise.errors import ImageError
from tellwise.images.colour import coded_profile
from tellwise.images.frame import Frame, read_with_pillow
from tellwise.images.guards import MAX_PNG_METADATA
from tellwise.images.samples import Samples

_GREY, _GREY_AND_ALPHA = 0, 4
_NEARLY_BLACK = 17  # 12 bits in 16, with some hot pixels


def read_png(file: BinaryIO, min_side: int | None) -> Frame:
    try:
        frame = read_with_pillow("PNG", file, min_side)
    except ValueError as error:
        if "MAX_TEXT" not in str(error):
            raise
        raise ImageError(
            f"its metadata unpacks to more than the limit of {MAX_PNG_METADATA >> 20} MB"
        ) from error
    if codes := _chunk(file, b"cICP", 2):
        frame = replace(frame, profile=coded_profile(*codes))
    bits, kind = _chunk(file, b"IHDR", 10)[8:]
    if bits == 16 and kind != _GREY and (kind == _GREY_AND_ALPHA or _is_dark(frame.image)):
        return replace(frame, image=_in_full_depth(file))
    return frame


def _chunk(file: BinaryIO, name: bytes, count: int) -> bytes:
    """The first bytes of a chunk that comes before the pixels; none if there is no such chunk."""
    file.seek(8)
    while True:
        length, found = struct.unpack(">I4s", file.read(8))
        if found in (name, b"IDAT"):
            return file.read(count) if found == name and length >= count else b""
        file.seek(length + 4, 1)


def _is_dark(image: Image.Image) -> bool:
    return max(ImageStat.Stat(image).mean[:3]) < _NEARLY_BLACK


def _in_full_depth(file: BinaryIO) -> Image.Image:
    import imagecodecs

    file.seek(0)
    return Samples.interleaved(imagecodecs.png_decode(file.read())).image()
