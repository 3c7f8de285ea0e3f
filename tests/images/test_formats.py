"""What is particular to JPEG, PNG, JPEG XL, PSD and HEIC."""

import io
import struct
from contextlib import suppress

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image, PngImagePlugin
from psd_tools.constants import Compression, Resource
from psd_tools.psd import PSD
from psd_tools.psd.image_resources import ImageResource, VersionInfo

from tellwise.errors import ImageError
from tellwise.images import load_image
from tests.images.drawn import (
    FIXTURES,
    WHITE,
    as_stored,
    assert_quadrants,
    encoded,
    exif,
    failure,
    quadrants,
)

GRAIN = Image.fromarray(np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8))
JPEGS = {
    "baseline": {},
    "progressive": {"progressive": True},
    "restarts": {"restart_marker_blocks": 1},
    "progressive with restarts": {"progressive": True, "restart_marker_blocks": 1},
    "with a thumbnail": {"exif": b"Exif\0\0" + encoded(quadrants((8, 8)), "JPEG")},
}


@pytest.mark.parametrize("ending", [b"", b"\xff", b"\0\0SEFH\xff\xda\0\x02\xff\x99SEFT"])
@pytest.mark.parametrize("name", JPEGS)
def test_a_jpeg_that_lacks_only_its_end_marker_is_read(name, ending):
    whole = encoded(GRAIN, "JPEG", **JPEGS[name])
    for min_side in (None, 6):
        assert load_image(whole[:-2] + ending, min_side=min_side) == load_image(
            whole, min_side=min_side
        )


@pytest.mark.parametrize("name", JPEGS)
def test_wherever_a_jpeg_is_cut_no_pixel_is_made_up(name):
    whole = encoded(GRAIN, "JPEG", quality=30, **JPEGS[name])
    right, read = load_image(whole), []
    for length in range(
        whole.rindex(b"\xff\xc0" if "prog" not in name else b"\xff\xc2"), len(whole)
    ):
        with suppress(ImageError):
            assert load_image(whole[:length]) == right
            read.append(len(whole) - length)
    assert read[-2:] == [2, 1]
    assert read[0] <= 4


def png_with(megabytes, chunks=1):
    notes = PngImagePlugin.PngInfo()
    for number in range(chunks):
        notes.add_itxt(f"note {number}", " " * (megabytes << 20), zip=True)
    return encoded(quadrants(), "PNG", pnginfo=notes)


def test_large_png_metadata_is_read_and_pillows_limit_is_kept():
    limit = PngImagePlugin.MAX_TEXT_CHUNK
    assert_quadrants(load_image(png_with(20)))
    assert_quadrants(load_image(encoded(quadrants(), "PNG", icc_profile=bytes(3 << 20))))
    assert limit == PngImagePlugin.MAX_TEXT_CHUNK


@pytest.mark.parametrize(("megabytes", "chunks"), [(65, 1), (33, 2)])
def test_png_metadata_past_the_limit_is_refused_as_such(megabytes, chunks):
    assert failure(png_with(megabytes, chunks)).endswith("more than the limit of 64 MB")


def jxl(values, **options):
    return imagecodecs.jpegxl_encode(np.asarray(values), effort=1, **options)


@pytest.mark.parametrize("container", [False, True])
@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize(("kind", "bits"), [("u1", 8), ("u2", 10), ("u2", 16), ("f4", None)])
def test_jpeg_xl_of_any_depth(kind, bits, lossless, container):
    values = (np.asarray(quadrants()) / 255 * (2**bits - 1 if bits else 1)).astype(kind)
    data = jxl(values, bitspersample=bits, lossless=lossless, usecontainer=container)
    assert_quadrants(load_image(data), tolerance=0 if lossless else 40)


def test_jpeg_xl_with_alpha_or_frames():
    clear = quadrants((97, 61)).convert("RGBA")
    clear.putpixel((0, 0), (0, 0, 0, 0))
    assert load_image(jxl(clear, lossless=True)).getpixel((0, 0)) == WHITE
    assert_quadrants(load_image(jxl([quadrants(), np.zeros((64, 96, 3), np.uint8)])))


def test_jpeg_xl_is_turned_once():
    assert_quadrants(load_image(FIXTURES / "quadrants_turned.jxl"))


def test_linear_jpeg_xl():
    linear = jxl(np.full((8, 8, 3), 0.2159, np.float32), lossless=True)
    assert load_image(linear).getpixel((0, 0)) == (128, 128, 128)


