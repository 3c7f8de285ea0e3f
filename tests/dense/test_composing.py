"""A description says what passed the checks, and no more."""

import numpy as np
import pytest
from PIL import Image

from tellwise import Box, Captioner
from tellwise.models.engine.adapter import Role
from tellwise.models.engine.model import Engine
from tellwise.search.beams import Proposal
from tellwise.search.limits import check
from tellwise.vision.detection import Detection

pytestmark = pytest.mark.filterwarnings("ignore::tellwise.UnmetLimitWarning")
PICTURE = Image.linear_gradient("L").resize((200, 100))
FUSED = (
    "A cat is lying on a couch in a room, while a lamp "
    "is standing near a wall and a rug is lying on the floor."
)


@pytest.fixture
def describe(detections, answers, monkeypatch):
    answers["there any"] = "no"  # no background
    detections[:] = [
        Detection("cat", 0.99, Box(0.3, 0.3, 0.3, 0.3)),
        Detection("couch", 0.99, Box(0.2, 0.2, 0.5, 0.7)),
        Detection("remote", 0.99, Box(0.5, 0.7, 0.1, 0.1)),
        Detection("chair", 0.99, Box(0.8, 0.2, 0.2, 0.6)),
    ]

    def run(opening="A cat is on a couch.", model=None, **style):
        def propose(_, jobs, lexicon):
            known = {"": opening, Role.FUSION: FUSED}
            texts = [known.get(it.adapter, f"{it.frame.stand_in or 'A thing'}.") for it in jobs]
            return [
                [Proposal(check(it, job.request, job.frame, lexicon), 0.0, it)]
                for job, it in zip(jobs, texts, strict=True)
            ]

        monkeypatch.setattr(Engine, "propose", propose)
        monkeypatch.setattr(Engine, "search_once", lambda _, jobs, *__: [[] for _ in jobs])
        return Captioner(model, device="cpu").describe(PICTURE, **style)

    return run


@pytest.mark.parametrize(
    ("known", "style", "ending"),
    [
        ({}, {}, ", along with a remote; a chair is on the right."),
        (
            {"color is the chair": "red"},
            {},
            ", along with a remote; a red chair is on the right.",
        ),
        ({"there a remote": "no"}, {}, ", with a chair on the right."),
        ({}, {"avoid": "chairs"}, ", along with a remote."),
        ({}, {"max_chars": 50}, ", with a chair on the right."),
        ({}, {"max_chars": 25}, "."),
    ],
)
def test_it_adds_what_is_sure_and_stops(describe, answers, known, style, ending):
    answers.update(known)
    result = describe(**style)
    assert (result.caption, result.met, result.doubts) == (f"A cat is on a couch{ending}", True, ())


def test_an_opening_with_a_list_is_followed_by_clauses(describe):
    result = describe("A room has a couch and a cat.")
    assert result.caption.endswith("cat; a chair is on the right, and a remote is on the couch.")


def test_a_doubted_place_is_left_out(describe, answers):
    answers["remote on"] = "no"
    assert describe("A cat is near a couch.").caption.endswith("right and a remote nearby.")


@pytest.mark.parametrize(
    ("opening", "known", "ending"),
    [
        ("A man is in a room", {}, ", wearing a tie and holding a cup."),
        (
            "A man is in a room",
            {"holding a cup": "no", "wearing a tie": "no"},
            ", with a cup nearby.",
        ),
        ("A room has a man in it", {}, "; a cup is nearby."),
    ],
)
def test_what_is_on_a_person_is_said_of_them(describe, detections, answers, opening, known, ending):
    answers.update(known)
    detections[:] = [
        Detection("person", 0.99, Box(0.2, 0.1, 0.6, 0.9)),
        Detection("tie", 0.99, Box(0.5, 0.3, 0.05, 0.2)),
        Detection("cup", 0.99, Box(0.4, 0.6, 0.1, 0.1)),
    ]
    assert describe(f"{opening}.").caption == opening + ending


MAN = Detection("person", 0.99, Box(0.2, 0.1, 0.3, 0.9))
LEFT, RIGHT = Box(0.25, 0.4, 0.1, 0.2), Box(0.52, 0.4, 0.2, 0.2)


@pytest.mark.parametrize(
    ("opening", "found", "ending"),
    [
        ("A man is on a court", {"tennis racket": RIGHT}, ", holding a tennis racket."),
        ("Some people are walking", {"handbag": LEFT}, "; someone has a handbag."),
        ("A man is holding a hot dog", {"sandwich": LEFT}, "."),
        ("A man is holding a baseball", {"sports ball": LEFT}, "."),
        ("A man is eating a dessert", {"cake": LEFT}, "."),
        (
            "A man is at a table",
            {"dining table": RIGHT, "cake": Box(0.6, 0.5, 0.05, 0.05)},
            " with a cake on it.",
        ),
    ],
)
def test_a_thing_is_named_once_and_where_it_is(describe, detections, opening, found, ending):
    detections[:] = [MAN, *(Detection(label, 0.99, box) for label, box in found.items())]
    assert describe(f"{opening}.").caption == opening + ending


def test_two_boxes_of_what_the_model_counts_as_one_are_one(describe, detections, answers):
    answers["How many"] = "1"
    detections[:] = [Detection("tv", 0.99, LEFT), Detection("tv", 0.99, RIGHT)]
    assert describe("A room is bright.").caption == "A room is bright, with a TV nearby."


def test_a_region_takes_the_better_name(describe, detections, monkeypatch):
    detections[:] = [Detection("dog", 0.99, Box(0.0, 0.0, 1.0, 1.0))]
    heat = np.ones((8, 8), np.float32)
    monkeypatch.setattr("tellwise.dense.naming.attention_heat", lambda *_: [heat])
    result = describe("A wolf is howling.")
    assert result.caption == "A wolf is howling." and result.regions[0].label == "wolf"


def test_only_a_length_that_the_facts_cannot_fill_has_the_adapter_write(describe, answers):
    assert describe(words=(24, 30)).caption == FUSED
    answers["there a rug"] = "no"
    assert [it.text for it in describe(words=(25, 30)).doubts] == ["rug"]


def test_a_user_s_fusion_adapter_writes_the_sentence(describe, tiny_adapter, tiny_model, tmp_path):
    tiny_adapter.save(tmp_path / "own", tiny_model, Role.FUSION)
    assert describe(model=tmp_path / "own").caption == FUSED
