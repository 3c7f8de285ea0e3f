import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellwise import Box, RequestError
from tellwise.boxes import in_pixels, in_shares, iou, parse_boxes


@pytest.mark.parametrize(
    "given",
    [
        "1,2,30,40",
        " [1, 2, 30.0, 40] ",
        "1;2;30;40",
        "1 2 30 40",
        (1, 2, 30, 40),
        [[1, 2, 30, 40]],
        ["1,2,30,40"],
        np.array([1, 2, 30, 40]),
    ],
)
def test_a_box_is_read_however_it_is_typed(given):
    assert parse_boxes(given) == (Box(1, 2, 30, 40),)


@pytest.mark.parametrize(
    "given",
    ["", "1,2,3", "1,2,3,4,5", "a,b,c,d", "1,2,0,4", "1,2,3,-4", "nan,0,1,1", 7, ["0,0,1,1"] * 51],
)
def test_what_is_no_box_is_refused(given):
    with pytest.raises(RequestError, match="box"):
        parse_boxes(given)


@given(*[st.integers(-50, 99)] * 2, *[st.integers(51, 200)] * 2)
def test_a_box_partly_outside_is_clipped(x, y, width, height):
    box = in_pixels(in_shares(Box(x, y, width, height), (200, 100)), (200, 100))
    assert box[:2] == (max(x, 0), max(y, 0))
    assert (box.right, box.bottom) == (min(x + width, 200), min(y + height, 100))


def test_overlap():
    assert iou(Box(0, 0, 2, 2), Box(1, 0, 2, 2)) == pytest.approx(1 / 3)
    assert iou(Box(0, 0, 1, 1), Box(1, 1, 0, 0)) == 0
