"""JPEG, also where the file lacks its end marker but none of its pixels."""

import io
import re
from itertools import product
from typing import BinaryIO

from tellwise.images.frame import Frame, read_with_pillow

# Not a stuffed byte, a restart or padding.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_START_OF_SCAN, _END_OF_IMAGE = 0xDA, 0xD9
_SEQUENTIAL, _PROGRESSIVE = (0xC0, 0xC1, 0xC9), (0xC2, 0xCA)
_COEFFICIENTS = 64
_FILLERS_AND_RESTARTS = ((b"\x00", 0), (b"\xfe", 3), (b"\x7f", 6))


def read_jpeg(file: BinaryIO, min_side: int | None) -> Frame:
    try:
        return read_with_pillow("JPEG", file, min_side)
    except OSError:
        file.seek(0)
        if not (scans := _through_last_scan(file.read())):
            raise
        # libjpeg makes up what a scan lacks from the bytes that follow, and ignores them otherwise.
        frames = (
            read_with_pillow("JPEG", io.BytesIO(scans + _ending(*each)), min_side)
            for each in _FILLERS_AND_RESTARTS
        )
        first = next(frames)
        if any(other.image.tobytes() != first.image.tobytes() for other in frames):
            raise
        return first


def _ending(filler: bytes, first_restart: int) -> bytes:
    """With restart markers, or a scan that was cut just before one would not take the filler."""
    restarts = (bytes([0xFF, 0xD0 + (first_restart + n) % 8]) for n in range(8))
    return b"".join(filler * 64 + marker for marker in (*restarts, bytes([0xFF, _END_OF_IMAGE])))


def _through_last_scan(data: bytes) -> bytes | None:
    """None unless the scans declare every coefficient of every component to its last bit."""
    lacking: set[tuple[int, int]] = set()
    position, is_progressive = 2, False
    while (marker := _MARKER.search(data, position)) and (kind := marker[0][1]) != _END_OF_IMAGE:
        position = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        segment = data[marker.end() + 2 : position]
        if kind in _SEQUENTIAL or kind in _PROGRESSIVE:
            lacking = set(product(segment[6::3], range(_COEFFICIENTS)))
            is_progressive = kind in _PROGRESSIVE
        elif kind == _START_OF_SCAN:
            first, last, bits = segment[-3:] if is_progressive else (0, _COEFFICIENTS - 1, 0)
            if not bits & 0x0F:
                lacking -= set(product(segment[1:-3:2], range(first, last + 1)))
            if not lacking:
                end = _MARKER.search(data, position)  # A phone's own data may follow.
                return (data[: end.start()] if end else data).rstrip(b"\xff")
    return None
