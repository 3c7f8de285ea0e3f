import numpy as np
import pytest
from PIL import Image

from tellwise import Box, Captioner, RequestError
from tellwise.claims.clues import class_of
from tellwise.explain.extent import extent
from tellwise.explain.heat import peak, warm_box
from tellwise.language.noun_phrases import noun_phrases
from tellwise.vision.detection import Detection

pytestmark = pytest.mark.filterwarnings("ignore::tellwise.UnmetLimitWarning")
PICTURE = Image.linear_gradient("L").resize((2000, 1000))


@pytest.fixture
def explain(detections, answers):
    answers["there a kite"] = "no"
    return lambda *given, **more: Captioner(device="cpu").explain(PICTURE, *given, **more)


def test_each_phrase_is_placed_in_pixels_of_the_whole_image(explain):
    text = "A café's dog, a wooden fence and a kite."
    *_, dog, fence, kite = explain(text).groundings
    assert text[slice(*fence.span)] == fence.text == "a wooden fence"
    assert (dog.box, dog.point) == (Box(200, 100, 800, 500), (600, 350))
    assert (dog.source, fence.source) == ("attention+detector", "attention")
    assert fence.supported and fence.box.area and max(map(max, fence.heat)) == 1
    assert not kite.supported and kite.point is kite.box is kite.mask is None


def test_attention_chooses_among_boxes_and_a_plural_takes_all(explain, detections, monkeypatch):
    detections.append(Detection("dog", 0.95, Box(0.6, 0.6, 0.4, 0.4)))
    heat = np.array([[0.05, 0], [0, 1]], np.float32)
    heats = {"attention": lambda _, __, phrases: [heat] * len(phrases)}
    monkeypatch.setattr("tellwise.explain.grounding._HEAT", heats)
    assert explain("A dog.").groundings[0].box == Box(1200, 600, 800, 400)
    assert explain("Two dogs.").groundings[0].box == Box(200, 100, 1800, 900)


def test_grad_cam_gets_no_help_from_the_detector(explain):
    (dog,) = explain("A dog.", method="GradCAM").groundings
    assert dog.source == "grad-cam" and dog.box != Box(200, 100, 800, 500)


def test_caption_with_no_noun_has_no_groundings(explain):
    assert explain("Very nice!").groundings == ()


@pytest.mark.parametrize("caption", ["", " \n", "...", "dog " * 300, "\udcff dog", 3])
def test_unusable_caption_is_refused_before_any_work(caption):
    with pytest.raises(RequestError, match="caption"):
        Captioner().explain("missing.jpg", caption)


@pytest.mark.parametrize(
    ("text", "label"),
    [("a puppy", "dog"), ("a hot dog", "hot dog"), ("a pizza box", None), ("an orange hat", None)],
)
def test_only_a_phrase_s_head_names_a_class(text, label):
    assert class_of(*noun_phrases(text)) == label


@pytest.mark.parametrize(
    ("text", "box"),
    [
        ("a kitchen", Box(0, 0, 1, 1)),
        ("a living room", Box(0, 0, 1, 1)),
        ("the sky", Box(0, 0, 1, 3 / 8)),
        ("the grass", Box(0, 6 / 8 - 0.05, 1, 0.3)),
    ],
)
def test_a_setting_is_no_small_box_where_attention_peaks(text, box):
    heat = np.zeros((8, 8), np.float32)
    heat[7, 1], heat[2, 5] = 1, 0.3
    assert extent(*noun_phrases(text), heat) == pytest.approx(box)


def test_box_surrounds_the_warm_patch_with_the_peak():
    heat = np.zeros((8, 8), np.float32)
    heat[1, 6], heat[6, 1] = 1, 0.9
    assert peak(heat) == pytest.approx((6.5 / 8, 1.5 / 8), abs=0.02)
    assert warm_box(heat) == pytest.approx(Box(6 / 8, 1 / 8, 1 / 8, 1 / 8), abs=0.04)
