"""Turn decoded pixels of any mode into upright 8-bit RGB."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base as Tag

from tellwise.errors import ImageError

MAX_PIXELS = 250_000_000
TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 1_000_000} megapixels"

_BAND_PIXELS = 4_000_000
_DEEP_GREY_MODES = ("I", "F", "I;16", "I;16L", "I;16B", "I;16N")
_USUAL_WHITES = (1, 2**8 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1)
_TIFF_UNSIGNED = (1,)
_TIFF_WHITE_IS_ZERO = 0
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def check_size(size: tuple[int, int]) -> None:
    width, height = size
    if width * height > MAX_PIXELS:
        raise ImageError(f"{width} x {height} pixels is {TOO_LARGE}")
    if width * height == 0:
        raise ImageError("has no pixels")


def exif_orientation(image: Image.Image) -> int:
    """Read it after decoding: Pillow turns a TIFF as it loads, and then drops the tag."""
    with suppress(Exception):  # Corrupt metadata must not cost a good picture.
        return int(image.getexif().get(Tag.Orientation, 1))
    return 1


def upright_rgb(image: Image.Image, orientation: int, min_side: int | None) -> Image.Image:
    """Convert band by band, so that a huge image is never copied at full size to be reduced."""
    factor = max(1, min(image.size) // min_side) if min_side else 1
    black_and_white = _grey_range(image) if image.mode in _DEEP_GREY_MODES else None
    result = Image.new("RGB", (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    for top, band in _bands(image, factor):
        if black_and_white:
            band = _eight_bit_grey(_samples(band, image), black_and_white, image)
        band = _over_white(band)
        result.paste(band.reduce(factor) if factor > 1 else band, (0, top // factor))
    return result.transpose(_TURNS[orientation]) if orientation in _TURNS else result


def _bands(image: Image.Image, row_multiple: int = 1) -> Iterator[tuple[int, Image.Image]]:
    rows = row_multiple * max(1, _BAND_PIXELS // (image.width * row_multiple))
    for top in range(0, image.height, rows):
        yield top, image.crop((0, top, image.width, min(top + rows, image.height)))


def _over_white(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    if image.mode == "La":  # Pillow has no direct conversion.
        image = image.convert("LA")
    foreground = image.convert("RGBA")
    page = Image.new("RGB", image.size, "white")
    page.paste(foreground, mask=foreground)
    return page


def _samples(band: Image.Image, whole: Image.Image) -> NDArray[np.float64]:
    samples = np.asarray(band)
    tags = getattr(whole, "tag_v2", None)
    if band.mode == "I" and tags and tags.get(Tag.SampleFormat, _TIFF_UNSIGNED) == _TIFF_UNSIGNED:
        samples = samples.view(np.uint32)  # Pillow holds them as signed.
    return samples.astype(np.float64)


def _grey_range(image: Image.Image) -> tuple[float, float]:
    """Return the sample values of black and of white."""
    tags = getattr(image, "tag_v2", {})
    if image.mode.startswith("I;16"):
        low, high = 0.0, float(2 ** tags.get(Tag.BitsPerSample, (16,))[0] - 1)
    else:
        low, high = _guess_range(image)
    inverted = tags.get(Tag.PhotometricInterpretation) == _TIFF_WHITE_IS_ZERO
    return (high, low) if inverted else (low, high)


def _guess_range(image: Image.Image) -> tuple[float, float]:
    """32-bit samples have no fixed white: take a usual one that fits, or else the brightest."""
    low = high = 0.0
    for _, band in _bands(image):
        samples = _samples(band, image)
        finite = samples[np.isfinite(samples)]
        low, high = finite.min(initial=low), finite.max(initial=high)
    usual = (white for white in _USUAL_WHITES if low == 0 and white / 8 <= high <= white)
    return (low, next(usual, high)) if high > low else (0, 1)


def _eight_bit_grey(
    samples: NDArray[np.float64], black_and_white: tuple[float, float], whole: Image.Image
) -> Image.Image:
    black, white = black_and_white
    levels = np.nan_to_num(np.clip((samples - black) * (255 / (white - black)), 0, 255))
    if "transparency" in whole.info:
        levels[samples == whole.info["transparency"]] = 255
    return Image.fromarray(levels.round().astype(np.uint8))
