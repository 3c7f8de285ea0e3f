import io
import os

import numpy as np
import pytest
from PIL import Image

from tellwise import Captioner, ImageError
from tellwise.images import load_image

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
OPAQUE = np.dstack([PIXELS, np.full((20, 30), 255, np.uint8)])


@pytest.mark.parametrize(
    "array",
    [
        PIXELS,
        OPAQUE,
        OPAQUE.astype(np.int64),
        OPAQUE.astype(np.float32),
        OPAQUE / 255,
        PIXELS.astype(np.uint16) * 257,
        np.asfortranarray(PIXELS),
        PIXELS[..., ::-1].copy()[..., ::-1],
    ],
)
def test_an_array_of_any_type_is_the_same_picture(array):
    np.testing.assert_array_equal(load_image(array), PIXELS)


def test_a_grey_array_may_have_a_channel_or_none():
    for array in (PIXELS[..., 0], PIXELS[..., :1]):
        np.testing.assert_array_equal(load_image(array), PIXELS[..., [0, 0, 0]])


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (PIXELS.transpose(2, 0, 1), r"not \[3, 20, 30\]"),
        (PIXELS[:0], "no pixels"),
        (PIXELS.astype(complex), "holds no pixels"),
        (np.broadcast_to(np.uint8(0), (90_000, 90_000)), "megapixels"),
    ],
)
def test_an_array_that_is_no_picture_is_refused(array, cause):
    with pytest.raises(ImageError, match=cause):
        load_image(array)


def test_a_buffer_just_written_and_a_pipe_are_read_and_left_open():
    Image.fromarray(PIXELS).save(buffer := io.BytesIO(), "PNG")
    reader, writer = os.pipe()
    with open(writer, "wb") as end:
        end.write(buffer.getvalue())
    with open(reader, "rb") as pipe:
        for file in (buffer, buffer, pipe):
            np.testing.assert_array_equal(load_image(file), PIXELS)
            assert not file.closed


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    Image.fromarray(PIXELS).save(path := tmp_path / "a.png")
    with path.open() as file, pytest.raises(ImageError, match=r'a\.png: .* with "rb"'):
        load_image(file)
    with path.open("rb") as file:
        pass
    with pytest.raises(ImageError, match=r"a\.png: .*closed"):
        load_image(file)


def test_one_array_is_one_image_and_a_stack_or_an_array_of_paths_is_many(tmp_path):
    captioner, white = Captioner(), np.full((20, 30, 3), 255, np.uint8)
    Image.fromarray(white).save(path := tmp_path / "a.png")
    with path.open("rb") as file:
        alone = captioner.caption(file)
    assert captioner.caption(white) == captioner.caption(memoryview(path.read_bytes())) == alone
    assert captioner.caption(np.stack([white] * 2)) == [alone] * 2
    assert captioner.caption(np.array([str(path)] * 2)) == [alone] * 2
