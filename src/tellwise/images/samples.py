"""Samples of any depth and type, as an 8-bit PIL image."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tellwise.images.colour import conversion_to_srgb

Values = NDArray[Any]

_BAND_SAMPLES = 4_000_000
_USUAL_WHITES = (1, 2**8 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1)
# As shares of the whole range.
_DARK_GREY, _NARROW_GREY, _BLACK = 1 / 4, 1 / 8, 1 / 16
_HOT_PIXELS = 0.0001


@dataclass(frozen=True)
class Samples:
    colour: Values
    """[rows, columns, channels]"""
    mode: str
    """Pillow's name for those channels."""
    alpha: Values | None = None
    bits: int | None = None
    """If unsigned samples use fewer than their type holds."""
    inverted: bool = False
    matte: float | None = None
    """The level, from 0 to 1, that the colour was blended with by its alpha."""

    @classmethod
    def interleaved(cls, values: Values, bits: int | None = None) -> "Samples":
        """Grey or RGB, either of which may be followed by alpha."""
        values = np.atleast_3d(values)
        count = 1 if values.shape[2] < 3 else 3
        alpha = values[..., count] if values.shape[2] > count else None
        return cls(values[..., :count], "L" if count == 1 else "RGB", alpha, bits)

    def through_palette(self, colours: NDArray[np.uint8]) -> "Samples":
        """These samples as indices into [entries, 3]."""
        alpha = self.alpha
        if alpha is not None:
            alpha = self._scaled(alpha, 0, self._white(alpha)).astype(np.uint8)
        return Samples(colours.take(self.colour[..., 0], axis=0), "RGB", alpha)

    def image(self, profile: bytes | None = None) -> Image.Image:
        """profile: applied here only to CMYK with alpha, for which Pillow has no mode."""
        colour = np.empty(self.colour.shape, np.uint8)
        alpha = None if self.alpha is None else np.empty(self.alpha.shape, np.uint8)
        black, white = self._range()
        for rows in _bands(self.colour):
            colour[rows] = self._scaled(self.colour[rows], black, white)
            if alpha is not None and self.alpha is not None:
                alpha[rows] = self._scaled(self.alpha[rows], 0, self._white(self.alpha))
                if self.matte is not None:
                    colour[rows] = _unblended(colour[rows], alpha[rows], self.matte)
        if self.inverted:
            np.invert(colour, out=colour)
        channels = [Image.fromarray(each) for each in colour.transpose(2, 0, 1)]
        image = Image.merge(self.mode, channels)
        if alpha is not None:
            if self.mode not in ("L", "RGB"):
                convert = conversion_to_srgb(profile, self.mode)
                image = convert(image) if convert else image.convert("RGB")
            image.putalpha(Image.fromarray(alpha))
        return image

    def _white(self, values: Values) -> float:
        if values.dtype.kind in "bf":
            return 1
        if self.bits and values.dtype.kind == "u":
            return float(2**self.bits - 1)
        return float(np.iinfo(values.dtype).max)

    def _range(self) -> tuple[float, float]:
        """The values of black and of white."""
        values, black, white = self.colour, 0.0, self._white(self.colour)
        is_unsigned = values.dtype.kind in "bu"
        if (is_unsigned and white <= 255) or self.mode not in ("L", "RGB"):
            return black, white
        low, high = _extremes(values)
        if not is_unsigned or white > 65535:
            black, white = _guessed_range(low, high)
        # A dark logo is meant to be dark, whatever lies under its transparent pixels.
        is_cut_out = self.alpha is not None and self.alpha.min() < self.alpha.max()
        if is_cut_out or high <= low or (values == values[0, 0]).all():
            return black, white

        # Instruments store 10, 12 or 14 bits in 16 without saying so, or use a sliver of them.
        span = white - black
        if low < (usual_high := _all_but_hot_pixels(values)) <= black + span * _BLACK:
            return low, usual_high if high > black + span * _BLACK else high
        is_faint = high - black <= span * _DARK_GREY or high - low <= span * _NARROW_GREY
        is_black = high - black <= span * _BLACK
        return (low, high) if is_black or (is_faint and self.mode == "L") else (black, white)

    def _scaled(self, values: Values, black: float, white: float) -> Values:
        if values.dtype == np.uint8 and (black, white) == (0, 255):
            return values
        is_one_channel = self.mode == "L" and (self.alpha is None or self.alpha.dtype == bool)
        if (black, white) == (0, 65535) and values.dtype.kind == "u" and not is_one_channel:
            return (values >> 8).clip(max=255)  # As Pillow reads them.
        levels = (values.astype(np.float64) - black) * (255 / (white - black))
        return np.asarray(np.nan_to_num(levels.clip(0, 255)).round())


def _bands(values: Values) -> Iterator[slice]:
    rows = max(1, _BAND_SAMPLES // values[0].size)
    return (slice(top, top + rows) for top in range(0, len(values), rows))


def _extremes(values: Values) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for rows in _bands(values):
        if (finite := _finite(values[rows])).size:
            low, high = min(low, float(finite.min())), max(high, float(finite.max()))
    return low, high


def _all_but_hot_pixels(values: Values) -> float:
    step = math.ceil(math.sqrt(values.size / _BAND_SAMPLES))
    some = _finite(values[::step, ::step])
    return float(np.quantile(some, 1 - _HOT_PIXELS, method="lower")) if some.size else math.inf


def _finite(values: Values) -> Values:
    return values[np.isfinite(values)] if values.dtype.kind == "f" else values


def _guessed_range(low: float, high: float) -> tuple[float, float]:
    """Signed, float and 32-bit samples have no fixed white: a usual one, or else the brightest."""
    low, high = min(low, 0), max(high, 0)
    usual = (white for white in _USUAL_WHITES if low == 0 and white / 8 <= high <= white)
    return (low, next(usual, high)) if high > low else (0, 1)


def _unblended(colour: Values, alpha: Values, matte: float) -> Values:
    opacity = np.maximum(alpha, 1)[..., None] / 255
    return np.asarray(((colour - 255 * matte * (1 - opacity)) / opacity).clip(0, 255).round())
