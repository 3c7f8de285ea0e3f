"""TIFF. Pillow reads the everyday layouts; it misreads some others, so tifffile reads the rest."""

import io
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2 as Directory

from tellwise.errors import ImageError
from tellwise.images.frame import Frame, check_size, exif_orientation, frame_of
from tellwise.images.guards import libraries_muted
from tellwise.images.pixels import turned
from tellwise.images.samples import Samples, Values

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPage

_WHITE_IS_ZERO, _GREY, _RGB, _PALETTE, _CMYK, _YCBCR, _CIELAB, _ICCLAB = 0, 1, 2, 3, 5, 6, 8, 9
_MODES = {
    **dict.fromkeys((_WHITE_IS_ZERO, _GREY, _PALETTE), "L"),
    _RGB: "RGB",
    _CMYK: "CMYK",
    _YCBCR: "YCbCr",
    _CIELAB: "LAB",
    _ICCLAB: "LAB",
}
_JPEG = (6, 7)
# None, fax, LZW, JPEG, Deflate, PackBits and ThunderScan.
_PILLOWS_COMPRESSIONS = (1, 2, 3, 4, 32771, 5, *_JPEG, 8, 32946, 32773, 32809)
_PILLOWS_SAMPLES = {_WHITE_IS_ZERO: (1,), _GREY: (1,), _RGB: (3, 4), _CMYK: (4,), _CIELAB: (3,)}
_PREMULTIPLIED, _STRAIGHT = 1, 2
_MOST_PAGES_TRIED = 16


def read_tiff(file: BinaryIO, _min_side: int | None) -> Frame:
    with suppress(UnidentifiedImageError), Image.open(file, formats=["TIFF"]) as image:
        if _is_everyday(image.tag_v2):  # type: ignore[attr-defined]
            check_size(image.size)
            orientation = exif_orientation(image)
            return replace(frame_of(image), orientation=orientation, is_upright=True)

    import tifffile

    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        page = _main_page(tiff)
        _check(page, length)
        orientation = page.tags.valueof(Tag.Orientation, 1)
        orientation = int(orientation) if orientation in range(1, 9) else 1
        if page.photometric == _YCBCR and page.compression not in _JPEG and _suits_libtiff(page):
            file.seek(0)
            return Frame(_from_ycbcr(file.read(), page.index, orientation), orientation)
        profile = page.iccprofile if isinstance(page.iccprofile, bytes) else None
        return Frame(_samples(page).image(profile), orientation, profile)


def _is_everyday(tags: Directory) -> bool:
    photometric, compression = tags.get(Tag.PhotometricInterpretation, 0), tags.get(Tag.Compression)
    count = tags.get(Tag.SamplesPerPixel, 1)
    is_jpeg_photo = photometric == _YCBCR and compression in _JPEG and count in (1, 3)
    return compression == _JPEG[0] or (
        (count in _PILLOWS_SAMPLES.get(photometric, ()) or is_jpeg_photo)
        and (compression or 1) in _PILLOWS_COMPRESSIONS
        and max(tags.get(Tag.BitsPerSample, (1,))) <= 8
        and set(tags.get(Tag.SampleFormat, (1,))) == {1}
        and (count == 1 or tags.get(Tag.PlanarConfiguration, 1) == 1 or compression in _JPEG)
        and not tags.get(Tag.NewSubfileType, 0) & 1
    )


def _main_page(tiff: "TiffFile") -> "TiffPage":
    """The first that is not a thumbnail of another."""
    first = tiff.pages.first
    pages = islice(chain([first], first.pages or (), tiff.pages), _MOST_PAGES_TRIED)
    whole = (page.aspage() for page in pages)
    return next((page for page in whole if not (page.is_reduced or page.is_mask)), first)


def _check(page: "TiffPage", length: int) -> None:
    import tifffile

    channels = page.samplesperpixel
    check_size((page.imagewidth, page.imagelength), channels * page.imagedepth)
    if page.is_tiled:
        check_size((page.tilewidth, page.tilelength), channels * page.tiledepth)
    if page.photometric not in _MODES or page.tags.valueof("InkSet", 1) != 1:
        space = getattr(page.photometric, "name", page.photometric)
        raise ImageError(f"a TIFF in a colour space that is not supported ({space})")
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        method = getattr(page.compression, "name", page.compression)
        raise ImageError(f"a TIFF with a compression that is not supported ({method})")
    # tifffile would fill what is missing with black.
    ends = np.add(page.dataoffsets, page.databytecounts)
    if len(ends) < np.prod(page.chunked) or ends.max() > length or not any(page.databytecounts):
        raise EOFError


def _suits_libtiff(page: "TiffPage") -> bool:
    return page.bitspersample == 8 and page.samplesperpixel == 3 and not page.is_subifd


def _from_ycbcr(data: bytes, index: int, orientation: int) -> Image.Image:
    """libtiff alone undoes subsampling, and heeds the file's own coefficients."""
    import imagecodecs

    with libraries_muted():
        image = Image.fromarray(imagecodecs.tiff_decode(data, index, asrgb=True)[..., :3])
    return turned(image, (orientation - 1) % 4 + 1)  # It flips, but never transposes.


def _samples(page: "TiffPage") -> Samples:
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # [planes, rows, columns, samples]
    values = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    mode, bits = _MODES[page.photometric], page.bitspersample
    if page.photometric == _YCBCR and page.compression in _JPEG and len(planes) == 1:
        mode = "RGB"  # The JPEG decoder has converted it.
    count = Image.getmodebands(mode)
    if values.dtype.kind == "c" or values.shape[2] < count:
        raise NotImplementedError
    if isinstance(bits, tuple):  # Such as 5-6-5, which tifffile widens.
        bits = None
    samples = Samples(values[..., :count], mode, bits=bits)
    # An unnamed fourth sample of RGB is alpha in practice.
    extras = page.extrasamples or ((_STRAIGHT,) if (mode, values.shape[2]) == ("RGB", 4) else ())
    for index, kind in enumerate(extras, count):
        if kind in (_PREMULTIPLIED, _STRAIGHT):
            matte = 0 if kind == _PREMULTIPLIED and mode in ("L", "RGB", "CMYK") else None
            samples = replace(samples, alpha=values[..., index], matte=matte)
            break
    if page.photometric == _PALETTE:
        return samples.through_palette(_palette(page))
    if page.photometric == _CIELAB:
        return replace(samples, colour=_unsigned_lab(samples.colour, page.bitspersample))
    return replace(samples, inverted=page.photometric == _WHITE_IS_ZERO)


def _palette(page: "TiffPage") -> Values:
    colours = np.asarray(page.colormap).T
    # It should hold 16 bits, but some programs write 8.
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)


def _unsigned_lab(colour: Values, bits: int) -> Values:
    if colour.dtype.kind == "f":
        raise ImageError("a TIFF in a colour space that is not supported (floating-point Lab)")
    unsigned = colour.view(colour.dtype.str.replace("i", "u"))
    return np.asarray(unsigned ^ np.array([0, 1 << bits - 1, 1 << bits - 1], unsigned.dtype))
