import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellwise.language.noun_phrases import noun_phrases


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("A man rides a brown horse.", ["A man", "a brown horse"]),
        ("A black and white cat sleeping on a sofa.", ["A black and white cat", "a sofa"]),
        ("A group of people in the distance.", ["people"]),
        ("A girl skiing past two tall trees.", ["A girl", "two tall trees"]),
        ("A dog catches a frisbee and an orange.", ["A dog", "a frisbee", "an orange"]),
        ("She holds her red tennis racket.", ["her red tennis racket"]),
        ("A parked car that is blue.", ["A parked car"]),
        ("A cup and a spoon rest on a saucer.", ["A cup", "a spoon", "a saucer"]),
        ("A man and a dog stand by a tree.", ["A man", "a dog", "a tree"]),
        ("A bus and a fruit stand.", ["A bus", "a fruit stand"]),
        ("Three sheep graze in a field.", ["Three sheep", "a field"]),
    ],
)
def test_things_are_found(text, phrases):
    assert [each.text for each in noun_phrases(text)] == phrases


def test_a_name_is_told_from_its_attributes():
    (phrase,) = noun_phrases("two small red tennis rackets")
    assert (phrase.name, phrase.attributes) == ("tennis rackets", ("small", "red"))
    assert phrase.is_plural


@given(st.lists(st.sampled_from("a red dog and , rides two of é 3 <b> man's . one".split(" "))))
def test_spans_are_ordered_and_hold_their_text(words):
    text, end = " ".join(words), 0
    for phrase in noun_phrases(text):
        assert phrase.span[0] >= end and text[slice(*phrase.span)] == phrase.text
        end = phrase.span[1]
