"""Whatever a model says, even a random one, the result tells the truth about its limits."""

import re
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import tellwise
from tellwise import Captioner, ImageError, ModelError, RequestError, UnmetLimitWarning
from tellwise.request import Request

pytestmark = pytest.mark.filterwarnings("ignore::tellwise.UnmetLimitWarning")


@pytest.fixture
def captioner(tiny_model):
    return Captioner(device="cpu")


@settings(max_examples=12)
@given(
    words=st.none() | st.integers(4, 12).map(lambda low: (low, low + 2)),
    max_chars=st.none() | st.integers(1, 90),
    imageability=st.none() | st.integers(1, 5),
    prefix=st.sampled_from(["", "zwx,", "One two three four five"]),
    avoid=st.sampled_from(["", "dog", "a,the"]),
)
def test_met_is_true_only_when_every_limit_holds(captioner, photos, **style):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UnmetLimitWarning)
        result = captioner.caption(photos.paths[0], **style)
    text = result.caption
    assert text.startswith(style["prefix"]) and text.endswith(".")
    assert (result.words, result.level) == (len(text.split()), tellwise.score(text).level)
    low, high = style["words"] or (0, 99)
    holds = (
        low <= result.words <= high
        and len(text) <= (style["max_chars"] or 999)
        and style["imageability"] in (None, result.level)
        and not set(style["avoid"].split(",")) & set(re.findall(r"\w+", text.lower()))
    )
    assert result.met == (holds and "not a well-formed sentence" not in result.unmet)
    assert any(it.category is UnmetLimitWarning for it in caught) == (not result.met)


def test_paths_bytes_and_pil_images_alone_together_or_from_threads_agree(captioner, photos):
    alone = [captioner.caption(path) for path in photos.paths]
    assert alone[0] != alone[1]
    with Image.open(photos.paths[1]) as image:
        assert captioner.caption([photos.paths[0].read_bytes(), image]) == alone
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(captioner.caption, photos.paths * 2)) == alone * 2


def test_stream_keeps_order_past_bad_images_where_caption_raises(captioner, photos):
    images = [b"", photos.paths[0], "missing.jpg"] * 4
    kinds = [type(result) for result in captioner.stream(images)]
    assert kinds == [ImageError, tellwise.Caption, ImageError] * 4
    with pytest.raises(ImageError, match=r"missing\.jpg"):
        captioner.caption(images[1:])


@pytest.mark.parametrize(
    ("colour", "style", "expected"),
    [
        ("white", {}, "A blank white image."),
        ("black", {"subject": "my cat", "prefix": "Alt:"}, "Alt: A blank black image."),
        ("navy", {"words": (7, 9), "candidates": 5}, "A blank blue image with nothing in it."),
    ],
)
def test_a_blank_picture_has_no_subject_and_needs_no_model(colour, style, expected):
    result = Captioner("no such model").caption(Image.new("RGB", (600, 240), colour), **style)
    assert (result.caption, result.met) == (expected, True)
    assert [each.caption for each in result.candidates] == [expected] * ("candidates" in style)


def test_a_blank_picture_is_blank_in_every_call(captioner, detections):
    white = Image.new("RGB", (600, 240), "white")
    results = [*captioner.grid(white).cells, captioner.describe(white), captioner.explain(white)]
    assert all(it.caption.startswith("A blank") and not it.claims for it in results)


def test_ignoring_everything_is_refused(captioner, photos):
    with pytest.raises(RequestError, match="cover the whole image"):
        captioner.caption(photos.paths[0], ignore=[(0, 0, 24, 40), (24, 0, 99, 99)])


def test_missing_model_folder_is_named(photos):
    with pytest.raises(ModelError, match="nowhere"):
        Captioner("nowhere").caption(photos.paths[0])


@pytest.mark.parametrize(
    "style",
    [
        *({"words": bad} for bad in (3, 151, (14, 10), "ten", "1-2-3", 7.5, (), "", True)),
        *({"imageability": bad} for bad in (0, 6, "vivid", 0.5, True)),
        *({"max_chars": bad} for bad in (0, -1, "125")),
        {"preset": "poem"},
        {"prefix": "x" * 501},
        {"subject": "\udcff"},
        {"avoid": [3]},
    ],
)
def test_wrong_style_is_refused_before_any_work(style):
    with pytest.raises(RequestError):
        Captioner().stream(["missing.jpg"], **style)


def test_presets_yield_to_explicit_options():
    assert Request.of(preset="alt-text") == Request(max_chars=125, neutral=True)
    assert Request.of(preset="Alt-Text", neutral=False) == Request(max_chars=125)
    assert Request.of(preset="news", words=None) == Request((7, 9), level=2)
    shorter = Request.of(preset="training-set", words="12 - 14")
    assert shorter == Request((12, 14), level=5, preset="training-set")
