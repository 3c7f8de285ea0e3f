import errno
import io
import os
import struct
import subprocess
import sys
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from tellwise.images import IMAGE_SUFFIXES, UNREAD_SUFFIXES, load_image, read_picture
from tellwise.images.guards import libraries_muted
from tests.images.drawn import (
    FIXTURES,
    ORIENTATION,
    WHITE,
    as_stored,
    assert_quadrants,
    encoded,
    exif,
    failure,
    quadrants,
    tiff,
)

# `quadrants()`, stored on its side by pillow-heif, with a HEIF rotation and EXIF orientation 6.
TURNED_HEIC = FIXTURES / "quadrants_turned.heic"
FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP"]
MAKE, DNG_VERSION = 271, 50706


def black_png(width, height, with_pixels=True):
    def chunk(name, data):
        body = name + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    rows = bytes((1 + (width + 7) // 8) * height if with_pixels else 0)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def raw_file(orientation=1, preview=None, dng=True):
    """Lay a file out as cameras do: a grey thumbnail first, the preview and sensor data below."""
    scene = np.asarray(as_stored(quadrants((384, 256)), orientation)).astype(np.uint16) * 16
    mosaic = scene[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = scene[::2, ::2, 0], scene[1::2, 1::2, 2]
    camera = [(MAKE, "s", 0, "NIKON"), (272, "s", 0, "Drawn"), (ORIENTATION, "H", 1, orientation)]
    if dng:
        camera.append((DNG_VERSION, "B", 4, (1, 4, 0, 0)))
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "H", 1, 4095)]
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        thumbnail = np.full((16, 24, 3), 128, np.uint8)
        writer.write(thumbnail, subfiletype=1, subifds=2 if preview else 1, extratags=camera)
        if preview:
            width, height = Image.open(io.BytesIO(preview)).size
            shape = {"shape": (height, width, 3), "dtype": np.uint8, "rowsperstrip": height}
            writer.write(iter([preview]), compression="zlib", subfiletype=1, **shape)
        writer.write(mosaic, photometric="cfa", extratags=sensor)
    if preview:  # Relabelled afterwards, as tifffile alone refuses to write JPEG.
        file.seek(0)
        with tifffile.TiffFile(file) as written:
            written.pages[0].pages[0].tags["Compression"].overwrite(tifffile.COMPRESSION.JPEG)
    return file.getvalue()


def raw_preview(orientation=1, **options):
    return encoded(as_stored(quadrants((360, 240)), orientation), "JPEG", **options)


@pytest.mark.parametrize("kind", FORMATS)
def test_formats_are_recognised_by_content(kind, tmp_path):
    path = tmp_path / "mis-naméd.nef"
    path.write_bytes(encoded(quadrants(), kind))
    for source in (path, str(path), path.read_bytes()):
        assert_quadrants(load_image(source))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_orientation_is_applied_once(kind, orientation):
    data = encoded(as_stored(quadrants(), orientation), kind, exif=exif(orientation))
    assert_quadrants(load_image(load_image(data)))
    assert_quadrants(load_image(Image.open(io.BytesIO(data))))
    assert_quadrants(load_image(data, min_side=32), (48, 32))


def test_heic_is_turned_once():
    assert_quadrants(load_image(load_image(TURNED_HEIC)))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    "junk", [b"junk", b"II*\0\xff\xff\xff\x7f", b"II*\0\x08\0\0\0\xff\xff\x12", exif(99).tobytes()]
)
def test_corrupt_exif_is_ignored(kind, junk):
    assert_quadrants(load_image(encoded(quadrants(), kind, exif=b"Exif\0\0" + junk)))


def test_corrupt_exif_in_avif_and_heic_is_ignored():
    tags = exif(6)
    tags[MAKE] = "Drawn"
    avif = encoded(as_stored(quadrants(), 6), "AVIF", exif=tags)
    for data in (avif, TURNED_HEIC.read_bytes()):
        assert b"MM\0*" in data
        assert_quadrants(load_image(data.replace(b"MM\0*", b"junk")))


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "AVIF", "TIFF", "MPO"])
def test_first_frame_is_taken(kind):
    later = [Image.new("RGB", (96, 64), "black")]
    assert_quadrants(load_image(encoded(quadrants(), kind, save_all=True, append_images=later)))


@pytest.mark.parametrize(
    ("mode", "kind"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("LAB", "TIFF")]
)
def test_colour_modes(mode, kind):
    assert_quadrants(load_image(encoded(quadrants().convert(mode), kind)))


@pytest.mark.parametrize("mode", Image.MODES)
def test_every_pillow_mode_becomes_rgb(mode):
    assert load_image(Image.new(mode, (4, 4)), min_side=2).mode == "RGB"


