"""The search, driven by a stand-in model that knows a few sentences."""

import re
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellwise.language.lexicon import Lexicon
from tellwise.language.score import distance_from_level
from tellwise.request import Request
from tellwise.search.attempts import plan, variations
from tellwise.search.beams import Beam, BeamSearch
from tellwise.search.frame import Frame
from tellwise.search.limits import check, substitutes
from tellwise.search.shortlist import likeliest


class KnownSentences:
    def __init__(self, weights):
        self.pieces = [".", ""]  # the second is the end of the text
        self.weights = {tuple(self.tokens(f" {text}")): weight for text, weight in weights.items()}

    def tokens(self, text):
        pieces = re.findall(r'"\.| ?\w+| ?\S', text)
        pieces = [piece for piece in pieces if piece != "|"]  # which splits a word in two tokens
        self.pieces += [piece for piece in dict.fromkeys(pieces) if piece not in self.pieces]
        return [self.pieces.index(piece) for piece in pieces]

    def piece(self, token):
        return self.pieces[token]

    def logprobs(self, beam):
        chances = np.full(len(self.pieces), 1e-9)
        for tokens, weight in self.weights.items():
            if tokens[: len(beam.tokens)] == beam.tokens:
                is_over = len(tokens) == len(beam.tokens)
                chances[1 if is_over else tokens[len(beam.tokens)]] += weight
        return np.log(chances / max(chances.sum(), 1e-3))


def best(weights, **style):
    model, request = KnownSentences(weights), Request.of(**style)
    frame = Frame.of(request)
    attempt = plan(request, frame)[0]
    checker = partial(check, request=request, frame=frame, lexicon=Lexicon())
    tokens = {
        model.tokens(f" {a}")[0]: model.tokens(f" {b}")[0] for a, b in substitutes(request).items()
    }
    search = BeamSearch(model, attempt.rules, attempt.width, checker, tokens)
    while search.beams:
        search.advance(np.stack([model.logprobs(beam) for beam in search.beams]))
    found = min(search.finished, key=lambda each: (each.checked.shortfall, -each.score))
    assert found.checked.caption.met
    return found.checked.caption.caption


SCENE = {
    "A man is riding his horse on a beach.": 10,
    "A man is riding a horse.": 3,
    "A man rides past.": 2,
    "Photo of a man on a horse.": 0.01,
    "A person is riding an animal outdoors.": 1,
    "A man in a red shirt rides a brown horse on a sandy beach.": 1,
}


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({}, "A man is riding his horse on a beach."),
        ({"words": 6}, "A man is riding a horse."),
        ({"words": (12, 20)}, "A man in a red shirt rides a brown horse on a sandy beach."),
        ({"max_chars": 24}, "A man is riding a horse."),
        ({"max_chars": 23}, "A man rides past."),
        ({"imageability": "low"}, "A person is riding an animal outdoors."),
        ({"imageability": "high"}, "A man in a red shirt rides a brown horse on a sandy beach."),
        ({"neutral": True}, "A person is riding an animal outdoors."),
        ({"avoid": "Beaches"}, "A man is riding a horse."),
        ({"avoid": ["his horse"]}, "A man is riding a horse."),
        ({"prefix": "Photo of", "words": 7}, "Photo of a man on a horse."),
        ({"prefix": "zwx,", "words": 7}, "zwx, a man is riding a horse."),
        ({"suffix": "(AP)", "words": 7}, "A man is riding a horse. (AP)"),
        ({"suffix": ", 35mm", "max_chars": 30}, "A man is riding a horse, 35mm."),
        ({"subject": "ohwx man", "words": 7}, "An ohwx man is riding a horse."),
    ],
)
def test_limits_choose_among_whole_sentences(style, expected):
    assert best(SCENE, **style) == expected


@pytest.mark.parametrize(
    "favourite",
    [
        "A cat sleeps on a.",
        "A cat sleeps in a living.",
        "A cat cat sleeps there.",
        "A black cat and a black cat.",
        "A cat on a table near a table.",
        "A cat is sitting on.",
        "A blue and blue bus.",
        "Two parked cars are parked outside.",
        "A fenced yard has a fence.",
        "A cat in a white box in a box.",
        "A cat under 'Open' signs.",
        "The image shows a cat.",
        "In this picture a cat sleeps.",
        'A cat under a sign saying "Open.',
        "A cat * sleeps there.",
    ],
)
def test_malformed_sentence_loses_however_likely(favourite):
    assert best({favourite: 100, "Two cats sleep together.": 1}) == "Two cats sleep together."


def test_only_words_that_the_model_is_sure_of_are_quoted():
    plain = {"A sign hangs outside.": 1}
    assert best(plain | {'A sign says "Open".': 9}) == 'A sign says "Open".'
    guesses = {f'A sign says "{word}".': 9 for word in ("Open", "Oven", "Opal")}
    assert best(plain | guesses) == "A sign hangs outside."


