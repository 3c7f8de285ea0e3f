import pytest

from tellwise import RequestError
from tellwise.details import prompts
from tellwise.details.view import Trait, View
from tellwise.models.engine.prompt import QUESTION

PAINTING = View(Trait("painting", "painting", 0.9))


@pytest.fixture(autouse=True)
def _a_woman_on_a_bench(model, answers):
    answers["color"] = "red"
    model.says = {
        QUESTION: "A woman sits.",
        prompts.CONTENT: "A woman is sitting on a bench.",
        prompts.LOOKS.format("woman"): "The woman has red hair.",
        prompts.CLOTHES.format("woman"): "The woman wears a red coat.",
        prompts.BACKGROUND: "Trees stand in the background.",
        **{
            prompts.POSE.format(it): f"The {it} is sitting on a bench."
            for it in ("woman", "plushie")
        },
    }


@pytest.mark.parametrize(
    ("style", "start"),
    [
        ({"subject": "ohwx woman"}, "An ohwx woman is sitting on a bench, wearing a red coat."),
        ({"subject": "sks plushie"}, "A sks plushie is sitting on a bench."),
        ({"subject": "Anneke"}, "Anneke is sitting on a bench"),
        ({"subject": "sks plushie", "prefix": "Photo of"}, "Photo of a sks plushie sitting on a"),
    ],
)
def test_a_subject_is_named_once_with_what_varies(model, style, start):
    text = model.caption(preset="lora", **style).caption
    assert text.startswith(start) and "hair" not in text
    assert text.endswith("Trees stand in the background. The photo is a close-up taken indoors.")


def test_a_style_gets_the_content_alone(model):
    model.view = PAINTING
    assert model.caption(preset="lora", prefix="zwx style,").caption == (
        "zwx style, a woman sits. The woman has red hair."
        " The woman wears a red coat. Trees stand in the background."
    )


@pytest.mark.parametrize("style", [{"subject": "ohwx woman"}, {"prefix": "zwx style,"}])
@pytest.mark.parametrize("limit", [5, 9, 16])
def test_any_token_limit_with_room_is_met(model, style, limit):
    result = model.caption(preset="lora", max_tokens=limit, **style)
    assert result.met and len(result.caption.split()) <= limit


def test_a_limit_too_small_for_the_prefix_is_refused(model):
    with pytest.raises(RequestError, match="too small for the prefix"):
        model.caption(preset="lora", prefix="word " * 75)


def test_a_training_set_names_a_medium_that_is_no_photo(model):
    assert model.caption(preset="training-set").caption == "A woman sits."
    model.view = PAINTING
    model.says[QUESTION] = " a woman."
    assert model.caption(preset="training-set").caption == "A painting of a woman."