def test_a_jpeg_repacked_as_jpeg_xl_reads_as_the_jpeg():
    jpeg = encoded(as_stored(quadrants(), 6), "JPEG", exif=exif(6))
    assert load_image(imagecodecs.jpegxl_encode_jpeg(jpeg)) == load_image(jpeg)


def test_a_huge_jpeg_xl_is_refused_from_its_header():
    height, square, defaults = 0b110 | 99_999 << 3, 1 << 33, 1 << 36
    header = b"\xff\x0a" + (height | square | defaults).to_bytes(5, "little")
    assert "100000 x 100000 pixels is larger" in failure(header)


@pytest.mark.parametrize("name", ["a.psd", "a.psb"])
@pytest.mark.parametrize(
    "options",
    [
        "-type TrueColor -compress None",
        "-type TrueColor -depth 16",
        "-colorspace CMYK",
        "-colorspace CMYK -depth 16",
        "-type Palette",
    ],
)
def test_psd_as_imagemagick_writes_it(magick, tmp_path, options, name):
    quadrants().save(tmp_path / "source.png")
    magick("source.png", "-compress", "RLE", *options.split(), name)
    assert_quadrants(load_image(tmp_path / name), tolerance=0)
    (tmp_path / "cut").write_bytes((tmp_path / name).read_bytes()[:-9])
    assert failure(tmp_path / "cut").endswith("truncated or damaged PSD file")


def test_a_layered_psd_with_a_white_logo(magick, tmp_path):
    logo = Image.new("RGBA", (64, 64), (255, 255, 255, 0))
    logo.paste("white", (16, 16, 48, 48))
    logo.save(tmp_path / "logo.png")
    magick("logo.png", "logo.png", "logo.png", "-type", "TrueColorAlpha", "layers.psd")
    assert load_image(tmp_path / "layers.psd") == load_image(logo)


def psd(mode, planes, depth=8, compression=Compression.RLE, resources=()):
    height, width = planes[0].shape
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1, len(planes), height, width, depth, mode)
    record = PSD.read(io.BytesIO(header + bytes(14)))
    record.image_data.compression = compression
    record.image_data.set_data([plane.tobytes() for plane in planes], record.header)
    for key, data in resources:
        record.image_resources[key] = ImageResource(key=key, data=data)
    return record.tobytes()


PLANES = list(np.transpose(np.asarray(quadrants()), (2, 0, 1)))


@pytest.mark.parametrize("compression", Compression)
@pytest.mark.parametrize(
    ("depth", "kind", "white"), [(8, "u1", 255), (16, ">u2", 65535), (32, ">f4", 1)]
)
def test_psd_of_any_depth_and_compression(depth, kind, white, compression):
    data = psd(3, [(plane / 255 * white).astype(kind) for plane in PLANES], depth, compression)
    assert_quadrants(load_image(data), tolerance=0)
    assert "truncated" in failure(data[: len(data) * 3 // 4])


def test_psd_transparency_is_not_blended_twice_and_a_saved_selection_hides_nothing():
    half = np.full((8, 8), 128, np.uint8)
    assert load_image(psd(1, [half - 1, half])).getpixel((0, 0)) == (127, 127, 127)
    selections = [(Resource.ALPHA_IDENTIFIERS, struct.pack(">II", 4, 5))]
    data = psd(3, [*PLANES, *np.zeros((2, 64, 96), np.uint8)], resources=selections)
    assert_quadrants(load_image(data), tolerance=0)


def test_psd_in_one_bit_and_in_lab():
    ink = np.arange(64 * 96).reshape(64, 96) % 3 == 0
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1, 1, 64, 96, 1, 0)
    bitmap = load_image(header + bytes(14) + np.packbits(ink).tobytes())
    np.testing.assert_array_equal(np.asarray(bitmap)[..., 0], ~ink * 255)
    lab = psd(9, [np.full((8, 8), level, np.uint8) for level in (153, 138, 148)])  # 60, 10, 20
    np.testing.assert_allclose(load_image(lab).getpixel((0, 0)), (171, 138, 110), atol=1)


def test_a_psd_without_its_merged_picture_is_refused_not_read_as_white():
    layers_alone = [(Resource.VERSION_INFO, VersionInfo(has_composite=False))]
    assert "Maximize Compatibility" in failure(psd(3, PLANES, resources=layers_alone))


def test_libheif_has_the_fix_for_cve_2026_84383():
    assert tuple(map(int, pillow_heif.libheif_version().split("."))) >= (1, 23, 4)
