"""Transparency, deep samples and emptiness: what a person would see is what comes back."""

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageDraw

from tellwise.boxes import WHOLE, Box
from tellwise.images import is_blank, is_covered, load_image
from tests.images.drawn import WHITE, encoded, quadrants, tiff

DARK, MIDDLE = (32, 32, 32), (128, 128, 128)


def logo(*colours, outline=None, scale=1):
    """A row of discs on transparency."""
    image = Image.new("RGBA", (100 * len(colours) * scale, 100 * scale))
    for n, colour in enumerate(colours):
        centre = ((100 * n + 50) * scale, 50 * scale)
        ImageDraw.Draw(image).circle(centre, 30 * scale, colour, outline, width=2 * scale)
    return image


@pytest.mark.parametrize(
    ("image", "backdrop"),
    [
        (logo("white"), DARK),
        (logo("#eee"), DARK),
        (logo((255, 255, 255, 90)), DARK),
        (logo("red", "white", "white"), DARK),
        (logo("white", "black"), MIDDLE),
        (logo("black"), WHITE),
        (logo("yellow"), WHITE),
        (logo("white", outline="black"), WHITE),
        (logo(*["navy"] * 9, "white"), WHITE),
        (logo((255, 255, 255, 0)), WHITE),
    ],
    ids=range(10),
)
def test_the_backdrop_is_one_that_the_picture_shows_on(image, backdrop):
    assert load_image(encoded(image, "PNG")).getpixel((0, 0)) == backdrop


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("LA", "PNG"),
        ("P", "PNG"),
        ("RGBA", "GIF"),
        ("RGBA", "WEBP"),
        ("RGBA", "AVIF"),
        ("LA", "TIFF"),
    ],
)
def test_a_white_logo_shows_in_every_format(mode, kind):
    result = load_image(encoded(logo("white").convert(mode), kind))
    np.testing.assert_allclose([result.getpixel((n, n)) for n in (0, 50)], [DARK, WHITE], atol=4)


@pytest.mark.parametrize("min_side", [None, 320, 16])
@pytest.mark.parametrize(("outline", "backdrop"), [(None, DARK), ("black", WHITE)])
def test_the_backdrop_is_the_same_at_every_size(outline, backdrop, min_side):
    image = logo("white", outline=outline, scale=12)
    assert load_image(image, min_side=min_side).getpixel((0, 0)) == backdrop


@pytest.mark.parametrize(("ink", "backdrop"), [("black", WHITE), ((0, 0, 0, 0), DARK)])
def test_a_white_page_with_round_corners_stays_on_white_if_its_ink_shows(ink, backdrop):
    page = Image.new("RGBA", (300, 200))
    ImageDraw.Draw(page).rounded_rectangle((0, 0, 299, 199), 10, "white")
    page.paste(ink, (50, 50, 90, 54))
    assert load_image(page).getpixel((0, 0)) == backdrop


RAMP = np.linspace(0, 1, 4096).reshape(64, 64)
WRITERS = {"PNG": imagecodecs.png_encode, "TIFF": tiff}


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("ends", [(0, 255), (0, 1023), (0, 4095), (0, 16383), (29000, 31000)])
def test_16_bit_grey_that_uses_little_of_its_range_is_stretched(ends, kind):
    values = np.interp(RAMP, (0, 1), ends).round().astype(np.uint16)
    result = np.asarray(load_image(WRITERS[kind](values)))
    np.testing.assert_allclose(result[..., 0], RAMP * 255, atol=1)


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(("channels", "has_alpha"), [(1, True), (3, False), (3, True)])
def test_12_bits_in_16_are_stretched_beside_other_channels(channels, has_alpha, kind):
    values = np.dstack([RAMP * 4095] * channels + [np.full_like(RAMP, 65535)] * has_alpha)
    options = (
        {"planarconfig": "contig", "extrasamples": [2]} if (kind, channels) == ("TIFF", 1) else {}
    )
    result = np.asarray(load_image(WRITERS[kind](values.astype(np.uint16), **options)))
    np.testing.assert_allclose(result[..., 1], RAMP * 255, atol=1)


@pytest.mark.parametrize("kind", ["i2", "u4", "f4"])
def test_a_narrow_range_is_stretched_in_any_type(kind):
    result = np.asarray(load_image(tiff((20_000 + RAMP * 1000).round().astype(kind))))
    np.testing.assert_allclose(result[..., 0], RAMP * 255, atol=1)


@pytest.mark.parametrize("mode", ["LA", "RGBA"])
def test_a_dark_logo_in_16_bits_stays_dark(mode):
    values = np.asarray(logo("#0a0a0a").convert(mode), np.uint16) * 257
    assert load_image(imagecodecs.png_encode(values)).getpixel((50, 50)) == (10, 10, 10)


def test_a_hot_pixel_does_not_keep_a_picture_black():
    values = (RAMP * 4095).astype(np.uint16)
    values[-1, -1] = 65535
    np.testing.assert_allclose(np.asarray(load_image(tiff(values)))[..., 0], RAMP * 255, atol=1.5)


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(("channels", "ends"), [(1, (9000, 40000)), (3, (0, 9000))])
def test_a_dim_16_bit_photo_is_left_as_it_is(channels, ends, kind):
    values = np.dstack([np.interp(RAMP, (0, 1), ends)] * channels).astype(np.uint16)
    expected = values >> 8 if channels == 3 else (values / 257).round().repeat(3, 2)
    np.testing.assert_array_equal(load_image(WRITERS[kind](values.squeeze())), expected)


def marked(colour, box):
    page = Image.new("RGB", (600, 240), "white")
    page.paste(colour, box)
    return page


GRAIN = np.random.default_rng(0).integers(0, 5, (240, 600, 3), np.uint8)


@pytest.mark.parametrize(
    ("image", "blank"),
    [
        (Image.new("RGB", (600, 240), "white"), True),
        (Image.new("RGB", (1, 1), "teal"), True),
        (Image.new("RGBA", (600, 240)), True),
        (Image.fromarray(GRAIN), True),
        (logo("white"), False),
        (marked("black", (301, 101, 302, 102)), False),
        (marked("#eee", (100, 100, 200, 120)), False),
        (marked("yellow", (100, 100, 200, 120)), False),
        (quadrants(), False),
    ],
    ids=range(9),
)
def test_blank_means_one_colour(image, blank):
    assert is_blank(load_image(image)) is blank


@pytest.mark.parametrize(
    ("boxes", "covered"),
    [
        ([WHOLE], True),
        ([Box(-1, -1, 3, 3)], True),
        ([Box(0.002, 0.002, 0.996, 0.996)], True),
        ([Box(0, 0, 0.6, 1), Box(0.4, 0, 0.6, 0.5), Box(0.5, 0.5, 0.5, 0.5)], True),
        ([], False),
        ([Box(0, 0, 0.9, 1)], False),
        ([Box(0, 0, 0.6, 1)] * 2, False),
        ([Box(0.5, 0, 5, 5), Box(2, 2, 1, 1)], False),
    ],
)
def test_boxes_cover_a_picture_together(boxes, covered):
    assert is_covered(boxes) is covered
