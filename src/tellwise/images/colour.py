"""Colour profiles: those that files hold or only name, and their conversion to sRGB."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import product

import numpy as np
from PIL import ExifTags, Image, ImageCms

Conversion = Callable[[Image.Image], Image.Image]
Chromaticities = tuple[float, ...]
"""x and y of white, red, green and blue."""

D65 = (0.3127, 0.3290)
# By their code points in ITU-T H.273, which HEIC, AVIF, PNG and JPEG XL share.
SRGB_PRIMARIES, SRGB_TRANSFER = 1, 13
PRIMARIES: dict[int, Chromaticities] = {
    SRGB_PRIMARIES: (*D65, 0.640, 0.330, 0.300, 0.600, 0.150, 0.060),
    9: (*D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.314, 0.351, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),  # DCI-P3
    12: (*D65, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),  # Display P3
}
GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}

_ADOBE_RGB = (*D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06), 563 / 256
_EXIF_UNCALIBRATED = 0xFFFF
_MODES = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}
_GREY_MODES = ("1", "L", "LA", "La")
_SAME_AS_SRGB = 1.0  # The mean change in levels.


def profile_of(image: Image.Image) -> bytes | None:
    if isinstance(profile := image.info.get("icc_profile"), bytes) and profile:
        return profile
    if codes := image.info.get("nclx_profile"):
        return coded_profile(codes["color_primaries"], codes["transfer_characteristics"])
    with suppress(Exception):  # Corrupt metadata must not cost a good picture.
        # A camera that is set to Adobe RGB embeds no profile, and says so in this way.
        exif = image.getexif()
        if exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ColorSpace] == _EXIF_UNCALIBRATED:
            index = exif.get_ifd(ExifTags.IFD.Interop)[ExifTags.Interop.InteropIndex]
            return rgb_profile(*_ADOBE_RGB) if index == "R03" else None
    return None


def coded_profile(primaries: int, transfer: int) -> bytes | None:
    """Video's transfer curves are taken for sRGB's, as viewers take them."""
    chromaticities = PRIMARIES.get(primaries, PRIMARIES[SRGB_PRIMARIES])
    return rgb_profile(chromaticities, GAMMAS.get(transfer))


@lru_cache(maxsize=16)
def rgb_profile(chromaticities: Chromaticities, gamma: float | None) -> bytes | None:
    """With no gamma, it has sRGB's curve. None for sRGB itself, or for impossible figures."""
    if chromaticities == PRIMARIES[SRGB_PRIMARIES] and gamma is None:
        return None
    import imagecodecs

    levels = np.linspace(0, 1, 1024)
    srgb = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    curve = np.round(srgb * 65535).astype(np.uint16) if gamma is None else None
    white, *primaries = ((x, y, 1.0) for x, y in np.reshape(chromaticities, (4, 2)).tolist())
    with suppress(imagecodecs.CmsError):
        return imagecodecs.cms_profile(
            "rgb",
            whitepoint=white,
            primaries=np.ravel(primaries).tolist(),
            transferfunction=curve,
            gamma=gamma,
        )
    return None


def conversion_to_srgb(profile: bytes | None, mode: str) -> Conversion | None:
    """For an image of that mode, or its plain RGB rendering if the mode is not CMYK.

    None if the profile would change nothing. Like a viewer, it also passes over one that is
    damaged, or is meant for another kind of pixels.
    """
    if not profile or mode == "LAB":
        return None
    space = _MODES.get(profile[16:20].decode("latin-1"))
    fits = space == "CMYK" if mode == "CMYK" else space == "RGB"
    return _conversion(profile, space) if fits or (space == "L" and mode in _GREY_MODES) else None


@lru_cache(maxsize=4)  # A folder's photos mostly share a profile.
def _conversion(profile: bytes, mode: str) -> Conversion | None:
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            # Without its cache of one pixel, threads may share it.
            ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,
        )
    except (ImageCms.PyCMSError, OSError):
        return None

    def convert(image: Image.Image) -> Image.Image:
        converted = transform.apply(image if image.mode == mode else image.convert(mode))
        converted.info.clear()
        return converted

    return convert if mode == "CMYK" or not _changes_nothing(convert, mode) else None


def _changes_nothing(convert: Conversion, mode: str) -> bool:
    """sRGB goes by many names and roundings, so it is known by its effect."""
    cube = np.array([list(product(range(0, 256, 15), repeat=3))], np.uint8)
    probe = Image.fromarray(cube).convert(mode).convert("RGB")
    change = np.asarray(convert(probe), np.int16) - np.asarray(probe)
    return bool(np.abs(change).mean() < _SAME_AS_SRGB)
