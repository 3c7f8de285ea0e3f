"""A picture's text is read from that picture, whatever its source holds by then."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tellwise.scene import Models, Scene
from tellwise.vision.kinds import Genre

SIZE = (1100, 1030)
GREYS = (200, 100)


def page(grey):
    picture = Image.new("L", SIZE, grey)
    picture.paste(0, (500, 500, 900, 900))
    return picture


def pages_of_a_tiff(_):
    first, second = map(page, GREYS)
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=[second])
    return ImageSequence.Iterator(Image.open(file))


def one_array(_):
    array = np.empty(SIZE[::-1], np.uint8)
    for grey in GREYS:
        array[:] = page(grey)
        yield array


def files_closed_in_turn(_):
    for grey in GREYS:
        with io.BytesIO() as file:
            page(grey).save(file, "BMP")
            yield file


def one_path(folder):
    for grey, kind in zip(GREYS, ("BMP", "TIFF"), strict=True):
        page(grey).save(folder / "page", kind)
        yield folder / "page"


@pytest.mark.parametrize(
    ("sources", "first_width"),
    [(pages_of_a_tiff, 1100), (one_array, 1100), (files_closed_in_turn, 1100), (one_path, 550)],
)
def test_a_source_that_is_used_again(sources, first_width, tmp_path, monkeypatch):
    reader = SimpleNamespace(read=lambda it: (it.getpixel((0, 0))[0], it.width))
    monkeypatch.setattr("tellwise.scene.default_text_reader", lambda: reader)
    monkeypatch.setattr(Scene, "genre", Genre("document", "document"))
    scenes = [Scene(Models(None, "cpu"), each) for each in sources(tmp_path)]
    assert [each.lines for each in scenes] == [(200, first_width), (100, 1100)]