@pytest.mark.parametrize(("mode", "kind"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "WEBP")])
def test_alpha_is_blended_over_white(mode, kind):
    image = Image.new(mode, (3, 1))
    image.putalpha(Image.frombytes("L", (3, 1), bytes([0, 128, 255])))
    result = np.asarray(load_image(encoded(image, kind, lossless=True)))
    assert result[0].tolist() == [[255] * 3, [127] * 3, [0] * 3]


def test_palette_with_alpha_channel():
    image = quadrants().convert("P").convert("PA")
    image.putalpha(0)
    assert load_image(image).getpixel((0, 0)) == WHITE


@pytest.mark.parametrize(
    ("mode", "kind"), [("P", "PNG"), ("P", "GIF"), ("L", "PNG"), ("RGB", "PNG"), ("I;16", "PNG")]
)
def test_transparent_colour_becomes_white(mode, kind):
    image = quadrants().convert("L" if mode == "I;16" else "RGB").convert(mode)
    result = load_image(encoded(image, kind, transparency=image.getpixel((0, 0))))
    assert result.getpixel((0, 0)) == WHITE
    assert result.getpixel((0, 63)) != WHITE


RAMP = np.linspace(0, 1, 256).reshape(16, 16)
DEEP_GREYS = {
    "16-bit PNG": encoded(Image.fromarray((RAMP * 65535).astype(np.uint16)), "PNG"),
    "16-bit big-endian": tiff((RAMP * 65535).astype(np.uint16), byteorder=">"),
    "16-bit inverted": tiff(((1 - RAMP) * 65535).astype(np.uint16), photometric="miniswhite"),
    "16-bit signed": tiff((RAMP * 65535 - 32768).astype(np.int16)),
    "16-bit RGB": tiff(np.dstack([RAMP * 65535] * 3).astype(np.uint16), photometric="rgb"),
    "32-bit": tiff((RAMP * (2**32 - 1)).astype(np.uint32)),
    "32-bit signed": tiff((RAMP * (2**31 - 1)).astype(np.int32)),
    "float to 1": tiff(RAMP.astype(np.float32)),
    "float to 3": tiff((RAMP * 3).astype(np.float32)),
    "float with NaN": tiff(np.where(RAMP == 0, np.nan, RAMP * 255).astype(np.float32)),
}


@pytest.mark.parametrize("name", DEEP_GREYS)
def test_deep_samples_are_scaled_not_clipped(name):
    result = np.asarray(load_image(DEEP_GREYS[name]))
    np.testing.assert_allclose(result[..., 1], RAMP * 255, atol=1.5)


@pytest.mark.parametrize("grey", [np.uint16(32896), np.float32(0.502), np.int32(128)])
def test_mid_grey_is_not_stretched(grey):
    assert load_image(tiff(np.full((8, 8), grey))).getpixel((0, 0)) == (128, 128, 128)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("preview_has_exif", [False, True])
def test_raw_gives_its_full_preview_upright(orientation, preview_has_exif):
    preview = raw_preview(orientation, exif=exif(orientation) if preview_has_exif else b"")
    assert_quadrants(load_image(raw_file(orientation, preview)), (360, 240))


def test_raw_that_is_not_dng_is_not_read_as_its_thumbnail():
    assert_quadrants(load_image(raw_file(preview=raw_preview(), dng=False)), (360, 240))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_raw_with_only_a_thumbnail_is_developed_at_half_size(orientation):
    assert_quadrants(load_image(raw_file(orientation)), (192, 128))


def test_raw_with_a_damaged_preview_is_developed():
    assert_quadrants(load_image(raw_file(preview=raw_preview()[:-1000])), (192, 128))


def test_raw_is_developed_in_full_when_half_is_below_min_side():
    assert_quadrants(load_image(raw_file(), min_side=200), (384, 256))


def test_plain_tiff_from_a_camera_is_not_raw():
    camera = [(MAKE, "s", 0, "NIKON CORPORATION"), (272, "s", 0, "NIKON D850")]
    result = load_image(tiff(np.full((256, 384), 32896, np.uint16), extratags=camera))
    assert result.getcolors() == [(256 * 384, (128, 128, 128))]


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("min_side", [1, 50, 100, 333, 334, 667, 5000])
def test_min_side_shrinks_but_never_below_it(kind, min_side):
    result = load_image(encoded(quadrants((1001, 667)), kind), min_side=min_side)
    assert min(min_side, 667) <= min(result.size) <= 2 * min_side


@pytest.mark.parametrize("min_side", [None, 20, 200])
def test_the_full_size_is_known_from_a_reduced_picture(min_side):
    turned = encoded(as_stored(quadrants((1001, 667)), 6), "JPEG", exif=exif(6))
    for source in (turned, raw_file(6), raw_file(6, raw_preview(6)), *WHOLE_FILES.values()):
        picture = read_picture(source, min_side=min_side)
        assert picture.full_size == load_image(source).size
        assert read_picture(picture, min_side=10).full_size == picture.full_size


