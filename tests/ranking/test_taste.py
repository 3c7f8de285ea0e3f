import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tellwise.errors import DataError, RequestError
from tellwise.ranking.belief import Belief, Liking
from tellwise.ranking.feedback import Feedback, Option
from tellwise.ranking.rankers import RANKERS, rank
from tellwise.ranking.taste import Leanings, Taste
from tellwise.ranking.traits import TRAITS, rivals_of

PLACES = ("park", "yard", "field", "garden", "street", "meadow")
SHORT, LONG = "A dog in a {}.", "A dog is running across a {} on a day with no wind at all."
USUAL, VIVID = "A dog is standing in a {}.", "A red dog is standing in a {}."
PUPPY = "A puppy is standing in a {}."
FORMS = (USUAL, SHORT, LONG, VIVID, PUPPY)


@pytest.fixture(scope="module")
def at(pool_of):
    def at(place, forms=FORMS):
        return rank(pool_of(*(form.format(place) for form in forms)), RANKERS["learned"], 20)

    return at


def margin(taste, result, first, second):
    scores = {it.caption: it.score for it in taste.rerank(result).candidates}
    return scores[first] - scores[second]


def test_a_new_taste_is_the_learned_ranker(at):
    assert Taste().rerank(at("park")) == at("park")
    assert Taste().leanings() == Leanings(0, 0, (), ())


@pytest.mark.parametrize("favourite", FORMS)
def test_picks_carry_over_to_an_unseen_photo(at, favourite):
    taste = Taste()
    for place in PLACES:
        taste.pick(at(place), favourite.format(place))
    assert taste.rerank(at("forest")).caption == favourite.format("forest")


def test_leanings_name_what_was_picked(at):
    def after(favourite):
        return Taste(Taste().pick(at(it), favourite.format(it)) for it in PLACES).leanings()

    assert after(SHORT).length < 0 < after(LONG).length
    assert after(VIVID).vividness > 0
    assert (after(PUPPY).liked[0], after(PUPPY).disliked[0]) == ("puppy", "dog")


def test_a_taste_can_change(at):
    taste = Taste()
    for favourite in (SHORT,) * 10 + (LONG,) * 20:
        taste.pick(at("park"), favourite.format("park"))
    assert taste.rerank(at("park")).caption == LONG.format("park")


def test_a_rejected_caption_gives_way(at):
    taste, result = Taste(), at("park")
    taste.reject(result, 0)
    assert taste.rerank(result).caption != result.caption


def test_an_edit_teaches_its_words_even_without_candidates(at):
    taste, plain = Taste(), replace(at("park", [USUAL]), candidates=())
    taste.edit(plain, "A  puppy is standing in a park.\n")
    texts = PUPPY.format("yard"), USUAL.format("yard")
    assert margin(taste, at("yard"), *texts) > margin(Taste(), at("yard"), *texts)
    assert (taste.leanings().liked, taste.leanings().disliked) == (("puppy",), ("dog",))


def test_a_region_teaches_only_a_liking_for_what_it_names(at):
    taste = Taste()
    taste.focus(at("park", [USUAL]), at("park", ["A frisbee in a {}."]))
    assert taste.leanings() == Leanings(0, 0, ("frisbee",), ())


def test_feedback_with_no_alternative_teaches_nothing(at):
    taste, only = Taste(), at("park", [USUAL])
    taste.pick(only, 0)
    taste.reject(only, 0)
    taste.edit(only, only.caption)
    taste.focus(only, only)
    assert len(taste.events) == 4
    assert taste.rerank(at("yard")) == at("yard")
    assert taste.lesson(only) == 0


def test_a_choice_is_an_index_a_candidate_or_a_text(at):
    result = at("park")
    last = result.candidates[-1]
    choices = (4, -1, np.int64(4), last, f" {last.caption}\n")
    [event] = {Taste().pick(result, choice) for choice in choices}
    assert (event.kind, event.text) == ("pick", last.caption)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda taste, result: taste.pick(result, 5), "give 0 to 4"),
        (lambda taste, result: taste.pick(result, True), "not a candidate"),
        (lambda taste, result: taste.reject(result, "A cow."), "not a candidate"),
        (lambda taste, result: taste.pick(replace(result, candidates=()), 0), "no candidates"),
        (lambda taste, result: taste.edit(result, " \n"), "must be some text"),
        (lambda taste, result: taste.edit(result, None), "must be some text"),
        (lambda taste, _: taste.learn("pick"), "Feedback events"),
    ],
)
def test_a_wrong_call_is_named_and_leaves_no_event(at, act, message):
    taste = Taste()
    with pytest.raises(RequestError, match=message):
        act(taste, at("park"))
    assert not taste.events


