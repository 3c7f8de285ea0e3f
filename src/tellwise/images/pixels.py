"""Render a decoded frame as a viewer would: opaque, in sRGB and upright."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from PIL import Image

from tellwise.boxes import Size
from tellwise.images.backdrop import backdrop_for
from tellwise.images.colour import conversion_to_srgb
from tellwise.images.frame import Frame

_BAND_PIXELS = 4_000_000
_SIDE_FOR_BACKDROP = 512
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    """Upright, opaque and in sRGB; perhaps reduced."""
    full_size: Size
    """Of the upright image at its full resolution, which users' boxes refer to."""
    orientation: int = 1
    """The EXIF orientation that was applied."""
    unmanaged: Image.Image | None = field(default=None, repr=False)
    """The image before its colour profile was applied, if one was."""


def render(frame: Frame, min_side: int | None) -> Picture:
    source = frame.image
    factor = max(1, min(source.size) // min_side) if min_side else 1
    plain = _reduced(source, factor, "RGB", _flattener(source))
    managed = None
    if convert := conversion_to_srgb(frame.profile, source.mode):
        is_ink = source.mode == "CMYK"
        managed = convert(source.reduce(factor) if is_ink else plain)

    to_apply = 1 if frame.is_upright else frame.orientation
    width, height = frame.full_size or source.size
    return Picture(
        turned(managed or plain, to_apply),
        (height, width) if 5 <= to_apply <= 8 else (width, height),
        frame.orientation,
        managed and turned(plain, to_apply),
    )


def turned(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_TURNS[orientation]) if orientation in _TURNS else image


def turned_back(image: Image.Image, orientation: int) -> Image.Image:
    return turned(image, {6: 8, 8: 6}.get(orientation, orientation))


def _reduced(
    image: Image.Image, factor: int, mode: str, convert: Callable[[Image.Image], Image.Image]
) -> Image.Image:
    """Convert band by band, so that a huge image is never copied at full size to be reduced."""
    result = Image.new(mode, (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    rows = factor * max(1, _BAND_PIXELS // (image.width * factor))
    for top in range(0, image.height, rows):
        band = convert(image.crop((0, top, image.width, min(top + rows, image.height))))
        result.paste(band.reduce(factor) if factor > 1 else band, (0, top // factor))
    return result


def _flattener(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    if not image.has_transparency_data:
        return lambda band: band if band.mode == "RGB" else band.convert("RGB")
    # Judged at one size, so that a thumbnail and what the model sees agree.
    factor = math.ceil(math.sqrt(image.width * image.height) / _SIDE_FOR_BACKDROP)
    grey = backdrop_for(_reduced(image, factor, "RGBA", _rgba))

    def flatten(band: Image.Image) -> Image.Image:
        page, foreground = Image.new("RGB", band.size, (grey, grey, grey)), _rgba(band)
        page.paste(foreground, mask=foreground)
        return page

    return flatten


def _rgba(image: Image.Image) -> Image.Image:
    # Pillow has no direct conversion from premultiplied grey.
    return (image.convert("LA") if image.mode == "La" else image).convert("RGBA")
