import pytest

from tellwise import RequestError
from tellwise.boxes import WHOLE
from tellwise.details import prompts
from tellwise.details.writing import _list_plan
from tellwise.vision.detection import Detection


@pytest.fixture(autouse=True)
def _a_man_with_a_kite(model, answers, detections):
    detections += [Detection(it, 0.95, WHOLE) for it in ("person", "kite")]
    answers.update({"color": "red", "a bench": "no"})
    model.says = {
        prompts.THINGS: "Man, kite, bench, kites, sand.",
        prompts.ATTRIBUTES: "Red kite, blue shirt, red hair.",
        prompts.ACTIONS: "Running.",
        prompts.TOPICS: "Beach.",
    }


def _names(result):
    return [it.tag for it in result.tags]


def test_only_what_passes_the_checks_is_listed_and_the_best_first(model):
    result = model.tags()
    assert set(_names(result)) == {
        *("man", "kite", "sand", "red kite", "red hair", "running", "beach"),
        *("photo", "close-up", "indoors"),
    }
    supports = [it.support for it in result.tags]
    assert _names(result)[0] == "man" and supports == sorted(supports, reverse=True)
    assert result.caption == ", ".join(_names(result))
    assert [result.caption[slice(*it.span)] for it in result.claims] == _names(result)


def test_the_users_words_come_first_and_last_within_the_limits(model):
    assert model.tags(prefix="ohwx,", suffix="35mm", top=4).caption == "ohwx, man, kite, 35mm"
    assert model.tags(prefix="ohwx style", max_tokens=4).caption == "ohwx style, man, kite"


def test_avoid_and_neutral_apply(model):
    names = _names(model.tags(neutral=True, avoid="kites"))
    assert names[0] == "person" and not {"man", "kite", "red kite"} & set(names)


def test_a_loras_subject_absorbs_its_name_and_looks(model):
    names = _names(model.tags(preset="lora", subject="ohwx man"))
    assert names[0] == "ohwx man" and "red kite" in names and not {"man", "red hair"} & set(names)


@pytest.mark.parametrize("wrong", [{"top": 0}, {"top": True}, {"words": 9}])
def test_a_wrong_call_is_refused(model, wrong):
    with pytest.raises(RequestError):
        model.tags(**wrong)


def test_the_detector_adds_what_the_list_missed_if_that_passes_too(model, detections, answers):
    answers["a horse"] = "no"
    detections += [Detection(it, 0.9, WHOLE) for it in ("sports ball", "horse")]
    assert {"person", "ball", "horse"} & set(_names(model.tags())) == {"ball"}


def test_a_list_can_always_end_and_never_repeats_itself():
    rules = _list_plan(30, None, None)[0].rules
    full = ", ".join(f"big thing{'s' * count}" for count in range(10))
    assert rules.allows_stop(full, ".", -9.0) and not rules.allows(full, ",", 0.0)
    assert not rules.allows_stop("Dog, cat", ".", 0.0)
    assert not rules.allows("Dog, cat,", " dog", 0.0) and not rules.allows("", " None", 0.0)
