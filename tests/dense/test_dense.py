"""From boxes to regions, and from a sentence back to them."""

import numpy as np
import pytest
from PIL import Image

from tellwise import Box, Captioner, Region
from tellwise.dense.attributes import attributes_in, attributes_of
from tellwise.dense.regions import fact_of, given_regions, object_regions
from tellwise.dense.relations import relations_in
from tellwise.dense.tracing import named_region, trace
from tellwise.explain.grounding import Located
from tellwise.language.lexicon import Lexicon
from tellwise.language.noun_phrases import noun_phrases
from tellwise.models.protocol import Job
from tellwise.request import Request
from tellwise.scene import Models, Scene
from tellwise.vision.detection import Detection

pytestmark = pytest.mark.filterwarnings("ignore::tellwise.UnmetLimitWarning")
PICTURE = Image.linear_gradient("L").resize((200, 100))


def regions(**boxes):
    return [Region(Box(*box), label, 1.0, label, ()) for label, box in boxes.items()]


def riding():
    return regions(
        person=(0.2, 0.1, 0.2, 0.5), horse=(0.1, 0.4, 0.5, 0.5), kite=(0.8, 0.0, 0.1, 0.1)
    )


def test_one_object_is_one_region_and_several_of_a_kind_are_counted(detections):
    detections[:] = [
        *(Detection("sheep", 0.97, Box(x, 0.5, 0.2, 0.3)) for x in (0.0, 0.3, 0.6)),
        Detection("sheep", 0.96, Box(0.31, 0.5, 0.2, 0.3)),  # the middle one again
        Detection("cow", 0.93, Box(0.6, 0.5, 0.2, 0.3)),  # another guess at the last
        Detection("dog", 0.3, Box(0.0, 0.0, 0.2, 0.2)),
    ]
    result = Captioner(device="cpu").describe(PICTURE)
    (sheep,) = (each for each in result.regions if each.source == "detector")
    assert (sheep.label, sheep.count, sheep.box) == ("sheep", 3, Box(0, 50, 160, 30))
    assert sheep.phrase.startswith("three sheep")
    assert all(each.region in (None, *range(len(result.regions))) for each in result.groundings)


def test_a_region_s_phrase_is_about_its_own_object(detections):
    detections[:] = [Detection("giraffe", 0.97, Box(0.1, 0.1, 0.5, 0.5))]
    (giraffe, *_) = Captioner(device="cpu").describe(PICTURE).regions
    assert "giraffe" in giraffe.phrase.split()[:3]


@pytest.mark.parametrize(("answer", "labels"), [("yes", {"cat", "cup"}), ("no", {"cat"})])
def test_a_doubtful_object_needs_the_model_s_agreement(detections, answers, answer, labels):
    answers["there a"] = answer
    detections[:] = [
        Detection("cat", 0.99, Box(0.1, 0.1, 0.3, 0.5)),
        Detection("cup", 0.8, Box(0.6, 0.1, 0.3, 0.5)),
    ]
    scene = Scene(Models(None, "cpu"), PICTURE)
    assert {each.label for each in object_regions(scene, Request(), Lexicon())} == labels


@pytest.mark.parametrize(
    ("known", "phrase"),
    [
        ({}, "a boy in a striped shirt"),
        ({"shirt": "no"}, "a boy"),
        ({"shirt": "no", "boy": "no"}, "a child"),
        ({"shirt": "no", "boy": "no", "child": "no"}, "a person"),
    ],
)
def test_a_given_box_is_checked_on_its_crop(detections, answers, monkeypatch, known, phrase):
    detections[:] = [Detection("person", 0.99, box := Box(0.5, 0.25, 0.25, 0.5))]
    answers.update(known)
    scene = Scene(Models(None, "cpu"), PICTURE)
    drafts = [("a boy in a striped shirt", Job(scene.context, Request()))]
    monkeypatch.setattr("tellwise.dense.regions.written", lambda *_: drafts)
    (region,) = given_regions(scene, [box], Request(), Lexicon())
    assert region.phrase == phrase
    assert answers.asked and not scene.answers


@pytest.mark.parametrize(
    ("found", "draft", "denied", "phrase"),
    [
        (("bird", 0.9), "a red cart", ("bird", "cart", "vehicle"), "an object"),
        (("zebra", 0.99), "a zebra near a fence", ("zebra",), "a zebra"),
    ],
)
def test_the_detector_names_a_given_box_only_if_it_is_believed(
    detections, answers, monkeypatch, found, draft, denied, phrase
):
    detections[:] = [Detection(*found, box := Box(0.5, 0.25, 0.25, 0.5))]
    answers.update(dict.fromkeys(denied, "no"))
    scene = Scene(Models(None, "cpu"), PICTURE)
    drafts = [(draft, Job(scene.context, Request()))]
    monkeypatch.setattr("tellwise.dense.regions.written", lambda *_: drafts)
    assert given_regions(scene, [box], Request(), Lexicon())[0].phrase == phrase


