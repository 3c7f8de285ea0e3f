"""Photoshop documents, by the merged picture that is saved beside their layers."""

import math
import zlib
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import Image

from tellwise.errors import ImageError
from tellwise.images.frame import Frame, check_size
from tellwise.images.samples import Samples, Values

if TYPE_CHECKING:
    from psd_tools.psd import PSD

PSD_SUFFIXES = frozenset({".psd", ".psb"})

_BITMAP, _INDEXED, _CMYK = 0, 2, 4
# A duotone is stored as grey.
_MODES = {_BITMAP: "L", 1: "L", _INDEXED: "L", 3: "RGB", _CMYK: "CMYK", 8: "L", 9: "LAB"}
_TYPES = {1: "u1", 8: "u1", 16: ">u2", 32: ">f4"}


def read_psd(file: BinaryIO, _min_side: int | None) -> Frame:
    from psd_tools import PSDImage
    from psd_tools.api.utils import get_transparency_index, has_transparency
    from psd_tools.constants import Resource
    from psd_tools.psd import PSD
    from psd_tools.psd.header import FileHeader

    header = FileHeader.read(file)
    check_size((header.width, header.height), header.channels)
    if not (mode := _MODES.get(header.color_mode)):
        raise ImageError("a multichannel PSD, which has no colours to show")
    file.seek(0)
    record = PSD.read(file)
    document = PSDImage(record)
    if not document.has_preview():
        raise ImageError('a PSD of layers alone; save it with "Maximize Compatibility"')
    planes = _planes(record)

    colour = np.moveaxis(planes[: Image.getmodebands(mode)], 0, -1)
    inverted = header.color_mode in (_BITMAP, _CMYK)
    samples = Samples(colour, mode, inverted=inverted)
    if has_transparency(document):  # Other channels are saved selections and spot colours.
        alpha = planes[get_transparency_index(document)]
        samples = replace(samples, alpha=alpha, matte=None if mode == "LAB" else 1)
    resources = document.image_resources
    profile = resources.get_data(Resource.ICC_PROFILE)
    if header.color_mode == _INDEXED:
        palette = np.frombuffer(record.color_mode_data.value, np.uint8).reshape(3, -1).T
        if (clear := resources.get_data(Resource.TRANSPARENCY_INDEX)) is not None:
            samples = replace(samples, alpha=planes[0] != clear)
        samples = samples.through_palette(palette)
    elif header.depth == 32:  # Linear light, of which 8 bits would keep too few shadows.
        samples, profile = replace(samples, colour=colour.clip(0, 1) ** (1 / 2.2)), None
    return Frame(samples.image(profile), profile=profile)


def _planes(record: "PSD") -> Values:
    from psd_tools.compression import decode_prediction, decode_rle
    from psd_tools.constants import Compression

    # Not `get_data`, which puts black in the place of whatever is missing or damaged.
    header, data, compression = record.header, record.image_data.data, record.image_data.compression
    shape = header.width, header.channels * header.height, header.depth
    length = shape[1] * math.ceil(header.width * header.depth / 8)
    if compression == Compression.RLE:
        row_lengths = np.frombuffer(data, f">u{2 * header.version}", shape[1])
        if row_lengths.nbytes + row_lengths.sum() > len(data):
            raise EOFError
        data = decode_rle(data, *shape, header.version)
    elif compression != Compression.RAW:
        data = zlib.decompressobj().decompress(data, length)
    if len(data) < length:
        raise EOFError
    if compression == Compression.ZIP_WITH_PREDICTION:
        data = decode_prediction(data, *shape)
    values = np.frombuffer(data, np.uint8, length).view(_TYPES[header.depth])
    planes = values.reshape(header.channels, header.height, -1)
    if header.depth == 1:
        return np.unpackbits(planes, axis=2, count=header.width).view(bool)
    return planes