ACTS = st.tuples(
    st.sampled_from(["pick", "reject", "edit", "focus", "undo"]),
    st.sampled_from(PLACES[:2]),
    st.integers(0, len(FORMS) - 1),
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(ACTS, max_size=12))
def test_any_history_equals_a_rebuild_from_its_stored_events(at, acts):
    taste, results = Taste(), {place: at(place) for place in PLACES[:2]}
    for act, place, index in acts:
        candidate = results[place].candidates[index]
        if act == "undo":
            before = taste.events
            assert taste.undo() == (before[-1] if before else None)
        else:
            getattr(taste, act)(results[place], str(candidate) if act == "edit" else candidate)
    rebuilt = Taste(Feedback.from_json(event.to_json()) for event in taste.events)
    for view in (Taste.rerank, Taste.lesson):
        assert view(rebuilt, results["park"]) == view(taste, results["park"])
    assert (rebuilt.events, rebuilt.leanings()) == (taste.events, taste.leanings())


@pytest.mark.parametrize("learned", [0.0, -0.3, -5.0])
def test_an_update_is_the_laplace_approximation(learned):
    options = [Option("A dog.", 0.3), Option("A red cat sits.", 0.8, learned), Option("Cat.", 0.5)]
    rivals, belief = rivals_of(options), Belief()
    precision = np.diag(
        [*1 / np.diag(belief.covariance), *[1 / Liking().variance] * len(rivals.words)]
    )
    prior = np.concatenate([belief.mean, np.zeros(len(rivals.words))])
    change = belief.after(rivals, 1)
    mean = np.concatenate([change.mean, [it.mean for it in change.words.values()]])

    chances = np.exp(rivals.table @ mean) / np.exp(rivals.table @ mean).sum()
    centred = rivals.table - chances @ rivals.table
    assert precision @ (mean - prior) == pytest.approx(centred[1], abs=1e-3)
    covariance = np.linalg.inv(precision + centred.T @ (chances[:, None] * centred))
    assert change.covariance == pytest.approx(covariance[: len(TRAITS), : len(TRAITS)], abs=1e-3)
    variances = [it.variance for it in change.words.values()]
    assert variances == pytest.approx(np.diag(covariance)[len(TRAITS) :], abs=1e-3)


def test_photos_whose_candidates_differ_in_unknown_ways_come_first(at):
    alike = at("park", [USUAL, "A dog is standing in the {}."])
    lengths, words = at("park", [SHORT, LONG]), at("park", [USUAL, PUPPY])
    taste = Taste()
    assert taste.order([alike, words, lengths, at("park", [USUAL])]) == [2, 1, 0, 3]
    for _ in range(20):
        taste.pick(lengths, SHORT.format("park"))
    assert taste.order([lengths, words]) == [1, 0]


def test_a_lesson_does_not_depend_on_the_candidates_order(at):
    result = at("park")
    turned = replace(result, candidates=result.candidates[::-1])
    assert 0 < Taste().lesson(turned) == Taste().lesson(result) < np.log(len(FORMS))


def test_a_saved_taste_loads_as_it_was_even_after_an_editor_saved_it(at, tmp_path):
    taste, path = Taste(), tmp_path / "new" / "taste.jsonl"
    taste.pick(at("park"), 3)
    taste.edit(at("yard"), 'A "café" \U0001f436 \ud800.')
    taste.save(str(path))
    assert Taste.load(path).events == taste.events
    path.write_text(f"\n{path.read_text()}\n", "utf-8-sig", newline="\r\n")
    assert Taste.load(path).rerank(at("field")) == taste.rerank(at("field"))


def test_files_that_cannot_be_used_are_named(tmp_path):
    with pytest.raises(DataError, match="cannot read"):
        Taste.load(tmp_path / "missing")
    with pytest.raises(DataError, match="cannot write"):
        Taste().save(tmp_path)


VERSION_1 = {"version": 1, "kind": "pick", "options": [["A.", 0.5, 1, 2, 0.3]], "chosen": 0}


def test_the_first_stored_format_stays_readable():
    event = Feedback("pick", (Option("A.", 0.5, learned=1, match=2, coverage=0.3),), 0)
    assert Feedback.from_json(json.dumps(VERSION_1)) == event


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "another version"),
        ({"kind": "like"}, "unknown kind"),
        ({"chosen": 1}, "not among"),
        ({"chosen": 0.0}, "not among"),
        ({"options": [["A.", float("nan")]]}, "not a caption"),
        ({"options": [[7, 0.5]]}, "not a caption"),
        ({"options": [["A.", "high"]]}, "not a feedback event"),
        ({"options": [["A.", 0.5]] * 1001}, "over 1,000"),
        ({"options": None}, "not a feedback event"),
    ],
)
def test_a_damaged_event_is_named_with_its_line(tmp_path, change, message):
    (tmp_path / "taste").write_text(f"{json.dumps(VERSION_1)}\n{json.dumps(VERSION_1 | change)}")
    with pytest.raises(DataError, match=f"line 2: .*{message}"):
        Taste.load(tmp_path / "taste")
