import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

import silversmith as ss


def masks_of(arrays):
    return [ss.as_mask(array, "tzyx"[-np.ndim(array) :]) for array in arrays]


def square(side, size):
    return np.pad(np.ones((side, side), bool), (size - side) // 2)


def simulate(seed, count, shape=(12, 13), p=0.9, q=0.9):
    rng = np.random.default_rng(seed)
    truth = np.indices(shape)[-1] < shape[-1] // 2
    return truth, [rng.random(shape) < np.where(truth, p, 1 - q) for _ in range(count)]


def plain_staple(votes, prior=None):
    """Equations 1 to 3 of Cates et al., voxel by voxel."""
    votes = np.array(votes).reshape(len(votes), -1)
    weights = votes.mean(axis=0)
    prior = weights.mean() if prior is None else prior
    for _ in range(300):
        p = (votes @ weights / weights.sum())[:, None]
        q = (~votes @ (1 - weights) / (1 - weights).sum())[:, None]
        alpha = prior * np.where(votes, p, 1 - p).prod(axis=0)
        weights = alpha / (alpha + (1 - prior) * np.where(votes, 1 - q, q).prod(axis=0))
    return weights


@given(
    seed=st.integers(0, 10**6),
    count=st.sampled_from([4, 8, 9, 16, 19, 33, 64, 70, 130]),
    prior=st.sampled_from([None, 0.2]),
)
def test_any_number_of_raters_gives_the_voxelwise_result(seed, count, prior):
    arrays = [np.pad(array, 1) for array in simulate(seed, count)[1]]
    result = ss.staple(masks_of(arrays), prior=prior)
    expected = plain_staple(arrays, prior).reshape(arrays[0].shape)
    np.testing.assert_allclose(result.probability, expected, atol=1e-4)
    np.testing.assert_array_equal(result.mask, expected > 0.5)
    right = [(expected * a + (1 - expected) * ~a).mean() for a in arrays]
    np.testing.assert_allclose(result.correct_fraction, right, atol=1e-5)


def test_a_volume_split_over_threads_gives_simpleitks_result():
    arrays = [np.pad(a, 2) for a in simulate(0, 3, (36, 250, 250), p=0.99, q=0.99)[1]]
    peer = sitk.STAPLEImageFilter()
    expected = peer.Execute([sitk.GetImageFromArray(a.astype(np.uint8)) for a in arrays])
    result = ss.staple(masks_of(arrays))
    assert abs(result.probability.values - sitk.GetArrayViewFromImage(expected)).max() < 1e-5
    np.testing.assert_allclose(result.specificity, peer.GetSpecificity(), atol=1e-6)


@pytest.mark.parametrize("region", ["image", "box", "disputed"])
@pytest.mark.parametrize(("value", "rate"), [(0, "sensitivity"), (1, "specificity")])
def test_uniform_masks_give_themselves_and_flag_the_undefined_rate(value, rate, region):
    result = ss.staple(masks_of([np.full((4, 4), value)] * 3), region=region)
    assert (result.probability == value).all()
    assert (result.mask == value).all()
    assert np.isnan(getattr(result, rate)).all()
    assert f"{rate.capitalize()} is undefined" in " ".join(result.notes)


def test_an_empty_rater_is_outvoted():
    result = ss.staple(masks_of([square(4, 10), square(4, 10), np.zeros((10, 10))]))
    np.testing.assert_array_equal(result.mask, square(4, 10))
    np.testing.assert_allclose(result.sensitivity, [1, 1, 0], atol=1e-6)


def test_the_stored_value_of_the_object_does_not_matter():
    result = ss.staple([ss.as_image(square(4, 10) * value, "yx") for value in (1, 1, 255)])
    assert [*result.sensitivity, *result.specificity, *result.correct_fraction] == [1] * 9


def test_six_raters_of_eight_pixels_give_the_published_result():
    rows = "00000110", "00001111", "11101111", "00001110", "01000111", "00110011"
    result = ss.staple(masks_of([[[int(digit) for digit in row]] for row in rows]))
    np.testing.assert_allclose(result.probability[0], [0, 0, 0, 0, 1, 1, 1, 1], atol=1e-6)


def test_simulated_raters_rates_are_recovered():
    truth, arrays = simulate(0, 10, (256, 256), p=0.95, q=0.9)
    result = ss.staple(masks_of(arrays))
    np.testing.assert_allclose(result.sensitivity, 0.95, atol=0.006)
    np.testing.assert_allclose(result.specificity, 0.9, atol=0.006)
    assert (result.mask != truth).sum() <= 25
    assert result.converged


@pytest.mark.parametrize(("size", "in_image"), [(12, 64), (16, 100)])
def test_only_the_image_region_depends_on_the_background(size, in_image):
    masks = masks_of([square(side, size) for side in (4, 6, 8, 10, 12)])
    assert ss.staple(masks).mask.sum() == in_image
    assert ss.staple(masks, region="box").mask.sum() == 64
    assert ss.staple(masks, region="disputed").mask.sum() == 64
    assert ss.vote(masks).mask.sum() == 64


def test_the_box_and_disputed_regions_are_staple_of_those_voxels_alone():
    arrays = simulate(1, 5)[1]
    padded = masks_of([np.pad(array, 9) for array in arrays])
    boxed = ss.staple(padded, region="box").probability.values
    np.testing.assert_allclose(boxed, np.pad(plain_staple(arrays).reshape(12, 13), 9), atol=1e-5)
    disputed = np.ptp(np.array(arrays, int), axis=0) > 0
    expected = arrays[0].astype(float)
    expected[disputed] = plain_staple([array[disputed] for array in arrays])
    found = ss.staple(padded, region="disputed").probability.values
    np.testing.assert_allclose(found, np.pad(expected, 9), atol=1e-4)


def test_leave_one_out_equals_a_loop_that_keeps_the_region():
    arrays = [np.pad(array, 3) for array in simulate(2, 5)[1]]
    arrays[0][0, 0] = True  # the box must not shrink when this rater is left out
    found = ss.staple(masks_of(arrays), region="box").leave_one_out()
    boxed = masks_of([array[:-3, :-3] for array in arrays])
    for at, mask in enumerate(boxed):
        others = ss.staple(boxed[:at] + boxed[at + 1 :])
        for name, expected in vars(ss.rate([mask], others.probability)).items():
            assert getattr(found, name)[at] == pytest.approx(expected[0], abs=1e-6)


def test_masks_without_a_say_are_rated_against_the_voters():
    masks = dict(zip("abcde", masks_of(simulate(3, 5)[1]), strict=True))
    result = ss.staple(masks, voters=["a", "b", "c", "d"]).without("b")
    expected = ss.staple([masks[name] for name in "acd"]).probability
    np.testing.assert_allclose(result.probability, expected, atol=1e-6)
    rated = ss.rate(list(masks.values()), expected)
    np.testing.assert_allclose(result.specificity, rated.specificity, atol=1e-6)
    with pytest.raises(ss.InputError, match="no rater 'f'"):
        result.without("f")


def test_rating_counts_only_the_given_region_and_needs_probabilities():
    mask, within = masks_of([[[1, 1, 0, 0]], [[1, 1, 1, 0]]])
    rates = ss.rate([mask], ss.as_image([[1, 0.25, 0.25, 1]], "yx"), within=within)
    assert (rates.sensitivity[0], rates.specificity[0]) == pytest.approx((1.25 / 1.5, 0.5))
    with pytest.raises(ss.InputError, match="from 0 to 255"):
        ss.rate([mask], ss.as_image([[255, 0, 0, 0]], "yx"))


@pytest.mark.parametrize("region", ["image", "box"])
def test_undrawn_phases_take_no_part(region):
    arrays = np.array(simulate(4, 4, (4, 2, 6, 7))[1])
    arrays[0, [0, 2]] = False
    result = ss.staple(masks_of(arrays), region=region)
    expected = ss.staple(masks_of(arrays[:, [1, 3]]), region=region)
    np.testing.assert_allclose(result.specificity, expected.specificity)
    assert result.mask.labelled.values.tolist() == [False, True, False, True]
    assert not result.probability[[0, 2]].any()


def test_the_result_warns_of_copies_two_raters_and_no_convergence():
    a, b, c = masks_of(simulate(5, 3)[1])
    assert ss.staple([a, b, c]).notes == ()
    assert "gold and a are identical" in ss.staple({"gold": a, "a": a, "b": b}).notes[0]
    assert "Two raters cannot identify" in ss.staple([a, b]).notes[0]
    stopped = ss.staple([a, b, c], max_iterations=2)
    assert not stopped.converged
    assert "did not converge" in stopped.notes[0]


def test_one_mask_or_a_label_map_is_refused():
    with pytest.raises(ss.InputError, match="at least two"):
        ss.staple(masks_of([square(2, 4)]))
    with pytest.raises(ss.InputError, match="not a mask"):
        ss.staple([ss.as_labels([[0, 1, 2]], "yx")] * 3)


def test_simulated_raters_are_seeded_and_display_as_a_table():
    truth = ss.as_mask(np.pad(np.ones((40, 40)), 10), "yx")
    raters = ss.simulate_raters(truth, rng=3)
    assert raters["simulated 5"].equals(ss.simulate_raters(truth, rng=3)["simulated 5"])
    result = ss.staple(raters | {"<b>": truth})
    assert ss.compare(result.mask, truth).dice > 0.97
    assert result.table()["sensitivity"].tolist() == result.sensitivity.tolist()
    assert "<b>" not in result._repr_html_()
