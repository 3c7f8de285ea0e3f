"""JPEG XL, bare or in its container."""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

from tellwise.errors import ImageError
from tellwise.images.frame import Frame, check_size
from tellwise.images.jpeg import read_jpeg
from tellwise.images.jxl_header import BLACK, read_header
from tellwise.images.samples import Samples

_BARE = b"\xff\x0a"
_HEADER_BYTES = 2**16


def read_jxl(file: BinaryIO, min_side: int | None) -> Frame:
    import imagecodecs

    data = file.read()
    boxes = [(b"jxlc", memoryview(data))] if data.startswith(_BARE) else list(_boxes(data))
    # A codestream may come in parts, each after its number.
    parts = (box[4 * (name == b"jxlp") :] for name, box in boxes if name in (b"jxlc", b"jxlp"))
    header = read_header(b"".join(part[:_HEADER_BYTES] for part in parts))
    check_size(header.size, 3 + len(header.extra_channels))
    if BLACK in header.extra_channels:
        raise ImageError("a JPEG XL in a colour space that is not supported (CMYK)")
    if any(name == b"jbrd" for name, _ in boxes):  # A JPEG, repacked with its profile.
        with suppress(imagecodecs.JpegxlError, ValueError):  # Edited metadata can prevent it.
            return read_jpeg(
                io.BytesIO(imagecodecs.jpegxl_decode_jpeg(data, numthreads=1)), min_side
            )

    values = imagecodecs.jpegxl_decode(data, index=0, keeporientation=True)
    samples = Samples.interleaved(values, header.bits)
    if header.premultiplied:
        samples = replace(samples, matte=0)
    return Frame(samples.image(), header.orientation, header.profile)


def _boxes(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    rest = memoryview(data)
    while len(rest) >= 8:
        (length, name), start = struct.unpack_from(">I4s", rest), 8
        if length == 1:
            length, start = int.from_bytes(rest[8:16]), 16
        end = max(length, start) if length else len(rest)
        yield name, rest[start:end]
        rest = rest[end:]
