"""What a sentence may take from a picture's text and its page."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellwise.language.quoting import Sources
from tellwise.request import Request
from tellwise.search.copying import copying_from, quoting_only
from tellwise.search.frame import Frame

PRINTED = (
    "Women vs. men: who reads more news, and where news is read",
    "Open app.config (beta)",
    "Tothe Lighthouse",
    "Total 1.5 in 2019",
    "C# Tools",
)
SOURCES = Sources(
    PRINTED, "Setting up Azure / Version 7 of the guide to all that you can do here", PRINTED[:1]
)


def rules_of(planner, **style):
    request = Request.of(**style)
    return [it.rules for it in planner(request, Frame.of(request))]


def writes(rules, sentence):
    """Whether it passes a piece at a time, split as the model's tokenizer would."""
    body, stop = re.fullmatch(r'(.*?)("?\.)', sentence).groups()
    text = ""
    for piece in re.findall(r' ?[^\W\d]+|\d| ?["(]|[^\w]', f" {body}"):
        if piece == ".":
            is_allowed = rules.allows_inner_dot(text, 0.0)
        else:
            is_allowed = rules.allows(text, piece, 0.0)
        if not is_allowed:
            return False
        text = (text + piece).lstrip()
    return rules.allows_stop(text, stop, 0.0)


@pytest.mark.parametrize(
    ("sentence", "is_allowed"),
    [
        (f'Bar chart titled "{PRINTED[0]}".', True),
        ('Bar chart titled "Women vs. men".', True),
        ('Bar chart titled "Women vs. men: who reads more".', False),
        ('Bar chart titled "Fewer adults read news".', False),
        ('Bar chart titled "C# Tools".', False),
        ("Screenshot of the guide to all that you can do here.", False),
        ('Book cover of "To the Lighthouse".', True),
        ('Book cover of "To the Light".', False),
        ('Screenshot of the "Open app.config (beta)" button.', True),
        ("Screenshot of app.config in Azure.", True),
        ("Screenshot of C# Tools in Azure.", True),
        ("Screenshot of F# Tools in Azure.", False),
        ("Screenshot of tools in Windows.", False),
        ('Screenshot of "Setting up Azure".', False),
        ("Chart of a total of 1.5 in 2019.", True),
        ("Chart of a total of 15 in 2019.", False),
        ("Chart of a total in 201.", False),
        ("Screenshot of version 7 of the guide.", False),
        ("Diagram of three boxes and arrows.", False),
        ("Chart of a quarter of adults.", False),
    ],
)
def test_every_rung_copies_what_is_given_and_nothing_else(sentence, is_allowed):
    for rules in rules_of(copying_from(SOURCES, is_graphic=True), neutral=True):
        assert writes(rules, sentence) == is_allowed


def test_a_quotation_escapes_neutral_but_not_avoid():
    sentence, planner = 'Chart titled "Women vs. men".', copying_from(SOURCES, is_graphic=True)
    assert not writes(rules_of(planner, avoid="men")[0], sentence)
    assert not writes(rules_of(planner, neutral=True)[0], "Chart of news for men.")


def test_a_photo_may_be_counted_but_not_quoted_from_memory():
    rules = rules_of(quoting_only(Sources(("STOP",))))[0]
    assert writes(rules, 'Two cars wait at a sign that says "Stop".')
    assert not writes(rules, 'Two cars wait at a sign that says "Yield".')


WORDS = st.lists(st.sampled_from("open file save 12 2019 menu".split()), min_size=1, max_size=4)


@given(st.lists(WORDS.map(" ".join), max_size=3), WORDS.map(" ".join), st.integers(0, 2020))
def test_what_is_written_is_printed(blocks, quotation, number):
    rules = rules_of(copying_from(Sources(tuple(blocks)), is_graphic=True))[0]
    printed = " ".join(blocks).split()
    if writes(rules, f'Screenshot of "{quotation}".'):
        assert set(quotation.split()) <= set(printed)
    assert writes(rules, f"Chart for {number} by country.") == (str(number) in printed)
    assert all(writes(rules, f'Screenshot of "{it}".') for it in blocks)
