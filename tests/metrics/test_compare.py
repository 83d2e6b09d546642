import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import cdist

import silversmith as ss
from silversmith.metrics.lesions import Lesions, count_lesions
from silversmith.metrics.surface import nearest_distances

MM = {"z": 5.0, "y": 0.5, "x": 0.5}


def boxes(shape, *regions, **geometry):
    values = np.zeros(shape, bool)
    for region in regions:
        values[region] = True
    return ss.as_mask(values, "tzyx"[-len(shape) :], **geometry)


def ball(radius, centre):
    squares = sum(
        (axis - at) ** 2 for axis, at in zip(np.ogrid[:99, :99, :99], centre, strict=True)
    )
    return ss.as_mask(squares <= radius**2, "zyx")


def assert_measures(result, expected, tolerance):
    found = {name: getattr(result, name) for name in expected}
    assert found == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    ("prediction", "reference", "expected"),
    [
        ((20, (20, 20, 20)), (20, (19, 19, 19)), {"hausdorff": 1.7320508}),
        ((33, (19, 33, 22)), (33, (20, 33, 22)), {"hausdorff": 1, "assd": 0.350217}),
        (
            (20, (20, 33, 22)),
            (40, (20, 33, 22)),
            {"hausdorff": 20.2237484, "hd95": 20.0997512, "assd": 15.117741},
        ),
    ],
)
def test_balls_give_monais_values(prediction, reference, expected):
    assert_measures(ss.compare(ball(*prediction), ball(*reference)), expected, 2e-6)


@pytest.mark.parametrize(
    ("size", "prediction", "reference", "expected"),
    [
        (
            11,
            [np.s_[3:8, 3:8], np.s_[5, 1:10], np.s_[1:10, 5]],
            np.s_[3:8, 3:8],
            {"dice": 0.862, "jaccard": 0.76, "assd": 0.444, "surface_dice": 0.889},
        ),
        (
            14,
            [np.s_[6:8, 6:8]],
            np.s_[5:9, 5:9],
            {"hausdorff": 1.414, "assd": 1.104, "surface_dice": 0.75},
        ),
    ],
)
def test_squares_give_metrics_reloadeds_values(size, prediction, reference, expected):
    result = ss.compare(boxes((size, size), *prediction), boxes((size, size), reference))
    assert_measures(result, expected, 3e-3)


def test_a_stray_pixel_in_the_reference_is_interpolated_into_hd95():
    square = np.s_[9:12, 9:12]
    result = ss.compare(boxes((14, 14), square), boxes((14, 14), square, np.s_[1, 1]))
    assert_measures(result, {"hausdorff": 11.314, "hd95": 6.788}, 1e-3)


def test_hd95_sees_an_island_that_pooling_hides():
    square = np.s_[5:25, 5:25]
    result = ss.compare(boxes((30, 60), square, np.s_[14:16, 44:47]), boxes((30, 60), square))
    assert (result.hausdorff, result.hd95, result.hd95_pooled) == (22, 20, 0)


def test_a_hole_has_a_surface():
    square = boxes((21, 21), np.s_[:])
    holed = square.copy()
    holed[9:12, 9:12] = False
    assert ss.compare(holed, square).hausdorff == 8


