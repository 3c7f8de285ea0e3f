"""Which claims a picture's kind and text settle, and which are left to ask about."""

from types import SimpleNamespace

import pytest

from tellwise.claims.parsing import statements
from tellwise.claims.printed import sorted_out
from tellwise.vision.kinds import Genre


@pytest.mark.parametrize(
    ("genre", "text", "asked"),
    [
        (Genre("scatter plot", "chart"), "Scatter plot with a legend.", ["legend"]),
        (Genre("receipt", "document"), "Receipt with items and a stamp.", ["stamp"]),
        (Genre("photo", "photo"), "Some items.", ["items"]),
    ],
)
def test_a_graphic_s_own_name_and_words_for_its_text_are_not_asked_about(genre, text, asked):
    scene = SimpleNamespace(genre=genre, printed=(), lines=())
    _, left = sorted_out(scene, statements(text), text, "")
    assert [it.value for it in left] == asked
