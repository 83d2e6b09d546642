import numpy as np
import pytest
from scipy import stats

import silversmith as ss
from silversmith.metrics.agreement import bland_altman, icc, pairwise_dice
from silversmith.metrics.variance_components import ratio_interval

JUDGES = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


@pytest.mark.parametrize(("form", "value"), [("1,1", 0.1657), ("2,1", 0.2898), ("3,1", 0.7148)])
def test_icc_gives_shrout_and_fleiss_values(form, value):
    assert icc(JUDGES, form=form).value == pytest.approx(value, abs=1e-4)


def test_icc_gives_the_published_interval_and_counts_complete_cases():
    result = icc([*JUDGES, [1, np.nan, 3, 4]])
    assert (result.low, result.high, result.n) == pytest.approx((0.0188, 0.7611, 6), abs=1e-4)


@pytest.mark.parametrize("form", ["1,1", "3,1"])
def test_exact_icc_intervals_cover_the_truth_95_times_in_100(form):
    rng = np.random.default_rng(0)
    tables = rng.normal(size=(1000, 10, 1)) + rng.normal(size=(1000, 10, 4))
    intervals = [icc(table, form=form) for table in tables]
    assert 0.93 < np.mean([each.low < 0.5 < each.high for each in intervals]) < 0.97


def test_the_large_sample_interval_covers_where_cases_are_many_and_raters_differ():
    rng = np.random.default_rng(0)
    effects = rng.normal(0, 3, (600, 100, 1)) + rng.normal(size=(600, 1, 3))
    intervals = [icc(table, large_sample=True) for table in rng.normal(effects, 1, (600, 100, 3))]
    assert 0.93 < np.mean([each.low < 9 / 11 < each.high for each in intervals]) < 0.97


def test_a_ratio_of_two_mean_squares_gets_its_exact_interval():
    ends = ratio_interval(np.array([9.0, -1]), np.array([9.0, 3]), np.array([5.0, 15]))
    f = 9 / stats.f.ppf([0.975, 0.025], 5, 15)
    assert ends == pytest.approx((f - 1) / (f + 3))


def test_icc_of_perfect_and_of_too_few_ratings():
    perfect = icc([[1, 1], [2, 2], [4, 4]])
    assert (perfect.value, perfect.low, perfect.high) == (1, 1, 1)
    assert np.isnan(icc([[1, 2]]).value)
    assert np.isnan(icc([[3, 3], [3, 3]]).value)


def test_pairwise_dice_equals_compare():
    rng = np.random.default_rng(0)
    masks = [ss.as_mask(rng.random((3, 5, 7)) < share, "zyx") for share in (0.2, 0.7, 0.5, 0)]
    expected = [[ss.compare(a, b).dice for a in masks] for b in masks]
    np.testing.assert_allclose(pairwise_dice(masks), expected)
    assert np.isnan(pairwise_dice([masks[3], masks[3]])).all()


def test_bland_altman_leaves_out_incomplete_pairs():
    result = bland_altman([2, 4, 6, 1], [1, 2, 3, np.nan])
    assert (result.bias.value, result.bias.n) == (2, 3)
    assert result.bias.high == pytest.approx(2 + 4.302653 / 3**0.5)
    assert result.lower_limit == pytest.approx(0.04)
