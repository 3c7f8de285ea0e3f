"""Know a picture again by its pixels, whatever became of its name and its metadata.

A fingerprint is a likeness, which no turn or flip changes, then marks of which way up the pixels
are shown and stored. Those from version 0.1.0 are the likeness alone.
"""

import hashlib

import numpy as np
from PIL import Image

from tellwise.images import Picture
from tellwise.images.pixels import turned_back

LIKENESS_BYTES = 32
_MARK_BYTES = 8
_SHOWN = slice(LIKENESS_BYTES, LIKENESS_BYTES + _MARK_BYTES)
_STORED = slice(_SHOWN.stop, _SHOWN.stop + _MARK_BYTES)


def fingerprint(picture: Picture) -> bytes:
    shown = picture.unmanaged or picture.image  # A colour profile is metadata too.
    stored = turned_back(shown, picture.orientation)
    return _likeness(shown) + _mark(shown) + _mark(stored)


def are_alike(one: bytes, other: bytes) -> bool:
    """Also if only the orientation tag changed, or pixels and tag were turned to cancel out."""
    if one[:LIKENESS_BYTES] != other[:LIKENESS_BYTES]:
        return False
    has_marks = min(len(one), len(other)) > LIKENESS_BYTES
    return not has_marks or one[_SHOWN] == other[_SHOWN] or one[_STORED] == other[_STORED]


def range_of_likeness(fingerprint: bytes) -> tuple[bytes, bytes]:
    """The first and last of the fingerprints that share its likeness."""
    likeness = fingerprint[:LIKENESS_BYTES]
    return likeness, likeness.ljust(_STORED.stop, b"\xff")


def _likeness(image: Image.Image) -> bytes:
    pixels = np.asarray(image)
    profiles = (pixels.sum(axis, dtype="<u4") for axis in (0, 1))
    either_way = sorted(min(sums.tobytes(), sums[::-1].tobytes()) for sums in profiles)
    colours = np.array(image.histogram(), "<u4").tobytes()
    return hashlib.sha256(b"".join([*either_way, colours])).digest()


def _mark(image: Image.Image) -> bytes:
    return hashlib.sha256(image.width.to_bytes(4) + image.tobytes()).digest()[:_MARK_BYTES]
