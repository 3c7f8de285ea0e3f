from pathlib import Path

import pytest

from tellwise import PhotoIndex
from tests.fake_matcher import paint


@pytest.fixture
def folder(tmp_path):
    top = tmp_path / "album"
    for seed, (name, colour) in enumerate(
        (("a.jpg", "red"), ("b.png", "navy"), ("trip/c.jpg", "red"))
    ):
        paint(top / name, colour, seed)
    return top


@pytest.fixture
def index(folder, colours, _decoding_in_process):
    with PhotoIndex(folder) as opened:
        yield opened


@pytest.fixture
def find(index, folder):
    """The hits' paths in the folder."""

    def find(*query, **more):
        return [
            Path(it.image).relative_to(folder).as_posix() for it in index.search(*query, **more)
        ]

    return find
