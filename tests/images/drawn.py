"""Pictures whose right reading is known, and ways to store them."""

import io
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from tellwise.errors import ImageError
from tellwise.images import load_image

FIXTURES = Path(__file__).parents[1] / "fixtures"
COLOURS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]
WHITE = (255, 255, 255)
ORIENTATION = 274


def quadrants(size=(96, 64)):
    image = Image.new("RGB", (2, 2))
    image.putdata(COLOURS)
    return image.resize(size, Image.Resampling.NEAREST)


def assert_quadrants(image, size=(96, 64), tolerance=40):
    assert (image.mode, image.size) == ("RGB", size)
    centres = [(size[0] * x // 4, size[1] * y // 4) for y in (1, 3) for x in (1, 3)]
    np.testing.assert_allclose([image.getpixel(xy) for xy in centres], COLOURS, atol=tolerance)


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def tiff(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def exif(orientation):
    tags = Image.Exif()
    tags[ORIENTATION] = orientation
    return tags


def as_stored(upright, orientation):
    """Return the pixels that a camera would store with this orientation tag."""
    image = upright.copy()
    image.getexif()[ORIENTATION] = {6: 8, 8: 6}.get(orientation, orientation)
    return ImageOps.exif_transpose(image)


def failure(source):
    with pytest.raises(ImageError) as caught:
        load_image(source)
    assert len(str(caught.value).splitlines()) == 1
    return str(caught.value)
