import json
import math
from dataclasses import asdict, replace

import pytest

from tellwise import Candidate, Claim
from tellwise.boxes import Box
from tellwise.errors import RequestError
from tellwise.ranking.evidence import candidates_of
from tellwise.ranking.pool import Pool
from tellwise.ranking.rankers import RANKERS, best_of, open_ranker, rank
from tellwise.ranking.taste import Taste
from tellwise.ranking.variety import varied
from tellwise.results import Caption
from tellwise.vision.detection import Detection

RIGHT, WRONG = "A dog is catching a frisbee in a park.", "A cat is catching a ball in a park."
EVERY_RANKER = pytest.mark.parametrize("ranker", [*RANKERS.values(), Taste()])


def evidence(pool):
    return {candidate.caption: candidate.evidence for candidate in candidates_of(pool)}


@pytest.mark.parametrize("name", ["bow", "tfidf", "learned"])
def test_the_caption_that_names_what_is_detected_wins(pool_of, name):
    assert rank(pool_of(WRONG, RIGHT), open_ranker(name), 2).caption == RIGHT


def test_likelihood_is_per_token_and_match_is_the_logit(pool_of):
    first, second = pool_of(WRONG, RIGHT).entries
    pool = Pool(
        (
            replace(first, logprob=-4, tokens=4, match=3),
            replace(second, logprob=-5, tokens=10),
        )
    )
    best = [rank(pool, RANKERS[name], 1).candidates[0] for name in ("likelihood", "match")]
    assert [(it.caption, it.score) for it in best] == [(RIGHT, -0.5), (WRONG, 3)]


def test_the_papers_distances_by_hand(pool_of):
    found = evidence(pool_of("A dog and a cat.", "Frisbee, dog.", "Grass."))
    # Two of "a", and one each of "and", "cat" and the missing "frisbee". The cat is too doubtful.
    assert found["A dog and a cat."]["bow"] == pytest.approx(math.sqrt(7), abs=1e-4)
    assert found["Frisbee, dog."]["bow"] == found["Frisbee, dog."]["tfidf"] == 0
    assert found["Grass."]["tfidf"] == pytest.approx(math.sqrt(2), abs=1e-4)


def test_tfidf_minds_a_common_word_less_than_a_rare_one(pool_of):
    common, rare = evidence(pool_of("A dog.", "Giraffe dog.")).values()
    assert common["bow"] == rare["bow"]
    assert common["tfidf"] < rare["tfidf"]


def test_coverage_goes_by_size_and_support_by_confidence(pool_of):
    dog, frisbee, cat, horse = evidence(
        pool_of("A puppy.", "A frisbee.", "A cat.", "A horse and a pony.")
    ).values()
    assert 1 > dog["coverage"] > frisbee["coverage"] > cat["coverage"] > horse["coverage"] == 0
    assert [it["unsupported"] for it in (dog, cat, horse)] == [0.01, 0.9, 1]


def test_the_odd_one_out_has_the_least_consensus(pool_of):
    found = evidence(pool_of(RIGHT, "A dog is catching a frisbee.", "Two trains at a station."))
    assert min(found, key=lambda text: found[text]["consensus"]) == "Two trains at a station."


@EVERY_RANKER
def test_a_ranker_works_with_only_what_it_says_it_needs(pool_of, ranker):
    lacks = {"match", "detections"} - ranker.needs
    result = rank(pool_of(WRONG, RIGHT, **dict.fromkeys(lacks)), ranker, 2)
    assert len(result.candidates) == 2
    for need in ranker.needs:
        with pytest.raises(RequestError, match="have no"):
            rank(pool_of(WRONG, RIGHT, **{need: None}), ranker, 2)


@EVERY_RANKER
def test_candidates_that_meet_the_limits_come_first(pool_of, ranker):
    result = rank(pool_of(RIGHT, WRONG, unmet=[RIGHT]), ranker, 5)
    assert [(it.caption, it.met) for it in result.candidates] == [(WRONG, True), (RIGHT, False)]
    assert result.met


@EVERY_RANKER
@pytest.mark.parametrize("text", [RIGHT, "Hi.", "…", "猫が寝ている。"])
@pytest.mark.parametrize("found", [(), (Detection("dog", 0, Box(0, 0, 0, 0)),)])
def test_a_pool_of_one_gives_plain_finite_figures(pool_of, ranker, text, found):
    result = rank(pool_of(text, detections=found), ranker, 20)
    [only] = result.candidates
    assert result.caption == only.caption == text
    assert {type(figure) for figure in (only.score, *only.evidence.values())} == {float}
    json.dumps(asdict(result), allow_nan=False)


def test_the_result_is_the_best_of_the_whole_pool(pool_of):
    result = rank(pool_of(WRONG, "A horse.", RIGHT), RANKERS["learned"], 2)
    best, second = result.candidates
    assert result == Caption(RIGHT, 9, 0.5, 3, True, (), (best, second))
    assert best.score == best.evidence["learned"] > second.score


def test_ties_keep_the_default_caption_first(pool_of):
    assert rank(pool_of(WRONG, RIGHT), RANKERS["match"], 1).caption == WRONG


def test_rankers_open_by_name_in_any_case_or_as_themselves():
    taste = Taste()
    assert open_ranker(" TFIDF") is RANKERS["tfidf"]
    assert open_ranker(taste) is taste


@pytest.mark.parametrize("choice", ["best", "", None, 3, Taste])
def test_an_unknown_ranker_is_answered_with_the_choices(choice):
    with pytest.raises(RequestError, match="use likelihood, bow, tfidf, match or learned"):
        open_ranker(choice)


def test_a_paraphrase_or_a_doubt_falls_below_a_real_alternative():
    def candidate(text, learned, claims=()):
        return Candidate(
            text, 6, 0.5, 3, True, claims=claims, score=0, evidence={"learned": learned}
        )

    offered = [
        candidate("A cup of coffee on a table.", 1.0),
        candidate("A cup of coffee is sitting on top of a table.", 0.99),
        candidate(
            "A teapot near a window.", 0.98, (Claim("teapot", (2, 8), "object", 0.1, False),)
        ),
        candidate("A red saucer with a spoon.", 0.8),
    ]
    ranked = best_of(varied(offered), RANKERS["learned"], 4).candidates
    assert [it.caption for it in ranked] == [offered[at].caption for at in (0, 3, 1, 2)]
    assert [it.evidence["repetition"] for it in ranked] == [0, 0, 1, 0]
