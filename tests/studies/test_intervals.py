import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from silversmith.studies.analysis.jackknife import Estimate
from silversmith.studies.analysis.panel import MOST_GROUPS
from support.study_scores import SCENARIOS, panel_of, sample_of


def crossed(readers, cases, seed):
    rng = np.random.default_rng(seed)
    return (
        rng.normal(0, 3, (readers, 1)) + rng.normal(0, 3, cases) + rng.normal(size=(readers, cases))
    )


@given(st.integers(4, 12), st.integers(4, 12), st.integers(0, 1000))
def test_a_complete_table_gives_the_random_effects_anova(readers, cases, seed):
    scores = crossed(readers, cases, seed)
    of_readers = cases * scores.mean(axis=1).var(ddof=1)
    of_cases = readers * scores.mean(axis=0).var(ddof=1)
    residuals = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    freedoms = np.array([readers - 1, cases - 1, (readers - 1) * (cases - 1)])
    noise = np.square(residuals).sum() / freedoms[2]
    total = of_readers + of_cases - noise
    freedom = total**2 / (np.square([of_readers, of_cases, noise]) / freedoms).sum()

    found = sample_of(scores, panel_of(a=range(readers))).mean()

    assert found.value == pytest.approx(scores.mean())
    assert found.error == pytest.approx(np.sqrt(total / scores.size))
    assert found.freedom == pytest.approx(max(freedom, freedoms.min()))


def test_one_case_gives_the_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 7, 1))
    panel = panel_of(a=range(7), b=range(7))
    found, count = sample_of(first, panel).minus(sample_of(second, panel))
    expected = stats.ttest_rel(first.ravel(), second.ravel())
    assert (count, found.p) == (7, pytest.approx(expected.pvalue))
    assert found.interval() == pytest.approx(tuple(expected.confidence_interval()))
    above = stats.ttest_1samp((first - second).ravel(), -0.5, alternative="greater")
    assert found.p_above(-0.5) == pytest.approx(above.pvalue)


def test_one_case_in_parallel_groups_gives_welchs_test():
    scores = np.random.default_rng(1).normal(size=(7, 1))
    in_first = np.arange(7)[:, None] < 4
    panel = panel_of(a=range(4), b=range(4, 7))
    first, second = (
        sample_of(np.where(arm, scores, np.nan), panel) for arm in (in_first, ~in_first)
    )
    expected = stats.ttest_ind(scores[:4, 0], scores[4:, 0], equal_var=False)
    found, _ = first.minus(second)
    assert (found.p, found.freedom) == pytest.approx((expected.pvalue, expected.df))


def test_readers_with_a_case_each_count_once():
    values = np.random.default_rng(2).normal(size=12)
    scores = np.where(np.eye(12), values, np.nan)
    found = sample_of(scores, panel_of(a=range(12))).mean()
    assert found.error == pytest.approx(stats.sem(values), rel=0.06)


def test_a_missing_trial_takes_its_partner_out_of_a_difference():
    scores, panel = crossed(5, 4, 0), panel_of(a=range(5), b=range(5))
    better = scores + 1
    better[np.unravel_index(scores.argmax(), scores.shape)] = np.nan
    found, count = sample_of(better, panel).minus(sample_of(scores, panel))
    assert (found.value, count) == (pytest.approx(1), 19)


def test_one_reader_has_no_interval():
    found = sample_of(crossed(1, 8, 0), panel_of(a=[0])).mean()
    assert np.isfinite(found.value)
    assert np.isnan([*found.interval(0, 1), found.p]).all()


@given(st.floats(0, 1), st.floats(0, 1), st.floats(1, 100))
def test_an_interval_holds_its_value_and_keeps_to_its_bounds(value, error, freedom):
    for highest in (1, np.inf):
        low, high = Estimate(value, error * value, freedom).interval(0, highest)
        assert 0 <= low <= value + 1e-12
        assert value - 1e-12 <= high <= highest


def test_very_many_readers_are_left_out_in_groups():
    panel = panel_of(a=range(100))
    assert len(panel.groups) == MOST_GROUPS
    assert sorted(reader for group in panel.groups for reader in group) == sorted(panel.columns)
    errors = [sample_of(crossed(100, 1, seed), panel).mean().error for seed in range(100)]
    assert np.mean(errors) == pytest.approx(np.sqrt(10 / 100), rel=0.08)


@pytest.mark.parametrize("scenario", [SCENARIOS[at] for at in (1, 6, 7)], ids=lambda s: s.name)
def test_intervals_cover_the_truth_at_seven_readers(scenario):
    for coverage in scenario.coverage(2000, np.random.default_rng(0)):
        assert 0.93 <= coverage <= 0.97