@pytest.mark.parametrize("box", [(0, 0, 1, 1), (199, 99, 1, 1), (0, 50, 200, 0.01)])
def test_the_smallest_boxes_are_described(detections, box):
    assert Captioner(device="cpu").describe(PICTURE, boxes=box).regions[0].phrase


def test_nothing_found_gives_a_short_sentence_that_says_so(detections):
    detections.clear()
    result = Captioner(device="cpu").describe(PICTURE, words=(50, 60))
    assert not result.met and result.words < 50 and "words" in result.unmet[0]


def test_boxes_and_size_are_of_the_turned_picture(detections, monkeypatch):
    monkeypatch.setattr("tellwise.captioner.turn_needed", lambda *_: 90)
    result = Captioner(device="cpu").describe(PICTURE, boxes=(0, 150, 50, 80), upright=True)
    assert (result.turned, result.size) == (90, (100, 200))
    assert result.regions[0].box == Box(0, 150, 50, 50)


@pytest.mark.parametrize(
    ("phrase", "label", "attributes"),
    [
        ("a small brown dog sleeping on a red sofa", "dog", ("small", "brown", "sleeping")),
        ("a man wearing a blue shirt", "person", ("wearing a blue shirt",)),
        ("a girl in a red dress", "person", ("wearing a red dress",)),
        ("a girl in a red boat", "person", ()),
        ("the left wooden chair", "chair", ("wooden",)),
        ("a woman next to a white car", "car", ("white",)),
    ],
)
def test_attributes_are_the_thing_s_own(phrase, label, attributes):
    assert attributes_in(phrase, label) == attributes


@pytest.mark.parametrize(
    ("phrase", "label", "favoured", "attributes"),
    [
        ("a bus parked by a tree", "bus", "red", ("red", "parked")),
        ("a blue bus", "bus", "red", ("blue",)),
        ("a bus", "bus", "no colour", ()),
        ("a man", "person", "white", ()),
    ],
)
def test_a_look_is_added_only_to_a_thing_that_lacks_one(
    answers, phrase, label, favoured, attributes
):
    answers["color"] = favoured
    assert attributes_of(Scene(Models(None, "cpu"), PICTURE), phrase, label) == attributes


def test_fusion_is_told_looks_only_when_the_level_has_room_for_them():
    region = Region(Box(0, 0, 0.5, 0.5), "dog", 1.0, "a brown puppy", ("brown",))
    assert str(fact_of(region, Request())) == "brown puppy"
    assert str(fact_of(region, Request(level=3))) == "puppy"


@pytest.mark.parametrize(
    ("text", "relations"),
    [
        ("A man rides a horse.", [(0, "riding", 1)]),
        ("A man on a horse looks at a kite.", [(0, "on", 1), (0, "looking at", 2)]),
        ("A horse stands still while a man flies a kite.", [(0, "flying", 2)]),
        ("A man and a horse with a kite.", []),
        ("A man is on a horse; a kite is nearby.", [(0, "on", 1)]),
        ("A horse carries a kite.", []),  # their boxes are far apart
    ],
)
def test_relations_are_those_said_and_possible(text, relations):
    known = riding()
    traced = [(each, named_region(each, known)) for each in noun_phrases(text)]
    found = relations_in([(text, traced)], known)
    assert [(each.subject, each.predicate, each.object) for each in found] == relations


def test_every_thing_is_traced_and_clothes_belong_to_their_wearer():
    heat = np.zeros((8, 8), np.float32)
    heat[7, 7] = 1
    phrases = noun_phrases("A woman in a red jacket leads an animal past a fence.")
    located = [Located(each, heat, 0.9, ()) for each in phrases]
    known = riding()
    assert trace(located, known, grow=True) == [0, 0, 1, 3]
    assert (known[3].label, known[3].source) == ("fence", "attention")
    assert trace(located, riding(), grow=False) == [0, 0, 1, None]
    doubted = [Located(each, heat, 0.2, ()) for each in phrases]
    assert trace(doubted, known := riding(), grow=True)[-1] is None and len(known) == 3


@pytest.mark.parametrize(
    ("choices", "is_subject"),
    [({}, True), ({"avoid": ["giraffes"]}, False), ({"subject": "my pet"}, False)],
)
def test_a_thing_in_focus_that_is_passed_over_becomes_the_subject(
    detections, monkeypatch, choices, is_subject
):
    monkeypatch.setattr("tellwise.dense.focus._WORTH_OF_NAME", -100.0)
    detections[:] = [Detection("giraffe", 0.97, Box(0, 0, 0.5, 0.5))]
    result = Captioner(device="cpu").caption(PICTURE, focus=(0, 0, 100, 50), **choices)
    assert result.caption.startswith("A giraffe") == is_subject