@given(
    seed=st.integers(0, 10**6),
    shape=st.lists(st.integers(2, 11), min_size=2, max_size=3),
    densities=st.tuples(*[st.sampled_from([0.01, 0.2, 0.9])] * 2),
    shear=st.sampled_from([0, 0, 0.3]),
)
def test_all_distances_equal_brute_force(seed, shape, densities, shear):
    rng = np.random.default_rng(seed)
    dims = "zyx"[-len(shape) :]
    turned = np.linalg.qr(rng.normal(size=(3, 3)))[0] @ (np.eye(3) + np.eye(3, k=1) * shear)
    geometry = {"spacing": {dim: rng.uniform(0.3, 4) for dim in dims}, "direction": turned}
    arrays = [rng.random(shape) < density for density in densities]
    for array in arrays:
        array.flat[rng.integers(array.size)] = True
    masks = [ss.as_mask(array, dims, **geometry) for array in arrays]
    basis = ss.Grid.of(masks[0]).basis
    between = cdist(*(np.argwhere(a & ~ndimage.binary_erosion(a)) @ basis for a in arrays))
    directed = between.min(axis=1), between.min(axis=0)
    pooled = np.concatenate(directed)
    expected = {
        "dice": 2 * (arrays[0] & arrays[1]).sum() / (arrays[0].sum() + arrays[1].sum()),
        "recall": arrays[0][arrays[1]].mean(),
        "positive_predictive_value": arrays[1][arrays[0]].mean(),
        "hausdorff": pooled.max(),
        "hd95": max(np.percentile(each, 95) for each in directed),
        "hd95_pooled": np.percentile(pooled, 95),
        "assd": pooled.mean(),
        "masd": np.mean([each.mean() for each in directed]),
        "surface_dice": (pooled <= 2).mean(),
    }
    assert_measures(ss.compare(*masks, tolerance=2), expected, 1e-9)


def test_distances_are_in_mm_after_any_transpose():
    near, far = (boxes((4, 3, 3), np.s_[z, 1, 1], spacing=MM) for z in (0, 2))
    result = ss.compare(near.transpose("x", "z", "y"), far)
    assert (result.hausdorff, result.unit) == (10, "mm")
    assert (result.volume, result.volume_unit) == (pytest.approx(1.25), "mm^3")


def test_a_single_slice_scores_like_a_picture():
    regions = np.s_[..., 2:9, 2:9], np.s_[..., 3:8, 3:12]
    flat = ss.compare(*(boxes((14, 14), region) for region in regions))
    thin = ss.compare(*(boxes((1, 14, 14), region) for region in regions))
    assert (thin.assd, thin.surface_dice) == (flat.assd, flat.surface_dice)


def test_a_spacing_rounded_by_its_header_stays_within_the_tolerance():
    spacing = {"y": float(np.float32(0.8)), "x": float(np.float32(0.8))}
    masks = [boxes((9, 9), np.s_[2:6, x : x + 4], spacing=spacing) for x in (2, 3)]
    assert ss.compare(*masks, tolerance=0.8).surface_dice == 1


def test_rounded_origins_and_flips_change_nothing():
    shape = np.s_[1:3, 1:6, 1], np.s_[1:3, 5, 1:4]
    mask = boxes((4, 8, 8), *shape, spacing=MM)
    nudged = boxes((4, 8, 8), *shape, spacing=MM, origin=(1e-5, 0, 0))
    assert ss.compare(nudged, mask).dice == 1
    assert ss.compare(mask.isel(y=slice(None, None, -1)), mask).dice == 1


def test_a_shifted_mask_is_refused_or_on_request_resampled():
    reference = boxes((6, 8, 8), np.s_[2:4, 2:6, 2:6], spacing=MM)
    shifted = boxes((6, 8, 8), np.s_[1:3, 2:6, 2:6], spacing=MM, origin=(0, 0, 4.2))
    with pytest.raises(ss.InputError, match=r"4\.2 mm .* along z"):
        ss.compare(shifted, reference)
    result = ss.compare(shifted, reference, resample=True)
    assert result.dice == 1
    assert "resampled" in result.notes[0]


def test_empty_masks_get_a_status_and_strict_json():
    empty, square = boxes((8, 8)), boxes((8, 8), np.s_[2:5, 2:5])
    for pair, status in ((empty, square), "missed"), ((square, empty), "spurious"):
        result = ss.compare(*pair)
        assert (result.status, result.dice, result.surface_dice) == (status, 0, 0)
        assert result.hausdorff == result.hd95 == result.assd == result.masd == math.inf
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["hd95"] is None
    nothing = ss.compare(empty, empty)
    assert nothing.status == "both empty"
    assert math.isnan(nothing.dice)


