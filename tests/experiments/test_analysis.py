import math

import numpy as np
import pytest
from scipy import ndimage, stats

import silversmith as ss
from silversmith.experiments import sections
from silversmith.experiments.intervals import clustered_mean
from silversmith.experiments.outcomes import Outcome
from silversmith.experiments.plan import Trial
from silversmith.experiments.results import Results
from silversmith.metrics.contour import cartesian_distances
from support.experiments import THREADS, above, disc, scan, silver


def tuned(scores, grid):
    """The results of a segmenter with the given scores, by variant and real image."""
    images = ss.RealImages([scan()] * len(scores[0]))
    plan = ss.Plan(images, [ss.Segmenter("watershed", grid)])
    outcomes = (
        (Trial(image, 0, variant), Outcome({"dice": score}))
        for (variant, image), score in np.ndenumerate(scores)
        if not math.isnan(score)
    )
    return Results(plan, outcomes, str)


@pytest.mark.parametrize(("sources", "shapes"), [(5, 1), (5, 4), (3, 12), (20, 2)])
def test_intervals_cover_the_mean_of_other_scans_and_shapes(sources, shapes):
    rng = np.random.default_rng(sources)
    source, shape = np.indices((sources, shapes, 5))[:2].reshape(2, -1)
    covered = []
    for _ in range(400):
        scores = 0.5 + rng.normal(0, 0.03, sources)[source] + rng.normal(0, 0.01, source.size)
        scores += rng.normal(0, 0.01 * (shapes > 1), shapes)[shape]
        interval = clustered_mean(scores, source, shape)
        covered.append(interval.low <= 0.5 <= interval.high)
    assert 0.90 <= np.mean(covered) <= 0.985


def test_independent_images_get_the_plain_t_interval_and_one_scan_none():
    scores = np.random.default_rng(0).uniform(0.4, 0.6, 9)
    interval = clustered_mean(scores, range(9), range(9))
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert (interval.low, interval.high) == pytest.approx(tuple(expected))
    assert math.isnan(clustered_mean(scores, [0] * 9, [0] * 9).low)


def test_the_best_setting_is_scored_on_scans_that_did_not_choose_it():
    best = tuned([[1.0, 0.6, 0.6], [0.5, 0.8, 0.8]], {"depth": [0.1, 0.2]}).best()
    assert best.settings["depth"] == 0.1
    assert best.held_out_scores.tolist() == [0.5, 0.6, 0.6]


def test_the_verdict_sets_the_held_out_score_beside_the_mean_that_chose_it():
    (row,) = sections.verdict(tuned([[1, 0.6], [0.5, 0.8]], {"depth": [0.1, 0.2]})).to_dict(
        "records"
    )
    assert (row["Mean Dice"], row["Held-out Dice"], row["Near-equal"]) == ("0.800", "0.550", "–")


def test_tuning_on_noise_promises_no_gain():
    scores = np.random.default_rng(0).uniform(0, 1, (30, 40, 8))
    found = [tuned(each, {"iterations": range(40)}).best() for each in scores]
    assert np.mean([each.means.max() for each in found]) > 0.68
    assert np.mean([each.score.value for each in found]) == pytest.approx(0.5, abs=0.08)


def test_near_equal_settings_and_the_edge_of_the_grid():
    results = tuned([[0.5], [0.895], [0.899], [0.9]], {"depth": [0.4, 0.1, 0.3, 0.2]})
    assert results.best().describe_near_equal() == "depth=0.2 to 0.4"
    assert "edge of the grid (depth=0.4)" in next(sections.notices(results))
    assert not tuned([[0.9], [0.5]], {"depth": [0, 0.1]}).best().on_edge
    plateau = tuned([[0.9]] * 5, {"iterations": range(1, 6)}).best()
    assert (plateau.settings["iterations"], plateau.on_edge) == (3, [])


def test_a_running_sweep_compares_settings_on_the_same_images():
    best = tuned([[0.6, 1.0], [0.7, math.nan]], {"depth": [0.1, 0.2]}).best()
    assert best.settings["depth"] == 0.2


def test_each_point_of_a_sweep_leads_to_its_worst_image():
    scores = np.full((6, 3), 0.8)
    scores[4], scores[5, 2] = [0.9, 0.85, 0.9], 0.1
    *curves, heat = tuned(scores, {"iterations": [1, 2], "depth": [0.1, 0.2, 0.3]}).sweeps()
    assert heat.chart.marks[0].values == pytest.approx(scores.mean(axis=1).reshape(2, 3))
    assert heat.trials[0][4:] == [Trial(1, 0, 4), Trial(2, 0, 5)]
    assert [trial.variant for trial in curves[1].trials[-1]] == [3, 4, 5]


