"""Other programs write one known picture in every layout, and it must come back from each."""

import io
import os
import subprocess
import zlib
from itertools import cycle, islice, product

import numpy as np
import pytest
import tifffile
from PIL import Image

from tellwise.errors import ImageError
from tellwise.images import load_image
from tests.images.drawn import (
    ORIENTATION,
    as_stored,
    assert_quadrants,
    failure,
    quadrants,
    tiff,
)
from tests.programs import require

# Muted, because programs convert strong colours to and from Lab differently.
COLOURS = [(255, 255, 255), (95, 150, 105), (100, 110, 165), (0, 0, 0), (190, 90, 80), (90, 90, 90)]
GREYS = [(level,) * 3 for level in (255, 170, 85, 0, 85, 170)]
OPACITIES = [255, 170, 0, 255, 255, 85]
SPACES = {
    "grey": "-colorspace Gray",
    "inverted": "-colorspace Gray -negate -define quantum:polarity=min-is-white",
    "RGB": "",
    "CMYK": "-colorspace CMYK",
    "Lab": "-colorspace Lab",
    "YCbCr": "-colorspace YCbCr",
}
DEPTHS = {
    **{f"{bits}-bit": f"-depth {bits}" for bits in (8, 10, 12, 14, 16, 32)},
    **{f"float{n}": f"-depth {n} -define quantum:format=floating-point" for n in (16, 32, 64)},
}
ALPHAS = {
    "opaque": "-alpha off",
    "straight": "-define tiff:alpha=unassociated",
    "premultiplied": "-define tiff:alpha=associated",
}
LAYOUTS = ("-s -r 5 -L", "-s -r 99 -B", "-t -w 32 -l 16 -L", "-t -w 16 -l 16 -B -8")
COMPRESSIONS = ("none", "lzw", "zip", "packbits", "zstd", "lzma", "lzw:predictor")


def blocks(values):
    """Three across and two down, cut so that rows end within a byte and within a tile."""
    grid = np.array(values, np.uint8).reshape(2, 3, -1)
    return grid.repeat(16, 0).repeat(16, 1)[:-1, :-3]


def over_white(colours, has_alpha=True):
    opacity = blocks(OPACITIES) / 255 if has_alpha else 1
    return blocks(colours) * opacity + 255 * (1 - opacity)


def misreadings(cases):
    """cases: each name's source, right pixels and tolerance."""
    faults = {}
    for name, (source, expected, tolerance) in cases.items():
        try:
            if (error := np.abs(np.asarray(load_image(source), int) - expected).max()) > tolerance:
                faults[name] = f"off by {error:.0f}"
        except ImageError as refusal:
            faults[name] = str(refusal)
    return faults


def is_written_rightly(space, depth, alpha, interlace):
    """ImageMagick labels some mixes without making them. tifffile writes those, further down."""
    if alpha == "premultiplied" and (interlace == "plane" or space not in ("grey", "RGB")):
        return False
    if space == "YCbCr" and alpha != "opaque":
        return False
    if interlace == "plane" and space in ("grey", "inverted", "CMYK"):
        return False
    return space not in ("Lab", "YCbCr") or (interlace == "none" and "float" not in depth)


def repacked(file, depth, layout, compression):
    predictor = 1
    if compression == "lzw:predictor":
        compression, predictor = "lzw", 2 if depth in ("8-bit", "16-bit", "32-bit") else 1
        if "float" in depth and "-B" not in layout:  # Some libtiffs garble it in big-endian.
            predictor = 3
    if compression not in ("none", "packbits"):
        compression += f":{predictor}"
    if "plane" in file.name and depth != "8-bit":
        layout = LAYOUTS["-B" in layout]  # tiffcp tiles only planes of 8 bits rightly.
    copy = file.with_name(f"{file.stem} {layout} {compression.replace(':', '-')}.tif")
    command = [require("tiffcp"), *layout.split(), "-c", compression, file, copy]
    subprocess.run(command, check=True, capture_output=True)
    return copy


