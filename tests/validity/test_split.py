import json

import numpy as np
import pytest
from scipy import stats

import silversmith as ss
from silversmith.errors import CancelledError
from silversmith.validity import scoring
from silversmith.validity.result import Prediction, Validity
from silversmith.validity.segmenters import INSIDE, OUTSIDE, SEGMENTERS
from silversmith.validity.split import split_in_two
from support.phantoms import phantom

LEVELS = {f"above {t}": lambda image, _, t=t: image > t for t in (0.1, 0.2, 0.3, 0.5, 0.8, 0.9)}


def scans(count=4, **options):
    return [phantom((48, 48), 11, seed=seed, **options) for seed in range(count)]


def test_rho_gap_and_regret_are_means_over_the_splits():
    predicted, real = np.random.default_rng(0).integers(0, 9, (2, 3, 12)) / 8
    found = Prediction.of(predicted, real)
    rhos = [stats.spearmanr(*pair).statistic for pair in zip(predicted, real, strict=True)]
    assert found.rho == pytest.approx(np.mean(rhos))
    assert found.gap == pytest.approx(np.abs(predicted - real).mean())
    assert Prediction.of(np.array([[0.9, 0.1]]), np.array([[0.5, 0.75]])).regret == 0.25


def test_the_cases_of_one_image_stay_together():
    owners = np.repeat(range(5), 3)
    halves = split_in_two(owners, 5, np.random.default_rng(0))
    assert len(halves) == 5
    for half in halves:
        assert set(owners[half]).isdisjoint(owners[~half])
        assert half.sum() in (6, 9)


def test_silver_standards_are_made_without_the_unseen_half():
    bright, mask = phantom((48, 48), 12)
    result = ss.check_validity(
        [(bright, mask), (-bright, mask)], splits=2, draws=2, segmenters=LEVELS
    )
    assert result.of_source.gap < 0.05
    assert result.gap > 0.5


def test_the_profile_model_predicts_a_halo_that_two_tissues_miss():
    profile, paper = (
        ss.check_validity(
            scans(halo=70), options=ss.Options(model=model), splits=2, segmenters=LEVELS
        )
        for model in ("profile", "fourier")
    )
    assert profile.rho > 0.8
    assert profile.gap < paper.gap / 2
    assert profile.independent


def test_a_result_is_repeatable_storable_and_shown():
    steps = []
    options = {"splits": 2, "draws": 3, "segmenters": LEVELS}
    result = ss.check_validity(scans(), **options, progress=lambda *step: steps.append(step))
    again = Validity.from_dict(json.loads(json.dumps(result.to_dict())))
    assert again.to_dict() == ss.check_validity(scans(), **options).to_dict()
    assert steps == [(done, 12) for done in range(13)]
    assert f"ρ = {result.rho:.2f}" in again._repr_html_()
    assert again.table.setting[0] == "above 0.5"
    assert len(again.chart.marks[0].x) == 2 * len(LEVELS)


def test_one_volume_is_split_by_its_slices_and_says_so():
    result = ss.check_validity([phantom((24, 40, 40), 10)], splits=1, draws=1, segmenters=LEVELS)
    assert (result.cases, result.independent) == (8, False)
    assert "one scan" in result.summary


def test_drawn_time_points_are_volumes_of_their_own():
    image, mask = (each.expand_dims(t=np.arange(5.0)) for each in phantom((20, 32, 32), 8))
    pair = image, ss.with_labelled(mask, t=[1, 3])
    assert ss.check_validity([pair], cases="volumes", draws=1, segmenters=LEVELS).cases == 2


def test_settings_that_all_score_alike_have_no_ranking():
    same = dict.fromkeys("abc", lambda _, markers: markers > 9)
    assert "no ranking" in ss.check_validity(scans(2), draws=1, segmenters=same).summary


def test_it_stops_when_told_and_refuses_what_it_cannot_test(monkeypatch):
    def cancel(done, total):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        ss.check_validity(scans(), progress=cancel)
    with pytest.raises(ss.InputError, match="at least 2 labelled slices"):
        ss.check_validity(scans(1))
    with pytest.raises(ss.InputError, match="or test on slices"):
        ss.check_validity([phantom((20, 32, 32), 8)], cases="volumes")
    with pytest.raises(ss.InputError, match="'bad' gave the shape"):
        ss.check_validity(scans(), segmenters=LEVELS | {"bad": lambda *_: np.ones(3)})
    with pytest.raises(ss.InputError, match="Give at least 3"):
        ss.check_validity(scans(), segmenters={})
    monkeypatch.setattr(scoring, "LARGEST_CASE", 100)
    with pytest.raises(ss.InputError, match="takes up to 100"):
        ss.check_validity(scans())


@pytest.mark.parametrize("kind", ["grey", "dark", "colour", "two channels", "volume"])
def test_the_segmenters_work_and_differ(kind):
    image, mask = phantom((20, 40, 40), 8.5) if kind == "volume" else phantom((64, 64), 14)
    tint = {"colour": [1, 0.5, 0.2], "two channels": [1, 2]}.get(kind)
    if tint:
        image = ss.as_image(image.values[..., None] * tint, "yxc")
    scores = scoring.dice_scores(-image if kind == "dark" else image, mask, SEGMENTERS)
    assert len(scores) >= 20
    assert np.median(scores) > 0.8
    assert scores.min() < 0.8


def test_markers_are_right_even_where_the_object_touches_the_border():
    image, mask = (each[20:, 30:] for each in phantom((64, 64), 20))
    seen = []
    scoring.dice_scores(mask, mask, {"spy": lambda *pair: seen.extend(pair) or pair[1]})
    inside, markers = seen[0].values > 0.5, seen[1].values
    assert set(markers[inside]) == {0, INSIDE}
    assert set(markers[~inside]) == {0, OUTSIDE}
    assert np.isfinite(scoring.dice_scores(image * 0, mask, SEGMENTERS)).all()


def test_real_tumour_slices_are_predicted_better_than_by_the_paper(shared):
    image = ss.read_image(shared / "images/brain_tumour/brain1_image.nrrd")
    pairs = [(image, ss.read_mask(shared / "images/brain_tumour/brain1_label.nrrd", image))]
    profile, paper = (
        ss.check_validity(pairs, options=ss.Options(model=model), splits=2).of_source
        for model in ("profile", "fourier")
    )
    assert profile.rho > paper.rho
    assert profile.gap < paper.gap
