"""Camera RAW: tell it from a plain TIFF, and read its full preview or else develop it."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2 as Directory

from tellwise.errors import ImageError
from tellwise.images.frame import Frame, check_size, frame_of
from tellwise.images.guards import libraries_muted

if TYPE_CHECKING:
    from rawpy import RawPy

RAW_SUFFIXES = frozenset(
    {
        *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef"),
        *(".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2"),
        *(".srf", ".srw"),
    }
)

_RAW_SIGNATURE = re.compile(
    rb"""II\*\x00.{4}CR\x02 | .{4}ftypcrx | II.{4}HEAPCCDR  # Canon
       | FUJIFILM
       | IIR[OS] | MMOR                                     # Olympus
       | IIU\x00                                            # Panasonic, Leica
       | \x00MRM                                            # Minolta
       | II\*\x00.{4}IIII | MM\x00\*.{4}MMMM                # Phase One
    """,
    re.DOTALL | re.VERBOSE,
)
_SENSOR_PHOTOMETRICS = (32803, 34892)  # Colour filter array, linear raw.
_REDUCED_RESOLUTION = 1
_MAX_DIRECTORIES = 16
_USABLE_PREVIEW_SIDE = 960
_ORIENTATION_OF_FLIP = {1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


def is_raw(header: bytes, file: BinaryIO) -> bool:
    """Decide without LibRaw, which also accepts some plain TIFFs that name a camera."""
    if _RAW_SIGNATURE.match(header):
        return True
    directories = _tiff_directories(file)
    if any(d.get(Tag.PhotometricInterpretation) in _SENSOR_PHOTOMETRICS for d in directories):
        return True
    if not directories:
        return False
    first = directories[0]
    from_camera = Tag.DNGVersion in first or (Tag.Make in first and Tag.SubIFDs in first)
    is_thumbnail = first.get(Tag.NewSubfileType) == _REDUCED_RESOLUTION
    return from_camera and (is_thumbnail or Tag.PhotometricInterpretation not in first)


def read_raw(file: BinaryIO, min_side: int | None) -> Frame:
    import rawpy

    looks_truncated = _runs_past_the_end(file)
    file.seek(0)
    try:
        with rawpy.imread(file) as raw:
            check_size((raw.sizes.width, raw.sizes.height))
            # A preview outlives a cut further on. Lengths can be misstated, so LibRaw decides.
            if looks_truncated:
                with libraries_muted():
                    raw.unpack()
            return _preview(raw, min_side) or _develop(raw, min_side)
    except rawpy.LibRawError as error:
        raise ImageError("truncated, damaged or unsupported RAW file") from error


def _preview(raw: "RawPy", min_side: int | None) -> Frame | None:
    """Return the camera's own rendering, unless it is missing, damaged or only a thumbnail."""
    import rawpy

    sensor = raw.sizes
    preview: Image.Image
    try:
        with libraries_muted():
            data = raw.extract_thumb().data
        if isinstance(data, bytes):
            preview = Image.open(io.BytesIO(data), formats=["JPEG"])
        else:
            preview = Image.fromarray(data[..., 0] if data.shape[2] == 1 else data)
        if max(preview.size) < min(_USABLE_PREVIEW_SIDE, max(sensor.width, sensor.height) // 2):
            return None
        check_size(full_size := preview.size)
        if min_side is not None:
            preview.draft(None, (min_side, min_side))
        frame = frame_of(preview)
    except (rawpy.LibRawError, OSError, ValueError):
        return None
    orientation = _ORIENTATION_OF_FLIP.get(sensor.flip) or frame.orientation
    already_turned = (preview.height > preview.width) and (sensor.width > sensor.height)
    orientation = 1 if already_turned and orientation > 4 else orientation
    return replace(frame, orientation=orientation, full_size=full_size)


def _develop(raw: "RawPy", min_side: int | None) -> Frame:
    half_size = min(raw.sizes.width, raw.sizes.height) // 2 >= (min_side or 0)
    with libraries_muted():
        pixels = raw.postprocess(half_size=half_size, use_camera_wb=True)
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    # Boxes refer to the half size, however it was developed. LibRaw has turned it.
    halved = None if half_size else ((image.width + 1) // 2, (image.height + 1) // 2)
    return Frame(image, full_size=halved)


def _tiff_directories(file: BinaryIO) -> list[dict[int, Any]]:
    """Return the tags of each readable picture in a TIFF container, the first one first."""
    wanted = (Tag.NewSubfileType, Tag.PhotometricInterpretation, Tag.Make, Tag.SubIFDs)
    extents = (Tag.StripOffsets, Tag.StripByteCounts, Tag.TileOffsets, Tag.TileByteCounts)
    file.seek(0)
    header = file.read(8)
    found: list[dict[int, Any]] = []
    if not header.startswith((b"II*\x00", b"MM\x00*")):
        return found
    with suppress(Exception):  # Damage is for the decoder to report.
        offsets = [Directory(header).next]
        while offsets and len(found) < _MAX_DIRECTORIES:
            tags = Directory(header)
            file.seek(offsets.pop(0))
            tags.load(file)
            found.append({t: tags[t] for t in (*wanted, *extents, Tag.DNGVersion) if t in tags})
            linked = (*np.ravel(tags.get(Tag.SubIFDs, ())).tolist(), tags.next)
            offsets += [offset for offset in linked if offset]
    return found


def _runs_past_the_end(file: BinaryIO) -> bool:
    size = file.seek(0, io.SEEK_END)
    return any(
        start + length > size
        for tags in _tiff_directories(file)
        for start, length in zip(
            tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, ()),
            tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ()),
            strict=False,
        )
    )
