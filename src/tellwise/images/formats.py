"""The formats that are read, each known by its first bytes."""

import re
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError

from tellwise.errors import ImageError
from tellwise.images.frame import Frame, read_with_pillow
from tellwise.images.heif import read_avif, read_heic
from tellwise.images.jpeg import read_jpeg
from tellwise.images.jxl import read_jxl
from tellwise.images.png import read_png
from tellwise.images.psd import PSD_SUFFIXES, read_psd
from tellwise.images.raw import RAW_SUFFIXES, is_raw, read_raw
from tellwise.images.svg import SVG_SUFFIXES, is_svg, read_svg
from tellwise.images.tiff import read_tiff

# For finding images in a folder. Reading goes by content alone.
IMAGE_SUFFIXES: frozenset[str] = (RAW_SUFFIXES | PSD_SUFFIXES | SVG_SUFFIXES) | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".tif", ".tiff", ".gif", ".bmp", ".jxl"),
}
# Pictures that a person would miss if they were left out in silence.
UNREAD_SUFFIXES = frozenset(
    """
    .eps .ai .cdr .wmf .emf .xcf .kra .ora .afphoto .pxd .pspimage .clip .procreate
    .jp2 .j2k .j2c .jpf .jpx .jph .jls .jxr .wdp .hdp .bpg .flif .qoi .jng .mng .heics .avifs
    .exr .hdr .dpx .cin .pbm .pgm .ppm .pnm .pam .pfm .tga .pcx .pcd .pct .pict .sgi .ras .dib
    .xbm .xpm .wbmp .ico .icns .cur .dds .ktx .ktx2 .dcm .fits .svs .ndpi .x3f .gpr .fff .insp
    """.split()
)

_Reader = Callable[[BinaryIO, int | None], Frame]
# No other Pillow plugin sees a file: some, like EPS, run outside programs.
_FORMATS: dict[str, tuple[bytes, _Reader]] = {
    "JPEG": (rb"\xff\xd8\xff", read_jpeg),
    "PNG": (rb"\x89PNG", read_png),
    "WebP": (rb"RIFF.{4}WEBP", partial(read_with_pillow, "WEBP")),
    "AVIF": (rb".{4}ftyp(avi[fs]|m[is]f1(.{4})+avi[fs])", read_avif),
    "HEIC": (rb".{4}ftyp(hei[cxms]|hev[cxms]|m[is]f1)", read_heic),
    "JPEG XL": (rb"\xff\x0a|\x00{3}\x0cJXL ", read_jxl),
    "TIFF": (rb"II[*+]\x00|MM\x00[*+]", read_tiff),
    "PSD": (rb"8BPS\x00[\x01\x02]", read_psd),
    "GIF": (rb"GIF8[79]a", partial(read_with_pillow, "GIF")),
    "BMP": (rb"BM.{13}\x00{3}", partial(read_with_pillow, "BMP")),
}
_HEADER_BYTES = 48


def read_frame(file: BinaryIO, min_side: int | None) -> Frame:
    """min_side: a decoder may save work by giving no more than this."""
    kind, read = _recognise(file)
    file.seek(0)
    try:
        return read(file, min_side)
    except (ImageError, ImportError, MemoryError, Image.DecompressionBombError):
        raise
    except (UnidentifiedImageError, NotImplementedError) as error:
        raise ImageError(f"truncated, damaged or unsupported {kind} file") from error
    except Exception as error:
        raise ImageError(f"truncated or damaged {kind} file") from error


def _recognise(file: BinaryIO) -> tuple[str, _Reader]:
    header = file.read(_HEADER_BYTES)
    if not header:
        raise ImageError("the file is empty")
    if is_raw(header, file):
        return "RAW", read_raw
    for kind, (signature, read) in _FORMATS.items():
        if re.match(signature, header, re.DOTALL):
            return kind, read
    if is_svg(file):
        return "SVG", read_svg
    raise ImageError(f"not an image in a supported format ({', '.join(_FORMATS)}, SVG, RAW)")
