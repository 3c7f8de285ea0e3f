"""What every decoder gives: pixels as they are stored, and how they are to be shown."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag

from tellwise.boxes import Size
from tellwise.errors import ImageError
from tellwise.images.colour import profile_of
from tellwise.images.guards import MAX_PIXELS, libraries_muted
from tellwise.images.samples import Samples

TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 1_000_000} megapixels"
_MAX_SAMPLES = 5 * MAX_PIXELS  # CMYK and alpha
_DEEP_GREY_MODES = ("I", "F", "I;16", "I;16L", "I;16B", "I;16N")
_TIFF_UNSIGNED = (1,)
_TIFF_WHITE_IS_ZERO = 0


@dataclass(frozen=True)
class Frame:
    image: Image.Image
    """In any mode of at most 8 bits a sample."""
    orientation: int = 1
    """As in EXIF."""
    profile: bytes | None = None
    full_size: Size | None = None
    """If the image is a reduced one."""
    is_upright: bool = False
    """Whether the decoder has applied the orientation."""


def check_size(size: Size, channels: int = 1) -> None:
    width, height = size
    if width * height > MAX_PIXELS:
        raise ImageError(f"{width} x {height} pixels is {TOO_LARGE}")
    if width * height == 0:
        raise ImageError("has no pixels")
    if width * height * channels > _MAX_SAMPLES:
        raise ImageError(
            f"{channels} channels of {width} x {height} pixels are over the limit of "
            f"{_MAX_SAMPLES // 1_000_000:,} million samples"
        )


def read_with_pillow(kind: str, file: BinaryIO, min_side: int | None) -> Frame:
    with Image.open(file, formats=[kind]) as image:
        check_size(full_size := image.size)
        if min_side is not None:
            image.draft(None, (min_side, min_side))
        return replace(frame_of(image), full_size=full_size)


def frame_of(image: Image.Image) -> Frame:
    """Decode a PIL image, if it is not decoded yet."""
    if getattr(image, "use_load_libtiff", False):
        with libraries_muted():
            image.load()
    else:
        image.load()
    eight_bit = _deep_grey(image) if image.mode in _DEEP_GREY_MODES else image
    return Frame(eight_bit, exif_orientation(image), profile_of(image))


def exif_orientation(image: Image.Image) -> int:
    """Pillow turns a TIFF as it decodes it, and then drops the tag."""
    with suppress(Exception):  # Corrupt metadata must not cost a good picture.
        return int(image.getexif().get(Tag.Orientation, 1))
    return 1


def _deep_grey(image: Image.Image) -> Image.Image:
    values = np.asarray(image)[..., None]
    tags = getattr(image, "tag_v2", {})
    if image.mode == "I" and tags and tags.get(Tag.SampleFormat, _TIFF_UNSIGNED) == _TIFF_UNSIGNED:
        values = values.view(np.uint32)  # Pillow holds them as signed.
    clear = image.info.get("transparency")
    samples = Samples(
        values,
        "L",
        alpha=None if clear is None else values[..., 0] != clear,
        bits=tags.get(Tag.BitsPerSample, (None,))[0],
        inverted=tags.get(Tag.PhotometricInterpretation) == _TIFF_WHITE_IS_ZERO,
    )
    return samples.image()
