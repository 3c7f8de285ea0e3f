from types import SimpleNamespace

import pytest

from tellwise.boxes import Box
from tellwise.details import prompts
from tellwise.details.assembling import adds_to
from tellwise.details.printed import printed_sentences
from tellwise.models.engine.prompt import QUESTION
from tellwise.request import Request
from tellwise.vision.kinds import Genre
from tellwise.vision.printed import Block

SAYS = {
    QUESTION: "A dog is lying on a couch.",
    prompts.LOOKS.format("dog"): "The dog has brown fur.",
    prompts.BESIDES.format("dog"): "A ball lies on a rug.",
    prompts.THINGS: "Dog, couch, ball, lamp, cushion.",
    prompts.ABOUT.format("lamp"): "A lamp stands on a table.",
    prompts.ABOUT.format("cushion"): "The dog lies on the couch.",
    prompts.BACKGROUND: "A window is in the background.",
}
WHOLE = (
    "A dog is lying on a couch. The dog has brown fur. A ball lies on a rug. A lamp stands on a"
    " table. A window is in the background. The photo is a close-up taken indoors."
)


@pytest.fixture(autouse=True)
def _a_brown_dog(model, answers):
    model.says = dict(SAYS)
    answers["color"] = "brown"


def test_it_goes_from_the_subject_to_the_framing_and_repeats_nothing(model):
    result = model.caption(words=(35, 90))
    assert result.caption == WHOLE and result.met
    assert {"brown", "lamp", "a close-up"} <= {WHOLE[slice(*it.span)] for it in result.claims}
    assert all(it.text == WHOLE[slice(*it.span)] for it in result.claims)


def test_it_ends_short_when_the_true_things_run_out(model, answers):
    answers.update({"color": "black", "a lamp": "no"})
    result = model.caption(words=(40, 90))
    assert "black fur" in result.caption and "lamp" not in result.caption
    assert result.unmet == ("31 words, not 40-90",)


def test_a_thing_that_was_merely_named_is_described_to_reach_the_length(model):
    model.says[prompts.ABOUT.format("couch")] = "The couch is brown."
    result = model.caption(words=(40, 90))
    assert "The couch is brown." in result.caption and result.met


def test_the_words_of_a_prefix_are_no_things_to_describe(model):
    model.says[prompts.ABOUT.format("vase")] = "The vase is brown."
    assert "vase is" not in model.caption(words=(60, 90), prefix="A lens, a vase,").caption


@pytest.mark.parametrize(
    ("earlier", "text", "is_new"),
    [
        ("The lawn is green.", "The grass is green.", False),
        ("A lake lies under a blue sky.", "A river lies under a blue sky.", False),
        ("A dog is on a lawn.", "The grass is green.", True),
    ],
)
def test_a_thing_under_another_name_is_no_news(earlier, text, is_new):
    assert adds_to([earlier], text) == is_new


def test_up_to_thirty_words_is_one_sentence(model):
    assert model.caption(words=(5, 30)).caption == SAYS[QUESTION]


@pytest.mark.parametrize("limit", [{"words": 31}, {"max_chars": 100}, {"max_tokens": 22}])
def test_whole_sentences_are_chosen_to_meet_a_limit(model, limit):
    result = model.caption(**{"words": (10, 90), "suffix": "(AP)"} | limit)
    assert result.met and result.caption.endswith(". (AP)")
    assert all(it in WHOLE for it in result.caption.split(". ")[:-1])


def test_avoided_words_also_leave_the_sentence_on_framing(model):
    assert model.caption(words=(35, 90), avoid="indoors").caption.endswith("is a close-up.")


def test_printed_text_is_quoted_if_it_is_clear_and_new():
    read = {"Yearly sales": 0.99, "North": 0.99, "Sovth": 0.9, "East": 0.99, "1,200": 0.99}
    scene = SimpleNamespace(
        is_blank=False,
        genre=Genre("bar chart", "chart"),
        lines=[SimpleNamespace(text=text, confidence=sure) for text, sure in read.items()],
        printed=tuple(Block((it,), Box(0, 0, 1, 1), 0.1 * at) for at, it in enumerate(read, 1)),
    )
    ways = printed_sentences(scene, 'A bar chart titled "Yearly Sales".', Request())
    assert [it.text for it in ways] == [
        'Other printed text includes "East".',
        'Other printed text includes "North" and "East".',
    ]
    assert [ways[1].text[slice(*it.span)] for it in ways[1].claims] == ["North", "East"]