@pytest.mark.parametrize(
    ("banned", "second_guess", "expected", "style"),
    [
        ("man", "statue", "A person", {"neutral": True}),
        ("woman", "man", "A person", {"avoid": "woman"}),
        ("cat", "tiger", "An animal", {"avoid": "cats"}),
    ],
)
def test_vaguer_word_replaces_a_banned_one_not_the_second_guess(
    banned, second_guess, expected, style
):
    nouns = {banned: 10, second_guess: 2, expected.split()[1]: 0.1}
    weights = {f"A {noun} stands there.": weight for noun, weight in nouns.items()}
    assert best(weights, **style) == f"{expected} stands there."


@pytest.mark.parametrize(
    ("style", "sentence", "expected"),
    [
        ({"subject": "ohwx woman"}, "A woman waves.", "An ohwx woman waves."),
        ({"subject": "sks owl"}, "An owl sits.", "A sks owl sits."),
        ({"subject": "TOK dogs"}, "Some dogs run.", "Some TOK dogs run."),
        ({"subject": "my dog"}, "My dog runs.", "My dog runs."),
        ({"subject": "Maria", "prefix": "Here"}, "Maria waves.", "Here Maria waves."),
        ({"subject": "ohwx"}, "Ohwx waves.", "ohwx waves."),
        ({"subject": "hot dog"}, "A hot dog lies.", "A hot dog lies."),
        ({"subject": "woman in red"}, "A woman in red waves.", "A woman in red waves."),
        ({"subject": "woman ohwx"}, "A woman waves.", "A woman ohwx waves."),
        ({"subject": "ohwx people"}, "Some people wave.", "Some ohwx people wave."),
        ({"subject": "2 dogs"}, "2 dogs run.", "2 dogs run."),
        ({"subject": "Anna's dog"}, "Anna's dog runs.", "Anna's dog runs."),
        ({"subject": "ohwx cat", "prefix": "photo of"}, "Photo of a cat.", "photo of an ohwx cat."),
        ({"subject": "sks cat", "prefix": "Art of a"}, "Art of a cat.", "Art of a sks cat."),
        ({"prefix": "zwx,"}, "TV on a stand.", "zwx, TV on a stand."),
        ({"suffix": "in anime style"}, "A cat naps.", "A cat naps in anime style."),
        ({"suffix": "!"}, "A cat naps.", "A cat naps!"),
        ({"prefix": "Alt:"}, "A cat naps.", "Alt: A cat naps."),
        ({"prefix": "zwx style,"}, "A cat naps.", "zwx style, a cat naps."),
    ],
)
def test_frame(style, sentence, expected):
    frame = Frame.of(Request.of(**style))
    assert sentence.startswith(frame.stand_in)
    assert frame.around(sentence) == expected
    assert frame.added_characters == len(expected) - len(sentence)
    assert frame.added_words == len(expected.split()) - len(sentence.split())


def test_an_article_agrees_with_its_noun():
    assert (
        best({"A batter and a um|pire wait by a uniform.": 1})
        == "A batter and an umpire wait by a uniform."
    )


def test_a_pull_toward_the_level_keeps_a_beam_that_would_be_pruned():
    plain = {f"A man is riding a horse near a {it}.": 9 for it in ("barn", "lake")}
    model = KnownSentences(plain | {"A man is riding a brown horse near a barn.": 1})
    request = Request(level=4)
    checker = partial(check, request=request, frame=Frame(), lexicon=Lexicon())
    met = []
    for penalty in (None, lambda text: 40 * distance_from_level(text, 4, Lexicon())):
        search = BeamSearch(model, plan(request, Frame())[0].rules, 1, checker, penalty=penalty)
        while search.beams:
            search.advance(np.stack([model.logprobs(beam) for beam in search.beams]))
        met.append(any(each.checked.caption.met for each in search.finished))
    assert met == [False, True]


def test_every_miss_is_named():
    request = Request.of(words=4, max_chars=10, imageability=1, neutral=True, avoid="horses")
    caption = check("A woman is riding a horse.", request, Frame(), Lexicon()).caption
    assert not caption.met
    assert caption.unmet == (
        "6 words, not 4",
        "26 characters, over 10",
        "level 3, not 1",
        'uses "horse"',
        'uses "woman"',
    )


@pytest.mark.parametrize("word", ["waitresses", "policewomen", "doorman", "batboy", "hers", "mans"])
def test_gendered_words_in_any_form_are_not_neutral(word):
    caption = check(f"Look at {word} today.", Request(neutral=True), Frame(), Lexicon()).caption
    assert caption.unmet == (f'uses "{word}"',)


@pytest.mark.parametrize("word", ["snowman", "ottoman", "human", "ramen", "mannequin", "herd"])
def test_lookalikes_are(word):
    assert check(f"See the {word} there.", Request(neutral=True), Frame(), Lexicon()).caption.met


