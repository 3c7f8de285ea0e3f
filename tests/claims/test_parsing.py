import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellwise.claims.parsing import statements
from tellwise.claims.questions import questions_for

KINDS = {"object", "colour", "material", "count", "action", "relation", "quote"}


def claims(text):
    return [f"{it.form.kind}: {text[slice(*it.span)]}" for it in statements(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Two brown cows stand near a wooden fence.",
            "count: Two|colour: brown|object: cows|action: stand near|"
            "material: wooden|object: fence",
        ),
        (
            "A black and white cat on a sofa.",
            "colour: black and white|object: cat|relation: on|object: sofa",
        ),
        ('A sign that says "Dog Park".', "object: sign|quote: Dog Park"),
        ("A golden retriever is sleeping.", "object: golden retriever|action: sleeping"),
        ("The bus is red.", "object: bus|colour: red"),
        ("A black and white photo of a pier.", "object: black and white|object: pier"),
        ("A vehicle that carries people.", "object: vehicle"),
        (
            "A woman in a white top cuts a cake.",
            "object: woman|colour: white|object: top|action: cuts|object: cake",
        ),
        ("A street with no cars or people.", "object: street"),
        ("Very nice!", ""),
    ],
)
def test_a_caption_is_split_into_its_claims(text, expected):
    assert "|".join(claims(text)) == expected


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("A white dog.", "Is there a dog?"),
        ("A white dog.", "What color is the dog?"),
        ("A bus passes Big Ben.", "Does this image show Big Ben?"),
        ("Two brown cows.", "How many cows are there?"),
        ("A man in a red shirt rides a horse.", "Is the man riding a horse?"),
        ("A man in a red shirt rides a horse.", "What color is the man's shirt?"),
        ("A man in blue shorts.", "Is the man wearing shorts?"),
        ("A man rides a horse past a barn.", "Is the man going past a barn?"),
        ("A man holds a cake on a plate.", "Is the cake on a plate?"),
        ("A cat sleeps while a dog eats a bone.", "Is the dog eating a bone?"),
        ("A cow grazes with a fence behind it.", "Is the fence behind a cow?"),
        ("A dog is sitting on a bed.", "Is the dog standing, sitting or lying?"),
    ],
)
def test_each_is_asked_about_alone_and_of_the_right_thing(text, question):
    assert any(question in it.text for each in statements(text) for it in questions_for(each))


WORDS = "a red dog and , rides two of é 3 <b> man's . in with it \" is that shirt ; on top"


@given(st.lists(st.sampled_from(WORDS.split())))
def test_any_text_gives_claims_that_lie_in_it_and_can_be_asked(words):
    text = " ".join(words)
    for each in statements(text):
        assert text[slice(*each.span)].strip() and each.form.kind in KINDS
        assert questions_for(each)


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("A man is at a table with a cake on it.", ("cake", "on", "table")),
        ("A dog is on a couch with a lamp behind it.", ("lamp", "behind", "dog")),
        ("A man has a bag, and trees are in the background.", ("trees", "in the background", None)),
    ],
)
def test_a_closing_relation_is_between_the_things_meant(text, relation):
    last = statements(text)[-1]
    assert (last.about.name, last.value, last.target and last.target.name) == relation


def test_a_clause_after_and_has_its_own_subject():
    said = statements("A remote is nearby, and trees are in the background.")
    assert [it.about.name for it in said] == ["remote", "trees", "trees"]
    assert [it.value for it in statements("A cat, with a remote nearby.")] == ["cat", "remote"]