def packings(count):
    """One for each file, in rotation; for all of them with every file, set ALL_TIFFS=1."""
    every = list(product(LAYOUTS, COMPRESSIONS))
    if os.environ.get("ALL_TIFFS"):
        return [every] * count
    return [[each] for each in islice(cycle(every), count)]


@pytest.mark.parametrize("space", SPACES)
def test_mixes_that_imagemagick_and_libtiff_write(magick, tmp_path, space):
    colours = GREYS if space in ("grey", "inverted") else COLOURS
    Image.fromarray(np.dstack([blocks(colours), blocks(OPACITIES)])).save(tmp_path / "source.png")
    every = product(DEPTHS, ALPHAS, ("none", "plane"))
    mixes = {f"{'_'.join(mix)}.tif": mix for mix in every if is_written_rightly(space, *mix)}
    script = []
    for name, (depth, alpha, interlace) in mixes.items():
        options = f"{ALPHAS[alpha]} -channel RGB {SPACES[space]} +channel {DEPTHS[depth]}"
        options += f" -interlace {interlace} -compress LZW -define tiff:rows-per-strip=1"
        script += f"( source.png {options} -write {name} +delete )".split()
    magick("-respect-parentheses", *script, "source.png", "null:")
    cases = {}
    for (name, (depth, alpha, _)), some in zip(mixes.items(), packings(len(mixes)), strict=True):
        right = over_white(colours, alpha != "opaque"), {"Lab": 12, "YCbCr": 4}.get(space, 2)
        files = [tmp_path / name, *(repacked(tmp_path / name, depth, *each) for each in some)]
        cases |= {file.name: (file, *right) for file in files}
    assert misreadings(cases) == {}


def test_premultiplied_planes_and_tiles():
    opacity, colours = blocks(OPACITIES) / 255, blocks(COLOURS) / 255
    inks = np.dstack([1 - colours, np.zeros_like(opacity)])
    spaces = {"rgb": colours, "separated": inks, "minisblack": blocks(GREYS)[..., :1] / 255}
    types = {"u1": 255, "u2": 65535, "u4": 2**32 - 1, "f2": 1, "f4": 1}
    cases = {}
    for mix in product(spaces, types, ("contig", "separate"), (None, (16, 16)), "<>"):
        space, kind, planar, tile, order = mix
        values = (np.dstack([spaces[space] * opacity, opacity]) * types[kind]).astype(kind)
        data = tiff(
            values if planar == "contig" else np.moveaxis(values, 2, 0),
            photometric=space,
            planarconfig=planar,
            extrasamples=["assocalpha"],
            tile=tile,
            byteorder=order,
            compression="zlib",
            predictor=True,
        )
        cases[mix] = data, over_white(GREYS if space == "minisblack" else COLOURS), 3
    assert misreadings(cases) == {}


def test_few_bits_palettes_and_faxes(magick, tmp_path):
    Image.fromarray(blocks(GREYS)).save(tmp_path / "grey.png")
    Image.fromarray(blocks(COLOURS)).save(tmp_path / "colour.png")
    Image.fromarray(blocks(GREYS)[..., 0] > 128).save(tmp_path / "two.png")
    two = (blocks(GREYS) > 128) * 255
    recipes = {
        **{f"grey.png -depth {n}": (blocks(GREYS), 0) for n in (2, 4)},
        **{
            f"colour.png -depth 4 -type TrueColor -interlace {way}": (blocks(COLOURS), 17)
            for way in ("none", "plane")
        },
        "colour.png -type Palette": (blocks(COLOURS), 0),
        **{f"two.png -depth 1 -compress {name}": (two, 0) for name in ("None", "Fax", "Group4")},
        "two.png -compress Group4 -define tiff:fill-order=lsb": (two, 0),
    }
    cases = {}
    for number, (recipe, right) in enumerate(recipes.items()):
        magick(*recipe.split(), file := tmp_path / f"{number}.tif")
        cases[recipe] = file, *right
        if "plane" not in recipe:  # tiffcp cannot tile planes of 4 bits.
            cases[f"{recipe}, tiled"] = repacked(file, "", LAYOUTS[3], "zstd"), *right
    assert misreadings(cases) == {}


