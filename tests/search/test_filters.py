"""Each of the search's filters alone: one token that it lets pass, and one that it stops."""

import math

import pytest

from tellwise.search import rules
from tellwise.search.bans import Ban

RULES = rules.Rules(3, 5, 24, Ban(frozenset({"dog"})), least_stop_chance=0.05)
CASES = {
    rules.plain_characters: (("A cat", " sits"), ("A cat", " **")),
    rules.within_length: (("A cat sits on", " it"), ("A cat sits on it", " now")),
    rules.no_banned_word: (("A dog", "ma"), ("A dog", " sits")),
    rules.same_sentence: (("A U.S.", " flag"), ("A U.S.", " It")),
    rules.opens_with_a_word: (("", " Two"), ("", " two")),
    rules.sure_enough: (('A sign "', "Open", 0.6), ('A sign "', "Open", 0.4)),
    rules.room_to_end: (("A cat sits", " with"), ("A big cat sits", " with")),
    rules.no_preamble: (("The cat", " shows"), ("The image", " shows")),
    rules.no_repeat: (('A sign "no', " no"), ("A cat", " cat")),
    rules.ends_within_length: (("A cat sits", "."), ("A cat", ".")),
    rules.ends_after_a_word: (("It is 5%", "."), ("A cat,", ".")),
    rules.ends_willingly: (("A cat sits", ".", 0.06), ("A cat sits", ".", 0.04)),
    rules.ends_without_banned_word: (("A cat", "."), ("A dog", ".")),
    rules.ends_without_repeat: (("A cat in a box", "."), ("A cat in a box in a box", ".")),
    rules.ends_whole: (("A cat on a mat", "."), ("A cat on a", ".")),
}


def step(text, piece, chance=1.0):
    return rules.Step(RULES, text, piece, math.log(chance))


@pytest.mark.parametrize("passes", CASES)
def test_a_filter_stops_what_it_is_named_for(passes):
    good, bad = CASES[passes]
    assert passes in rules.TOKEN_FILTERS + rules.STOP_FILTERS
    assert passes(step(*good)) and not passes(step(*bad))
