import math
from itertools import product

import numpy as np
import pytest

from tellwise.boxes import Box
from tellwise.datasets import LabelledRegion
from tellwise.errors import DataError
from tellwise.metrics import dense, mean_measure, paired_difference
from tellwise.metrics.dense import dense_map
from tellwise.metrics.tokens import simple_tokens

pytest.importorskip("pycocoevalcap")

A, B, FAR = Box(0, 0, 100, 100), Box(200, 0, 100, 100), Box(0, 500, 100, 100)


def labelled(*boxes, phrase="dog"):
    return [LabelledRegion(box, (phrase,)) for box in boxes]


@pytest.fixture(autouse=True)
def meteor_calls(monkeypatch):
    """A stand-in for METEOR: a phrase that is a number scores it, and others must be equal."""
    calls = []

    def meteor_scores(expected, proposed):
        calls.append(expected)
        pairs = ((text, expected[key]) for key, [text] in proposed.items())
        return 0.0, [float(text if text[0].isdigit() else text in own) for text, own in pairs]

    monkeypatch.setattr(dense, "ptb_tokens", simple_tokens)
    monkeypatch.setattr(dense, "meteor_scores", meteor_scores)
    return calls


@pytest.mark.parametrize(
    ("width", "phrase", "passed"),
    [
        (100, "Dog.", 5 * 6),
        (50, "dog", 3 * 6),  # An IoU of 0.5 reaches that threshold,
        (100, "0.1", 5 * 2),  # but a METEOR of 0.1 does not pass its own.
        (45, "0.16", 2 * 4),
        (29, "dog", 0),
        (100, "cat", 0),
        (100, "...", 0),
    ],
)
def test_the_thirty_thresholds(width, phrase, passed):
    measure = dense_map([[(A._replace(width=width), 1, phrase)]], [labelled(A)])
    assert measure.value == pytest.approx(passed / 30)


def test_photos_are_ranked_together_and_precision_is_interpolated(meteor_calls):
    predictions = [[(FAR, 0.8, "dog"), (A, 0.9, "dog")], [(A, 0.7, "dog"), (B, 0.6, "dog")]]
    measure = dense_map(predictions, [labelled(A, B), labelled(A, B)])
    # Right, wrong, right, right: precision 1 up to recall 0.25, then 3/4 up to 0.75.
    assert measure.value == pytest.approx((26 + 50 * 3 / 4) / 101)
    assert measure.per_photo == pytest.approx((51 / 101, 1))
    assert (measure.low, measure.high) == pytest.approx((51 / 101, 1))
    assert len(meteor_calls) == 1


@pytest.mark.parametrize(
    ("first", "value"),
    [((A, 0.9, "dog"), 1), ((A._replace(width=1), 0.9, "dog"), 0), ((FAR, 0.9, "dog"), 1 / 2)],
)
def test_the_first_prediction_to_touch_a_region_uses_it_up(first, value):
    assert dense_map([[(A, 0.5, "dog"), first]], [labelled(A)]).value == pytest.approx(value)


def test_the_order_of_equal_scores_does_not_matter():
    tied = [(A, 0.5, "dog"), (FAR, 0.5, "dog")]
    assert [dense_map([own], [labelled(A)]).value for own in (tied, tied[::-1])] == [0.5, 0.5]


def test_close_regions_merge_into_their_mean_with_every_phrase(meteor_calls):
    regions = [LabelledRegion(A, ("dog", "pet", "pup")), *labelled(Box(0, 0, 80, 100), phrase="a")]
    # The mean box is 95 wide, and 66.6 / 95 just reaches 0.7.
    assert dense_map([[(A._replace(width=66.6), 1, "a")]], [regions]).value == 1
    assert meteor_calls == [{0: ["dog", "pet", "pup", "a"]}]


def test_the_bootstrap_equals_scoring_the_drawn_photos_one_prediction_at_a_time():
    random = np.random.default_rng(1)
    guesses = random.random((6, 2, 3)).round(4)  # [photos, regions, (score, IoU, METEOR)]
    predictions = [
        [
            (box._replace(width=100 * overlap), score, f"{meteor / 3:f}")
            for box, (score, overlap, meteor) in zip((A, B), own, strict=True)
        ]
        for own in guesses
    ]
    measure = dense_map(predictions, [labelled(A, B)] * 6)
    # Each digit of this sum counts one photo's copies in the samples that all measures share.
    sums = mean_measure([6 * 10**photo for photo in range(6)]).resampled
    for total, value in zip(sums[:5], measure.resampled, strict=False):
        drawn = np.repeat(guesses, [int(d) for d in f"{round(total):06}"[::-1]], axis=0)
        _, overlaps, meteors = np.array(sorted(drawn.reshape(-1, 3).tolist(), reverse=True)).T
        precisions = []
        for overlap, meteor, recall in product(range(3, 8), range(6), range(101)):
            found = np.cumsum((overlaps >= overlap / 10) & (meteors / 3 > meteor / 20))
            precisions.append(max((found / range(1, 13))[found * 100 >= recall * 12], default=0))
        assert value == pytest.approx(np.mean(precisions))
    assert paired_difference(measure, measure).high == 0


def test_photos_with_nothing(meteor_calls):
    assert dense_map([[]], [labelled(A)]).value == 0
    assert math.isnan(dense_map([[(A, 1, "dog")]], [[]]).value)
    assert not meteor_calls
    measure = dense_map([[(A, 0.9, "dog")], [(A, 0.5, "dog")]], [[], labelled(A)])
    assert (measure.value, measure.per_photo) == (0.5, (None, 1))


def test_without_java_there_is_no_figure(monkeypatch, caplog):
    monkeypatch.setattr(dense, "ptb_tokens", lambda texts: None)
    assert dense_map([[(A, 1, "dog")]], [labelled(A)]) is None
    assert "Java" in caplog.text


@pytest.mark.parametrize(("predictions", "regions"), [([], []), ([[]], [])])
def test_unpaired_photos_are_refused(predictions, regions):
    with pytest.raises(DataError):
        dense_map(predictions, regions)
