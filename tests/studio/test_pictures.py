import io

import pytest
from PIL import Image

from tellwise.errors import ImageError
from tellwise.studio import pictures


def test_a_white_logo_shows_in_its_thumbnail_and_preview(tmp_path):
    logo = Image.new("RGBA", (200, 200))
    logo.paste("white", (50, 50, 150, 150))
    logo.save(file := tmp_path / "logo.png")
    for make in (pictures.thumbnail, pictures.preview):
        shown = Image.open(io.BytesIO(make(file))).convert("L")
        assert shown.getpixel((100, 100)) - shown.getpixel((5, 5)) > 200


@pytest.mark.parametrize("read", [pictures.thumbnail, pictures.preview, pictures.full_size])
def test_a_file_that_crashes_the_decoder_fails_alone(folder, faulty_decoder, read):
    file = (folder / "b.png").rename(folder / "crash.png")
    with pytest.raises(ImageError, match=r"^crash\.png: the decoder crashed on it$"):
        read(file)
