"""The header of a JPEG XL codestream (ISO/IEC 18181-1), which imagecodecs does not report.

The size must be known before decoding, and the samples mean nothing without the rest.
"""

from dataclasses import dataclass, field
from fractions import Fraction

from tellwise.boxes import Size
from tellwise.images.colour import D65, GAMMAS, PRIMARIES, SRGB_PRIMARIES, rgb_profile

ALPHA, BLACK = 0, 4  # Kinds of extra channel.
_SPOT_COLOUR, _FILTER_ARRAY = 2, 5
_RGB, _XYB, _CUSTOM = 0, 2, 2
_WHITES = {1: D65, 10: (1 / 3, 1 / 3), 11: PRIMARIES[11][:2]}
_RATIOS = [Fraction(ratio) for ratio in "0 1 6/5 4/3 3/2 16/9 5/4 2".split()]

# A number starts with two bits that choose among four (offset, bits to add) pairs.
_Choices = tuple[tuple[int, int], ...]
_ENUM = ((0, 0), (1, 0), (2, 4), (18, 6))
_SIDE = ((1, 9), (1, 13), (1, 18), (1, 30))
_PREVIEW_SIDE = ((1, 6), (65, 8), (321, 10), (1345, 12))
_PREVIEW_BLOCKS = ((16, 0), (32, 0), (1, 5), (33, 9))
_TICKS = ((100, 0), (1000, 0), (1, 10), (1, 30))
_TICK_DIVISOR = ((1, 0), (1001, 0), (1, 8), (1, 10))
_LOOPS = ((0, 0), (0, 3), (0, 16), (0, 32))
_INTEGER_BITS = ((8, 0), (10, 0), (12, 0), (1, 6))
_FLOAT_BITS = ((32, 0), (16, 0), (24, 0), (1, 6))
_CHANNELS = ((0, 0), (1, 0), (2, 4), (1, 12))
_CHANNEL_SHIFT = ((0, 0), (3, 0), (4, 0), (1, 3))
_NAME_LENGTH = ((0, 0), (0, 4), (16, 5), (48, 10))
_FILTER_INDEX = ((1, 0), (0, 2), (3, 4), (19, 8))
_COORDINATE = ((0, 19), (1 << 19, 19), (1 << 20, 20), (1 << 21, 21))


@dataclass
class Header:
    size: Size
    orientation: int = 1
    bits: int = 8
    extra_channels: list[int] = field(default_factory=list)
    premultiplied: bool = False
    profile: bytes | None = None


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, 0

    def read(self, count: int = 1) -> int:
        start, self._position = self._position, self._position + count
        if self._position > 8 * len(self._data):
            raise EOFError
        around = int.from_bytes(self._data[start // 8 : self._position // 8 + 1], "little")
        return around >> start % 8 & (1 << count) - 1

    def number(self, choices: _Choices) -> int:
        offset, count = choices[self.read(2)]
        return offset + self.read(count)


def read_header(codestream: bytes) -> Header:
    bits = _Bits(codestream)
    bits.read(16)  # The signature.
    header = Header(_size(bits))
    if bits.read():  # All defaults.
        return header
    if bits.read():
        header.orientation = 1 + bits.read(3)
        _skip_presentation(bits)
    header.bits = _depth(bits)
    bits.read()  # Whether 16-bit buffers suffice.
    for _ in range(bits.number(_CHANNELS)):
        _add_channel(bits, header)
    header.profile = _profile(bits, is_lossy=bool(bits.read()))
    return header


def _size(bits: _Bits) -> Size:
    in_blocks = bits.read()

    def side() -> int:
        return 8 * (1 + bits.read(5)) if in_blocks else bits.number(_SIDE)

    height, ratio = side(), _RATIOS[bits.read(3)]
    return int(height * ratio) if ratio else side(), height


def _skip_presentation(bits: _Bits) -> None:
    if bits.read():  # A size to show it at.
        _size(bits)
    if bits.read():  # A preview.
        side = _PREVIEW_BLOCKS if bits.read() else _PREVIEW_SIDE
        bits.number(side)
        if not bits.read(3):
            bits.number(side)
    if bits.read():  # An animation.
        for choices in (_TICKS, _TICK_DIVISOR, _LOOPS):
            bits.number(choices)
        bits.read()


def _depth(bits: _Bits) -> int:
    if not bits.read():
        return bits.number(_INTEGER_BITS)
    depth = bits.number(_FLOAT_BITS)
    bits.read(4)  # Those of the exponent.
    return depth


def _add_channel(bits: _Bits, header: Header) -> None:
    kind = ALPHA
    if not bits.read():
        kind = bits.number(_ENUM)
        _depth(bits)
        bits.number(_CHANNEL_SHIFT)
        bits.read(8 * bits.number(_NAME_LENGTH))
        if kind == ALPHA:
            header.premultiplied |= bool(bits.read())
        elif kind == _SPOT_COLOUR:
            bits.read(64)
        elif kind == _FILTER_ARRAY:
            bits.number(_FILTER_INDEX)
    header.extra_channels.append(kind)


def _profile(bits: _Bits, is_lossy: bool) -> bytes | None:
    """That of the samples which libjxl gives. is_lossy: whether they are coded in XYB."""
    if bits.read():  # sRGB.
        return None
    has_icc, space = bits.read(), bits.number(_ENUM)
    if has_icc or space == _XYB:
        # imagecodecs does not give the ICC profile. Lossy pixels come in linear sRGB without it.
        return rgb_profile(PRIMARIES[SRGB_PRIMARIES], 1.0) if is_lossy else None
    code = bits.number(_ENUM)
    white = _coordinates(bits, 2) if code == _CUSTOM else _WHITES[code]
    code = bits.number(_ENUM) if space == _RGB else SRGB_PRIMARIES
    primaries = _coordinates(bits, 6) if code == _CUSTOM else PRIMARIES[code][2:]
    gamma = 1e7 / bits.read(24) if bits.read() else GAMMAS.get(bits.number(_ENUM))
    return rgb_profile((*white, *primaries), gamma)


def _coordinates(bits: _Bits, count: int) -> tuple[float, ...]:
    zigzags = [bits.number(_COORDINATE) for _ in range(count)]
    return tuple((each >> 1 ^ -(each & 1)) / 1e6 for each in zigzags)