def test_banned_word_may_begin_an_innocent_one():
    weights = {"A cat|cher waits outside.": 5, "A cat waits outside.": 9, "A dog waits there.": 1}
    assert best(weights, avoid="cat") == "A catcher waits outside."


@pytest.mark.parametrize(
    ("sentence", "style"),
    [
        ("A train waits at a train station.", {}),
        ("A tennis player holds a tennis racket.", {}),
        ("The picture frame hangs there.", {"subject": "the picture frame"}),
        ("Bora Bora lies below.", {"subject": "Bora Bora"}),
        ('The 27" monitor glows brightly.', {"subject": 'the 27" monitor'}),
    ],
)
def test_sound_sentences_pass_the_filters(sentence, style):
    assert best({sentence: 1}, **style) == sentence


@given(
    st.builds(dict, max_chars=st.integers(1, 30)) | st.builds(dict, words=st.integers(4, 6)),
    st.sampled_from(["A close", "A photo", "An image", "A picture"]),
)
def test_only_the_last_resort_spends_a_few_words_on_the_framing(style, framing):
    request = Request.of(**style)
    *attempts, last_resort = plan(request, Frame.of(request))
    assert all(each.rules.is_on_trial(framing) for each in attempts)
    assert not any(each.rules.is_on_trial("A cat") for each in attempts)
    assert not last_resort.rules.is_on_trial(framing)


@pytest.mark.parametrize(
    ("sentence", "style"),
    [
        ("A golden retriever is lying on a couch.", {"imageability": 3}),
        ("A black bear is walking through a forest.", {"imageability": 3}),
        ("A picture frame hangs there.", {"words": 5}),
        ("The picture frame hangs there.", {}),
        ("A queen size bed fills the room.", {"neutral": True}),
        ("Two queen-sized beds fill the room.", {"neutral": True}),
        ("A bee sits on a stamen.", {"neutral": True}),
        ("A person wears a cowboy hat.", {"neutral": True}),
        ("A flag of the U.S. hangs there.", {}),
        ("An arch rises over St. Louis.", {}),
        ("A talk about the future of the U.S.", {}),
        ("A ruler measures 3.5 inches.", {}),
        ("A bus waits at gate 5.", {}),
        ("A block shows the letter B.", {}),
    ],
)
def test_no_rule_blocks_a_true_name_or_cuts_an_abbreviation(sentence, style):
    assert best({sentence: 9, "A cat sleeps on something.": 1}, **style) == sentence


@pytest.mark.parametrize(
    ("banned", "style"),
    [
        ("A golden dog is lying on a couch.", {"imageability": 3}),
        ("A black cat is lying on a couch.", {"imageability": 3}),
        ("A queen sits on a couch.", {"neutral": True}),
        ("A cowboy sits on a couch.", {"neutral": True}),
        ("Two businessmen sit on a couch.", {"neutral": True}),
        ("A golden retriever is lying on a couch.", {"avoid": "golden"}),
    ],
)
def test_the_same_words_stay_banned_outside_names(banned, style):
    plain = "A dog is lying on a couch."
    assert best({banned: 9, plain: 1}, **style) == plain


def test_last_resort_ends_at_its_last_whole_phrase():
    model, request = KnownSentences({}), Request()
    frame = Frame.of(request)
    checker = partial(check, request=request, frame=frame, lexicon=Lexicon())
    search = BeamSearch(model, plan(request, frame)[-1].rules, 1, checker)
    model.pieces[1:] = ["[", "]"]
    search.beams = [Beam("A dog is sitting on the", (0,))]
    search.advance(np.log(np.full((1, 3), 1e-3, np.float32)))
    assert search.finished[-1].sentence == "A dog is sitting."


def test_last_resort_begins_however_unlikely_a_first_word_is():
    model, request = KnownSentences({}), Request()
    search = BeamSearch(model, plan(request, Frame.of(request))[-1].rules, 1, None)
    model.pieces += [*"[" * 200, " Dog"]
    search.advance(-np.arange(203, dtype=np.float32)[None])
    assert [beam.text for beam in search.beams] == ["Dog"]


@given(st.integers(1, 50), st.none() | st.integers(1, 5), st.sampled_from([None, (9, 9), (7, 14)]))
def test_variations_share_out_any_count(count, level, words):
    request = Request(words, level=level)
    varied = variations(request, plan(request, Frame.of(request))[0], count)
    assert sum(each.enough for each in varied) == count and all(each.width for each in varied)


@given(st.integers(1, 9000), st.integers(1, 64), st.integers(1, 5000), st.integers(0, 99))
def test_the_shortcut_finds_the_likeliest_tokens_even_among_ties(size, count, distinct, seed):
    row, count = np.random.default_rng(seed).integers(distinct, size=size), min(count, size)
    tokens = likeliest(row.astype(np.float32), count)
    assert sorted(row[list(set(tokens))]) == sorted(row)[-count:]
