import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from tellwise.boxes import WHOLE, Box, shared
from tellwise.vision.masks import outline

SIZE = (300, 200)


def discs(*centres, radius=40):
    mask = Image.new("1", SIZE)
    for centre in centres:
        ImageDraw.Draw(mask).circle(centre, radius, fill=1)
    return np.array(mask)


def picture(**masks):
    """Grainy grass with a shape in each named colour."""
    colours = {"red": (200, 40, 40), "blue": (40, 40, 200)}
    pixels = np.full((*SIZE[::-1], 3), (60, 140, 60))
    for colour, mask in masks.items():
        pixels[mask] = colours[colour]
    grain = np.random.default_rng(0).integers(-20, 20, pixels.shape)
    return Image.fromarray((pixels + grain).astype(np.uint8))


def overlap(polygons, truth):
    mask = Image.new("1", SIZE)
    for polygon in polygons:
        ImageDraw.Draw(mask).polygon([(x * SIZE[0], y * SIZE[1]) for x, y in polygon], fill=1)
    return (mask & truth).sum() / (mask | truth).sum()


def corners(box):
    return (((box.x, box.y), (box.right, box.y), (box.right, box.bottom), (box.x, box.bottom)),)


def test_a_disc_is_cut_from_its_box_with_few_points():
    truth = discs((200, 70))
    (polygon,) = outline(picture(red=truth), Box(0.5, 0.1, 0.35, 0.5))
    assert overlap([polygon], truth) > 0.9 and 8 <= len(polygon) <= 40


def test_a_box_that_fills_the_image_still_finds_the_object():
    truth = discs((150, 100), radius=70)
    assert overlap(outline(picture(red=truth), WHOLE), truth) > 0.9


def test_separate_parts_come_largest_first_without_the_ground_between():
    small, large = discs((80, 100), radius=30), discs((210, 100))
    first, second = outline(picture(red=small | large), Box(0.15, 0.28, 0.7, 0.44))
    assert overlap([first], large) > 0.85 and overlap([second], small) > 0.85


@pytest.mark.parametrize(("colour", "column"), [("red", 2), ("blue", 5)])
def test_heat_chooses_between_two_objects(colour, column):
    masks = {"red": discs((94, 100), radius=52), "blue": discs((206, 100), radius=52)}
    rows, columns = np.indices((8, 8))
    heat = np.exp(-((rows - 3.5) ** 2 + (columns - column) ** 2) / 3).astype(np.float32)
    assert (
        overlap(outline(picture(**masks), Box(0.13, 0.22, 0.74, 0.56), heat), masks[colour]) > 0.8
    )


@pytest.mark.parametrize("level", [0, 0.3])
def test_even_heat_changes_nothing(level):
    image, box = picture(red=discs((200, 70))), Box(0.5, 0.1, 0.35, 0.5)
    assert outline(image, box, np.full((8, 8), level, np.float32)) == outline(image, box)


@pytest.mark.parametrize("hot", [np.s_[:, :28], np.s_[16, 16]], ids=["plateau", "spike"])
def test_heat_of_only_two_levels_finds_the_object(hot):
    truth, heat = discs((150, 100), radius=70), np.zeros((32, 32), np.float32)
    heat[hot] = 1
    assert overlap(outline(picture(red=truth), WHOLE, heat), truth) > 0.9


def test_the_same_call_gives_the_same_outline(examples):
    with Image.open(examples / "astronaut.jpg") as image:
        box = Box(0.04, 0.03, 0.67, 0.97)
        assert len({outline(image, box) for _ in range(4)}) == 1


@pytest.mark.parametrize(
    ("image", "box"),
    [
        (Image.new("RGB", SIZE, "white"), Box(0.25, 0.25, 0.5, 0.5)),
        (Image.new("RGB", (1, 1)), WHOLE),
        (picture(), Box(0.5, 0.5, 0.001, 0.25)),
        (picture(), Box(0.25, 0.25, 0.5, 0.5)),
    ],
    ids=["flat", "one pixel", "thin box", "only ground"],
)
def test_with_no_shape_to_find_the_box_is_its_own_outline(image, box):
    assert outline(image, box) == corners(box)


@given(
    st.sampled_from([(5, 5), (64, 48), (3000, 8), (8, 3000)]),
    st.builds(Box, *[st.floats(-0.2, 0.95)] * 2, *[st.floats(0.21, 1.3)] * 2),
    st.none() | st.integers(1, 8),
)
def test_any_outline_stays_inside_its_box_and_the_image(size, box, cells):
    heat = cells and np.random.default_rng(0).random((cells, cells), np.float32)
    polygons = outline(picture(red=discs((150, 100))).resize(size), box, heat)
    inside = shared(box, WHOLE)
    assert polygons and all(len(polygon) >= 3 for polygon in polygons)
    for x, y in np.concatenate(polygons):
        assert inside.x <= x <= inside.right and inside.y <= y <= inside.bottom
