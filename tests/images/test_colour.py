"""The stored values come from each space's published matrix, with no colour library."""

import io
import struct
from itertools import product

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from tellwise.images import load_image
from tellwise.images.colour import PRIMARIES, rgb_profile
from tests.images.drawn import FIXTURES, encoded, tiff

RED = (190, 40, 30)
# From linear sRGB to each space, its gamma, and its chromaticities.
SPACES = {
    "Display P3": (
        [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]],
        None,
        PRIMARIES[12],
    ),
    "Adobe RGB": (
        [[0.7151, 0.2849, 0], [0, 1, 0], [0, 0.0412, 0.9588]],
        2.2,
        (0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06),
    ),
    "ProPhoto": (
        [[0.5293, 0.3301, 0.1406], [0.0984, 0.8735, 0.0281], [0.0169, 0.1177, 0.8654]],
        1.8,
        (0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001),
    ),
}


def red_in(space):
    matrix, gamma, chromaticities = SPACES[space]
    linear = np.dot(matrix, ((np.array(RED) / 255 + 0.055) / 1.055) ** 2.4)
    stored = linear ** (1 / gamma) if gamma else 1.055 * linear ** (1 / 2.4) - 0.055
    image = Image.new("RGB", (32, 32), tuple((stored * 255).round().astype(int).tolist()))
    return image, rgb_profile(chromaticities, gamma)


def heic(image, **options):
    pillow_heif.from_pillow(image).save(file := io.BytesIO(), quality=95, **options)
    return file.getvalue()


def assert_shows(source, colour, tolerance=4):
    result = load_image(source)
    np.testing.assert_allclose(result.getpixel((16, 16)), colour, atol=tolerance)
    assert not result.info


def press_profile():
    """A press with dull inks, as a table of the Lab colour of each mix of whole inks."""
    lab_of = {(0, 0, 0, 0): (100, 0, 0), (1, 0, 0, 0): (60, -20, -30)}
    mixes = [lab_of.get(mix, (0, 0, 0)) for mix in product((0, 1), repeat=4)]
    table = bytes(v for light, a, b in mixes for v in (round(light * 2.55), a + 128, b + 128))
    identity = struct.pack(">9i", *(np.eye(3, dtype=int).ravel() << 16))
    ramp = bytes(range(256))
    lut = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + identity + ramp * 4 + table + ramp * 3
    header = struct.pack(">I4xI12s12x4s28x", 144 + len(lut), 0x2100000, b"prtrCMYKLab ", b"acsp")
    header += struct.pack(">3i48x", 63190, 65536, 54061)
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(lut)) + lut


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "HEIC"])
@pytest.mark.parametrize("space", SPACES)
def test_an_embedded_profile_is_applied(space, kind):
    image, profile = red_in(space)
    assert np.abs(np.subtract(image.getpixel((0, 0)), RED)).max() > 12
    if kind == "HEIC":
        assert_shows(heic(image, icc_profile=profile), RED, tolerance=6)
    else:
        assert_shows(encoded(image, kind, icc_profile=profile, lossless=True), RED, tolerance=6)


def test_a_profile_is_applied_beside_alpha_and_16_bits_and_to_a_callers_image():
    image, profile = red_in("ProPhoto")
    assert_shows(encoded(image.convert("RGBA"), "PNG", icc_profile=profile), RED)
    assert_shows(encoded(image.quantize(), "PNG", icc_profile=profile), RED)
    assert_shows(tiff(np.asarray(image, np.uint16) * 257, iccprofile=profile), RED)
    assert_shows(
        load_image(Image.open(io.BytesIO(encoded(image, "PNG", icc_profile=profile)))), RED
    )


def test_display_p3_that_is_only_named():
    image, _ = red_in("Display P3")
    assert_shows(heic(image, color_primaries=12, transfer_characteristics=13), RED)
    assert_shows(imagecodecs.avif_encode(np.asarray(image), primaries=12, transfer=13), RED)
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"cICP", bytes([12, 13, 0, 1]))
    assert_shows(encoded(image, "PNG", pnginfo=chunks), RED)


@pytest.mark.parametrize(
    "name", ["red_display_p3.jxl", "red_adobe_rgb.jxl", "red_prophoto_lossy.jxl"]
)
def test_jpeg_xl_as_cjxl_writes_it(name):
    assert_shows(FIXTURES / name, RED, tolerance=8)


def test_a_camera_set_to_adobe_rgb():
    tags = Image.Exif()
    tags[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    assert_shows(encoded(red_in("Adobe RGB")[0], "JPEG", exif=tags), RED)


def test_cmyk_is_seen_as_its_press_prints_it():
    cyan, printed = Image.new("CMYK", (32, 32), (255, 0, 0, 0)), (54, 156, 197)  # Lab 60, -20, -30
    for kind in ("JPEG", "TIFF"):
        assert_shows(encoded(cyan, kind, icc_profile=press_profile()), printed)
    with_alpha = np.dstack([cyan, np.full((32, 32), 255, np.uint8)])
    options = {"photometric": "separated", "planarconfig": "contig", "extrasamples": [2]}
    assert_shows(tiff(with_alpha, iccprofile=press_profile(), **options), printed)


def test_linear_grey():
    profile = imagecodecs.cms_profile("gray", gamma=1.0)
    assert_shows(encoded(Image.new("L", (32, 32), 55), "PNG", icc_profile=profile), [128] * 3, 1)


@pytest.mark.parametrize(
    "profile",
    [
        ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(),
        rgb_profile((0.3127, 0.3291, 0.6401, 0.33, 0.3, 0.6001, 0.15, 0.06), None),
        b"junk",
        red_in("ProPhoto")[1][:200],
        press_profile(),
    ],
    ids=["sRGB", "sRGB rounded otherwise", "junk", "cut short", "for other pixels"],
)
def test_srgb_and_useless_profiles_change_no_pixel(profile):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))
    assert load_image(encoded(image, "PNG", icc_profile=profile)).tobytes() == image.tobytes()