@pytest.fixture(scope="module")
def biased():
    """A segmenter that is always a pixel too generous, and misses the second image."""
    images = silver(count=12)
    missed = images.case(1).image

    def generous(image):
        return disc(3) if image.equals(missed) else ndimage.binary_dilation(above(image))

    return ss.evaluate(ss.Plan(images, [ss.Segmenter(generous)]), workers=THREADS)


def test_the_papers_table_leaves_failures_out_and_gives_their_rate(biased):
    table = biased.by_shape().set_index("shape")
    assert table["n"].to_dict() == {"small": 6, "large": 5, "All": 11}
    assert table["failure_rate"].tolist() == pytest.approx([0, 1 / 6, 1 / 12])
    small = [biased.inspect(Trial(image, 0, 0)) for image in range(0, 12, 2)]
    overlaps = [
        (each.result & each.truth).sum() / (each.result | each.truth).sum() for each in small
    ]
    distances = [cartesian_distances(ss.trace(each.result), ss.trace(each.truth)) for each in small]
    row = table.loc["small"]
    assert (row["jaccard"], row["jaccard_sd"]) == pytest.approx(
        (np.mean(overlaps), np.std(overlaps, ddof=1))
    )
    assert row["contour_mean"] == pytest.approx(np.mean([each.mean for each in distances]))
    assert row["contour_hausdorff"] == pytest.approx(
        np.mean([each.hausdorff for each in distances])
    )


def test_a_shared_error_shows_as_systematic_deviation(biased):
    found = biased.deviation()
    assert found["n"] == 9
    assert found["exchanged_distance"] < 0.3 < 0.6 < found["distance"]
    assert found["relative_overlap_change"] == pytest.approx(
        found["overlap_change"] / found["overlap"]
    )


def test_sizes_are_fitted_with_and_without_failures(biased):
    without, with_them = biased.size_agreement().to_dict("records")
    true, found = biased.table[["reference_volume", "volume"]].to_numpy().T
    fit = stats.linregress(true, found)
    assert [with_them[key] for key in ("rho", "slope", "intercept")] == pytest.approx(
        [fit.rvalue, fit.slope, fit.intercept]
    )
    errors = np.delete(found - true, 1)
    assert without["upper_limit"] == pytest.approx(errors.mean() + 1.96 * errors.std(ddof=1))
    assert without["rho"] > 0.99 > with_them["rho"]


def test_the_worst_case_comes_with_its_truth_and_result(biased):
    worst = biased.worst()
    assert worst.result.equals(disc(3))
    assert worst.truth.equals(disc(14))
    assert "Image 02" in worst.caption
    assert "failed (low overlap)" in worst.caption


def test_robustness_runs_only_the_best_setting():
    segmenter = ss.Segmenter(above, {"level": [10, 125, 250]})
    plan = ss.Plan(silver(), [segmenter], robustness={"contrast": [1, 0.3]})
    results = ss.evaluate(plan, workers=THREADS)
    assert len(results.table) == plan.size == 6 * (3 + 2)
    curve = results.robustness()[0]
    assert curve.chart.marks[1].y == pytest.approx([0, results.best().means.max()], abs=0.01)
    assert results.inspect(curve.trials[2][0]).image.max() < 125


def test_partly_drawn_references_are_scored_where_they_were_drawn():
    ball = np.zeros((3, 4, 16, 16), bool)
    ball[:, 1:3, 4:12, 4:12] = True
    image = ss.as_image(ball * 200.0, "tzyx")
    phases = ss.as_mask(ball * np.array([0, 1, 0])[:, None, None, None], "tzyx")
    slices = ss.with_labelled(phases, t=[1], z=[1])
    plan = ss.Plan(ss.RealImages([(image, phases), (image, slices)]), [ss.Segmenter(above)])
    results = ss.evaluate(plan, workers=THREADS)
    assert results.table["dice"].tolist() == [1, 1]
    assert results.table["contour_mean"].tolist() == pytest.approx([0, math.nan], nan_ok=True)
    assert results.inspect(Trial(1, 0, 0)).at == {"t": 1, "z": 1}