def test_large_image_is_reduced_without_seams():
    image = Image.linear_gradient("L").resize((2501, 2003))
    assert load_image(image, min_side=280).tobytes() == image.reduce(7).convert("RGB").tobytes()


def test_callers_image_is_left_alone():
    data = encoded(as_stored(quadrants(), 6), "JPEG", exif=exif(6))
    image, untouched = Image.open(io.BytesIO(data)), Image.open(io.BytesIO(data))
    load_image(image, min_side=8)
    assert image.tobytes() == untouched.tobytes()
    assert (image.info, image.getexif()[ORIENTATION]) == (untouched.info, 6)
    plain = quadrants()
    load_image(plain).paste("black", (0, 0, 96, 64))
    assert_quadrants(plain)


def test_200_megapixels_pass_and_pillows_limit_is_kept():
    limit = Image.MAX_IMAGE_PIXELS
    assert load_image(black_png(20_000, 10_000), min_side=500).size == (1000, 500)
    assert limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize("side", [15_812, 100_000])
def test_over_250_megapixels_is_refused_from_the_header(side):
    assert "250 megapixels" in failure(black_png(side, side, with_pixels=False))


WHOLE_FILES = {
    **{kind: encoded(quadrants(), kind) for kind in FORMATS},
    "deflated TIFF": tiff(np.asarray(Image.effect_noise((96, 64), 50)), compression="zlib"),
    "HEIC": TURNED_HEIC.read_bytes(),
    "planar TIFF": tiff(
        np.transpose(np.asarray(quadrants()), (2, 0, 1)), photometric="rgb", planarconfig="separate"
    ),
    "JPEG XL": imagecodecs.jpegxl_encode(np.asarray(Image.effect_noise((96, 64), 50))),
    "RAW": raw_file(),
    "RAW with preview": raw_file(preview=raw_preview()),
}


@pytest.mark.parametrize("kept", [0.2, 0.5, 0.9])
@pytest.mark.parametrize("name", WHOLE_FILES)
def test_truncated_file_is_named(name, kept, tmp_path):
    path, data = tmp_path / "cut", WHOLE_FILES[name]
    path.write_bytes(data[: int(len(data) * kept)])
    assert failure(path).startswith(f"{path}: truncated")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "image: the file is empty"),
        (b"BMW is a make of car, not a bitmap", "image: not an image"),
        (encoded(quadrants(), "EPS"), "image: not an image"),
        (
            None,
            "image: expected a path, an open file, bytes, a PIL image or a NumPy array, not None",
        ),
        (0, "image: expected a path"),
        (Image.new("RGB", (0, 0)), "image: has no pixels"),
        ("./missing.jpg", "./missing.jpg: no such file"),
        ("two\nlines.jpg", "two lines.jpg: "),
        ("nul\0.jpg", "nul\0.jpg: "),
        (".", ".: is a folder"),
    ],
    ids=range(10),
)
def test_errors_name_the_source_and_the_cause(source, message):
    assert failure(source).startswith(message)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    assert failure(tmp_path / "pipe.jpg").endswith("pipe.jpg: not a regular file")


def test_unreadable_file(tmp_path, monkeypatch):
    def refuse(path, _mode):  # No file's mode would stop root.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)

    (path := tmp_path / "locked.png").touch()
    monkeypatch.setattr("tellwise.images.open", refuse, raising=False)
    assert failure(path) == f"{path}: permission denied"


def test_threads_get_their_pictures_and_leave_global_settings_alone(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    sources = list(WHOLE_FILES.values())
    expected = [load_image(source).tobytes() for source in sources]
    filters = list(warnings.filters)
    with ThreadPoolExecutor(6) as pool:
        assert [image.tobytes() for image in pool.map(load_image, sources * 4)] == expected * 4
    assert (Image.MAX_IMAGE_PIXELS, warnings.filters) == (10, filters)


def test_muting_decoders_keeps_the_hosts_own_messages(capfd):
    with libraries_muted():
        os.write(2, b"unknown file: Unexpected end of file\nwarning: the host speaks\n")
    assert capfd.readouterr().err == "warning: the host speaks\n"


def test_common_formats_do_not_import_the_other_decoders(tmp_path):
    quadrants().save(tmp_path / "plain.tif")
    program = (
        "import sys; from tellwise.images import load_image; load_image(sys.argv[1]);"
        "assert not {'rawpy', 'pillow_heif', 'tifffile', 'imagecodecs', 'psd_tools'}"
        " & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "plain.tif"], check=True)


def test_suffixes():
    assert {".jpg", ".heic", ".avif", ".nef", ".cr3", ".dng", ".jxl", ".psd"} <= IMAGE_SUFFIXES
    assert not IMAGE_SUFFIXES & UNREAD_SUFFIXES
    assert all(suffix == f".{suffix[1:].lower()}" for suffix in IMAGE_SUFFIXES)
