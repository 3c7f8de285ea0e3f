import math

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tellwise.metrics import Measure, mean_measure, paired_difference, ratio_measure, rmse_measure


def test_a_means_interval_matches_the_normal_approximation():
    measure = mean_measure([0, 1] * 200)
    margin = 1.96 * 0.5 / math.sqrt(400)
    assert measure.value == 0.5
    assert (measure.low, measure.high) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.007)
    assert measure == mean_measure([0, 1] * 200)


def test_none_is_left_out():
    assert mean_measure([1, None, 3]) == Measure(2, 1, 3, (1, None, 3))


def test_a_ratio_pools_its_counts():
    measure = ratio_measure([1, 0, 1], [1, 0, 9])
    assert (measure.value, measure.per_photo) == (0.2, (1, None, 1 / 9))


def test_rmse():
    assert rmse_measure([1, -7, None]) == Measure(5, 1, 7, (1, 7, None))


@pytest.mark.parametrize("values", [[], [None, None]])
def test_nothing_to_measure_is_nan(values):
    measure = mean_measure(values)
    for undefined in (measure, paired_difference(measure, measure)):
        assert all(map(math.isnan, (undefined.value, undefined.low, undefined.high)))


def test_ratios_are_compared_as_ratios():
    # The mean of the photos' own differences would be 0.5.
    sizes = [1, 99] * 50
    difference = paired_difference(
        ratio_measure([1, 0] * 50, sizes), ratio_measure([0] * 100, sizes)
    )
    assert 0.005 < difference.low < difference.value == 0.01 < difference.high < 0.02


def test_measures_rebuilt_from_their_four_fields_can_be_compared():
    a, b = Measure(3, 2, 4, (2, 4)), Measure(2, 1, 3, (1, 3))
    assert paired_difference(a, b) == Measure(1, 1, 1, (1, 1))


def test_different_photos_cannot_be_paired():
    with pytest.raises(ValueError, match="shorter"):
        paired_difference(mean_measure([1, 2]), mean_measure([1]))


@seed(4)
@settings(max_examples=15, deadline=None, database=None)
@given(st.lists(st.integers(-50, 50), min_size=1, max_size=20), st.integers(-5, 5))
def test_pairing_cancels_what_the_photos_share(values, gain):
    before = mean_measure(values)
    difference = paired_difference(mean_measure([value + gain for value in values]), before)
    assert min(values) <= before.low <= before.value <= before.high <= max(values)
    assert (difference.low, difference.value, difference.high) == pytest.approx([gain] * 3)