@pytest.mark.parametrize(("kind", "scale"), [("u1", 257), ("u1", 1), ("u2", 257)])
def test_palettes_of_8_and_16_bits(kind, scale):
    palette = np.zeros((3, np.iinfo(kind).max + 1), np.uint16)
    palette[:, :6] = np.transpose(COLOURS) * scale
    data = tiff(blocks(range(6))[..., 0].astype(kind), photometric="palette", colormap=palette)
    np.testing.assert_array_equal(load_image(data), blocks(COLOURS))


@pytest.mark.parametrize(
    "options",
    [
        "-c jpeg -r 16",
        "-c jpeg -t -w 16 -l 16",
        "-c jpeg:r -r 16",
        "-c jpeg:r -r 16 -p separate",
        "-c webp",
        "-c lerc",
    ],
)
def test_lossy_and_newer_compressions(tmp_path, options):
    quadrants().save(tmp_path / "plain.tif")
    command = [require("tiffcp"), *options.split(), "plain.tif", "packed.tif"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert_quadrants(load_image(tmp_path / "packed.tif"), tolerance=12)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("space", ["RGB", "YCbCr"])
def test_planes_are_turned_once(space, compression, orientation):
    planes = np.moveaxis(np.asarray(as_stored(quadrants(), orientation).convert(space)), 2, 0)
    options = {"photometric": space, "planarconfig": "separate", "compression": compression}
    data = tiff(planes, extratags=[(ORIENTATION, "H", 1, orientation)], **options)
    assert_quadrants(load_image(data), tolerance=3)


def test_subsampled_ycbcr():
    luma, blue, red = np.moveaxis(np.asarray(quadrants().convert("YCbCr")), 2, 0)
    units = np.dstack([luma[:, ::2], luma[:, 1::2], blue[:, ::2], red[:, ::2]])
    shape = {"shape": (64, 96, 3), "dtype": np.uint8, "rowsperstrip": 64}
    strips = iter([zlib.compress(units.tobytes())])
    file = io.BytesIO(tiff(strips, photometric="ycbcr", compression="zlib", **shape))
    with tifffile.TiffFile(file) as written:
        written.pages[0].tags["YCbCrSubSampling"].overwrite((2, 1))
    assert_quadrants(load_image(file.getvalue()), tolerance=3)


@pytest.mark.parametrize("extras", [1, 2, 5])
@pytest.mark.parametrize("kind", ["u1", "u2"])
def test_channels_that_are_not_alpha_are_left_out(kind, extras):
    values = np.dstack([blocks(COLOURS), *[blocks(OPACITIES)] * extras]).astype(kind)
    options = {"photometric": "rgb", "planarconfig": "contig", "extrasamples": [0] * extras}
    data = tiff(values * (np.iinfo(kind).max // 255), **options)
    np.testing.assert_array_equal(load_image(data), blocks(COLOURS))


@pytest.mark.parametrize("subifds", [None, 1])
def test_a_thumbnail_that_comes_first_is_passed_over(subifds):
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        writer.write(np.zeros((8, 12, 3), np.uint8), subfiletype=1, subifds=subifds)
        writer.write(np.asarray(quadrants()))
    assert_quadrants(load_image(file.getvalue()))


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({"PhotometricInterpretation": 10}, "colour space that is not supported (ITULAB)"),
        ({"Compression": 34661}, "compression that is not supported (JBIG)"),
        ({"ImageWidth": 60_000, "ImageLength": 60_000}, "250 megapixels"),
        ({"TileWidth": 60_000, "TileLength": 60_000}, "250 megapixels"),
        ({"ImageWidth": 10_000, "ImageLength": 10_000, "SamplesPerPixel": 99}, "million samples"),
        ({"ImageLength": 640}, "truncated or damaged"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(tags, cause):
    file = io.BytesIO(tiff(np.asarray(quadrants(), np.uint16), tile=(32, 32)))
    with tifffile.TiffFile(file) as written:
        for name, value in tags.items():
            written.pages[0].tags[name].overwrite(value)
    assert cause in failure(file.getvalue())
