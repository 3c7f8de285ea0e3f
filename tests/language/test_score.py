import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellwise
from tellwise.language import augmentation
from tellwise.language.grammar import as_sentence, dangles
from tellwise.language.lexicon import ESTIMATES, Lexicon, _table
from tellwise.language.paper_score import paper_level
from tellwise.language.wordnet import hypernyms

LADDER = [
    "A person is riding an animal through water.",
    "A person is riding an elephant outdoors.",
    "A man is riding an elephant across a river.",
    "A man is riding a grey elephant across a river.",
    "A man in a red shirt rides a grey elephant across a muddy river.",
]


def test_the_five_wordings_are_the_five_levels():
    assert [tellwise.score(text).level for text in LADDER] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "wordings",
    [
        [
            "An animal is on a surface",
            "A cat is on a window sill",
            "A tabby cat is on a wooden sill",
        ],
        ["A placental is eating food", "Giraffes eat leaves", "Spotted giraffes eat green leaves"],
        ["A vehicle is outside", "A bus is on a street", "A red bus is on a wet street"],
        ["Some food is in a container", "An orange is in a glass", "An orange is in a glass bowl"],
    ],
)
def test_score_rises_from_general_to_vivid(wordings):
    general, plain, vivid = map(tellwise.imageability, wordings)
    assert general + 0.05 < plain < vivid - 0.05


def test_letter_case_and_length_do_not_move_the_level():
    plain = "A man is riding a horse on a beach."
    assert tellwise.imageability(plain.upper()) == tellwise.imageability(plain)
    longer = plain[:-1] + " near a boat while a dog chases a ball past two children."
    assert tellwise.score(longer).level == tellwise.score(plain).level


@given(st.text(min_size=1, max_size=80).filter(str.strip) | st.sampled_from(LADDER))
def test_any_text_scores_between_0_and_1_as_the_sum_of_its_words(text):
    score = tellwise.score(text)
    assert 0 <= score.imageability <= 1
    assert sum(part.share for part in score.parts) == pytest.approx(score.imageability, abs=1e-4)
    assert 0 <= tellwise.imageability(text, method="paper") <= 1


def test_equation_1_on_values_worked_out_by_hand():
    ratings = {"black": 0.5, "cat": 0.9, "sleeps": 0.4, "sofa": 0.8}
    subject = 0.9 * (2 - math.exp(-0.5))
    predicate = 0.4 * (2 - math.exp(-0.8))
    sentence = subject * (2 - math.exp(-predicate))
    score = tellwise.imageability(
        "A black cat sleeps on the sofa.", method="paper", lexicon=ratings
    )
    assert score == pytest.approx(1 - math.exp(-sentence), abs=1e-4)
    assert [paper_level(value) for value in (0.2, 0.6, 0.61, 0.7, 0.9, 1.0)] == [1, 1, 2, 2, 4, 5]


def test_equation_1_does_not_saturate_with_length():
    long = "A man is riding a horse across a field near a barn in front of a hill with trees."
    assert tellwise.imageability(long, method="paper") < 0.9


def test_user_ratings_come_first_then_peoples_then_estimates_then_back_off():
    parts = tellwise.score("cats near megayachts, dogs and okapis", lexicon={"Cat": 0.1}).parts
    assert [part.source for part in parts] == ["user", "back-off", "glasgow", "estimate"]
    assert parts[0].rating == 0.1
    assert parts[1].rating == Lexicon().rate("yacht", "yacht").value
    assert len(_table(ESTIMATES)) >= 30_000


def augment(caption):
    return [text for text, _ in augmentation.variants(caption)]


def test_augmentation_replaces_one_noun_at_a_time_and_stays_below_the_root():
    variants = augment("Two horses stand near an apple.")
    assert len(variants) == 10
    assert {"Two mammals stand near an apple.", "Two horses stand near a food."} <= set(variants)
    assert not any("entity" in variant for variant in augment("A person holds an object."))
    assert "He eats a sandwich." in augment("He eats a hot dog.")


@pytest.mark.parametrize(
    ("noun", "kind"),
    [("table", "furniture"), ("plate", "tableware"), ("bat", "club"), ("racket", "implement")],
)
def test_nouns_have_their_photographed_sense(noun, kind):
    assert kind in hypernyms(noun)


def test_things_and_animals_are_not_people():
    nouns = "toaster mug printer poster stroller trick tiger ostrich whale gull taco brownie"
    assert [it for it in nouns.split() if "person" in hypernyms(it)] == []


@pytest.mark.parametrize(
    "ending",
    ["on a", "in a living", "next to", "with a red", "near a large wooden", "and his", "and"],
)
def test_cut_sentences_dangle(ending):
    assert dangles(f"A man sits {ending}.")


@pytest.mark.parametrize(
    "ending", ["on a couch", "as cars pass by", "next to her", "dressed in black", "with an orange"]
)
def test_whole_sentences_do_not(ending):
    assert not dangles(f"A man sits {ending}.")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("  a dog  runs .\n", "A dog runs."),
        ("Ann\u2019s at a.org. Mary smiles", "Ann's at a.org; Mary smiles."),
        ("A DOG RUNS", "A dog runs."),
        ("A dog runs. It is 2.5 m away!", "A dog runs; it is 2.5 m away."),
        ('A sign on Main St. says "Stop."', 'A sign on Main St. says "Stop".'),
        ("The U.S. flag in St. Louis. It is big", "The U.S. flag in St. Louis; it is big."),
    ],
)
def test_typed_captions_become_one_sentence(typed, expected):
    assert as_sentence(typed) == expected


@pytest.mark.parametrize("text", LADDER)
def test_a_trigger_word_leaves_the_level_alone(text):
    for marked in (f"ohwx, {text}", text.replace("A ", "A sks ", 1)):
        assert tellwise.score(marked).level == tellwise.score(text).level


def test_the_most_imageable_nouns_alone_are_still_plain():
    assert tellwise.score("A dog is on a bed.").level == 3


@pytest.mark.parametrize(
    ("text", "is_unfinished"),
    [
        ("A man is eating a piece of bread with white.", True),
        ("A hand is holding a pizza with black and white.", True),
        ("A snow is on the sidewalk.", True),
        ("A man is in the middle of a white snow.", True),
        ("A poodle is standing on a dirt in front of a man.", True),
        ("A fence is painted with white.", False),
        ("A dog in snow is near a pile of dirt.", False),
        ("A truck is on a dirt road near a snow plow.", False),
        ("A man is holding a remote.", False),
    ],
)
def test_a_phrase_without_its_noun_dangles(text, is_unfinished):
    assert dangles(text) == is_unfinished