def test_time_is_never_a_distance():
    prediction = boxes((2, 2, 4, 9), np.s_[0, 0, 0, 0], np.s_[1, 0, 0, 8])
    reference = boxes((2, 2, 4, 9), np.s_[0, 0, 0, 8], np.s_[1, 0, 0, 2])
    result = ss.compare(prediction, reference)
    assert [each.hausdorff for each in result.time_points.values()] == [8, 6]
    assert (result.hausdorff, result.assd, result.volume) == (8, 7, 1)


def test_empty_phases_of_a_reference_are_undrawn_unless_told_otherwise():
    prediction = boxes((5, 3, 8, 8), np.s_[:, 1, 2:5, 2:5])
    reference = boxes((5, 3, 8, 8), np.s_[[1, 4], 1, 2:5, 2:5])
    result = ss.compare(prediction, reference)
    assert (result.dice, list(result.time_points)) == (1, [1, 4])
    assert "2 of 5 time points (t = 1, 4)" in result.notes[0]
    strict = ss.compare(prediction, reference, drawn="all")
    assert (strict.status, strict.hausdorff) == ("spurious", math.inf)


@pytest.mark.parametrize("z", [0, 2])
def test_one_drawn_slice_scores_as_that_slice_alone(z):
    prediction = boxes((5, 12, 12), np.s_[:, 2:9, 2:9], spacing=MM)
    reference = boxes((5, 12, 12), np.s_[z, 3:9, 1:11], spacing=MM)
    alone = ss.compare(prediction.isel(z=z), reference.isel(z=z))
    for result in (
        ss.compare(prediction, ss.with_labelled(reference, z=[z])),
        ss.compare(prediction, reference, drawn="slices"),
    ):
        assert_measures(result, {"dice": alone.dice, "assd": alone.assd}, 1e-12)


def test_masks_drawn_on_different_slices_are_refused():
    mask = boxes((3, 4, 4), np.s_[:, 1, 1])
    with pytest.raises(ss.InputError, match="no drawn part in common"):
        ss.compare(ss.with_labelled(mask, z=[0]), ss.with_labelled(mask, z=[2]))


def test_lesions_join_at_corners_but_not_over_time():
    reference = boxes((2, 2, 9, 9), np.s_[:, 0, 1, 1], np.s_[:, 1, 2, 2], np.s_[0, 0, 7, 7])
    prediction = boxes((2, 2, 9, 9), np.s_[:, 0, 1, 1], np.s_[1, 0, 7, 7], np.s_[1, 0, 7, 1])
    assert count_lesions(prediction, reference) == Lesions(found=2, missed=1, spurious=2)


@given(seed=st.integers(0, 10**6), flat=st.booleans())
def test_distances_that_jump_between_planes_equal_the_distance_transform(seed, flat):
    rng = np.random.default_rng(seed)
    shape, steps = (1 if flat else 14, 40, 40), rng.uniform(0.3, 3, 3)
    # Mostly near, so that the guessed reach shrinks, with specks that lie beyond it.
    reference = np.zeros(shape, bool)
    reference[:, 3:9, 3:9] = True
    prediction = np.roll(reference, 1, axis=2) | (rng.random(shape) < 0.0005)
    sources, targets = (np.argwhere(mask).astype(np.int32) for mask in (prediction, reference))
    expected = ndimage.distance_transform_edt(~reference, steps)[prediction]
    np.testing.assert_allclose(
        nearest_distances(sources, targets, np.diag(steps)), expected, atol=1e-9
    )


@given(seed=st.integers(0, 10**6), density=st.floats(0, 0.3))
def test_lesion_counts_equal_scipys(seed, density):
    rng = np.random.default_rng(seed)
    ours, theirs = rng.random((2, *rng.integers(1, 9, 3))) < density
    (predicted, total), (referenced, wanted) = (
        ndimage.label(m, np.ones((3, 3, 3))) for m in (ours, theirs)
    )
    found, right = len(set(referenced[ours]) - {0}), len(set(predicted[theirs]) - {0})
    counted = count_lesions(ss.as_mask(ours, "zyx"), ss.as_mask(theirs, "zyx"))
    assert counted == Lesions(found, wanted - found, total - right)
