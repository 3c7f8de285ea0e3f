"""Finding the turn that stands a picture upright."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tellwise.errors import ModelError
from tellwise.vision import upright
from tellwise.vision.match import SIGLIP, default_matcher
from tellwise.vision.upright import TURNS, Probe, turn_needed, turned

# As Pillow names them: anticlockwise, so that the same degrees clockwise undo each.
TIPPED = {degrees: Image.Transpose[f"ROTATE_{degrees}"] for degrees in TURNS[1:]}


class Brightness:
    """A matcher whose patches are their own brightness."""

    name = "brightness"
    looks = 0

    def tile(self, image):
        return image.resize((8, 8))

    def patches(self, image, layers):
        self.looks += 1
        return np.asarray(image.convert("L"), np.float32)[:, :, None] / 255


@pytest.fixture
def matcher(tmp_path, monkeypatch):
    """With a probe that takes the bright side for the sky, and any bright picture for sideways."""
    weight = np.array([[0, 1, 0], [0.5, 0, 1], [0, -1, 0], [0, 0, -1]], np.float32)
    monkeypatch.setattr(upright, "SHIPPED", tmp_path / "probe.safetensors")
    Probe(weight, np.zeros(4, np.float32), margin=0.2).save(upright.SHIPPED, Brightness.name)
    return Brightness()


def landscape(sky, ground):
    image = Image.new("L", (60, 40), ground)
    image.paste(sky, (0, 0, 60, 20))
    return image


@pytest.mark.parametrize("degrees", TIPPED)
def test_the_turn_found_restores_the_picture(matcher, degrees):
    picture = landscape(255, 0)
    tipped = picture.transpose(TIPPED[degrees])
    assert turn_needed(tipped, matcher) == degrees
    assert turned(tipped, degrees) == picture


def test_one_look_settles_a_plainly_upright_picture(matcher):
    assert turn_needed(landscape(255, 0), matcher) == 0
    assert matcher.looks == 1


def test_picture_that_looks_turned_every_way_up_is_left_alone(matcher):
    assert turn_needed(landscape(255, 255), matcher) == 0
    assert matcher.looks == 4


def test_a_turn_must_lead_by_the_margin(matcher):
    assert turn_needed(landscape(100, 120), matcher) == 0
    assert turn_needed(landscape(100, 160), matcher) == 180


def test_probe_of_another_model_or_version_is_refused(matcher, monkeypatch):
    with pytest.raises(ModelError, match="for brightness, not version 1 for other"):
        Probe.load(upright.SHIPPED, "other")
    monkeypatch.setattr(upright, "_VERSION", 2)
    with pytest.raises(ModelError, match="not version 2"):
        turn_needed(landscape(255, 0), matcher)


def test_shipped_probe_is_for_the_default_model():
    probe = Probe.load(upright.SHIPPED, SIGLIP.name)
    assert probe.weight.shape == (4, 3 * 768) and probe.margin > 0


@pytest.mark.real_model
def test_photos_are_righted_and_other_pictures_left_alone(examples):
    matcher = default_matcher()
    photo = Image.open(examples / "astronaut.jpg")
    assert [turn_needed(photo.transpose(tip), matcher) for tip in TIPPED.values()] == [*TIPPED]

    page = Image.new("RGB", (640, 480), "white")
    text = "Settings\nWi-Fi and network\nDisplay\nSound and vibration\nBattery\nPrivacy"
    ImageDraw.Draw(page).text((30, 30), text, "black", ImageFont.load_default(40), spacing=24)
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (99, 99, 3), np.uint8))
    for picture in (photo, page, noise, Image.new("RGB", (1, 1), "teal")):
        assert turn_needed(picture, matcher) == 0
