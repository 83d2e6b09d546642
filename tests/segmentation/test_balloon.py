import numpy as np
import pytest
from scipy import ndimage

import silversmith as ss
from support.noisy_objects import centre, imaged, jaccard, lobed

THICK = {"z": 4, "y": 1, "x": 1}
Y, X = np.indices((100, 140))


def disc(y, x, radius):
    return np.hypot(Y - y, X - x) < radius


def picture_of(values, **options):
    return imaged(ss.as_mask(values, "yx"), **options)


@pytest.mark.parametrize("inflates", [True, False])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("dims", "shape", "spacing", "target"),
    [
        ("yx", (128, 128), None, 0.98),
        ("zyx", (40, 40, 40), None, 0.93),
        ("zyx", (16, 64, 64), THICK, 0.93),
        ("tzyx", (6, 32, 32, 32), None, 0.9),
        ("tzyx", (8, 10, 40, 40), THICK, 0.9),
    ],
)
def test_defaults_find_a_blurred_noisy_object(dims, shape, spacing, target, seed, inflates):
    truth = lobed(dims, shape, spacing=spacing)
    result = ss.balloon(imaged(truth, rng=seed), centre(truth) if inflates else None)
    assert result.converged
    assert jaccard(result.mask, truth) >= target


@pytest.mark.parametrize("start", [None, {"y": 200, "x": 310}])
@pytest.mark.parametrize("blur", [1, 2])
def test_noise_does_not_hold_it_on_a_long_way(start, blur):
    truth = ss.as_mask(np.hypot(*np.ogrid[-200:312, -310:202]) < 40, "yx")
    assert jaccard(ss.balloon(imaged(truth, blur=blur), start).mask, truth) > 0.97


def test_colours_of_equal_brightness_are_told_apart():
    truth = lobed("yx", (128, 128))
    assert jaccard(ss.balloon(imaged(truth, colour=(1, -1, 0))).mask, truth) > 0.98


def test_the_contour_lies_between_pixels():
    distance = np.hypot(Y - 50.3, X - 70.6)
    result = ss.balloon(ss.as_image(np.tanh((25.4 - distance) / 2), "yx", spacing={"y": 2, "x": 2}))
    radii = np.hypot(*(result.contour.vertices / 2 - (50.3, 70.6)).T)
    assert np.abs(radii - 25.4).max() < 0.15
    assert (result.contour.rasterize(ss.Grid.of(result.mask)) == result.mask).all()


def test_it_splits_round_objects_and_closes_round_a_hole():
    pair, ring = disc(50, 35, 22) | disc(50, 105, 22), disc(50, 70, 42) & ~disc(50, 70, 16)
    for truth, start in [(pair, None), (ring, {"y": 50, "x": 100})]:
        result = ss.balloon(picture_of(truth), start)
        assert len(result.contour.rings) == 2
        assert jaccard(result.mask, truth) > 0.96


def test_a_start_may_be_a_mask_and_picks_one_object():
    image = picture_of(disc(50, 35, 22) | disc(50, 105, 22))
    result = ss.balloon(image, ss.as_mask(disc(50, 100, 8), "yx"))
    assert jaccard(result.mask, disc(50, 105, 22)) > 0.96


def test_an_object_may_run_through_all_slices():
    truth = ss.as_mask(np.array([disc(50, 70, 30)] * 3), "zyx", spacing=THICK)
    assert jaccard(ss.balloon(imaged(truth)).mask, truth) > 0.97


def test_neighbours_in_time_close_a_gap_in_one_phase():
    wall = disc(50, 70, 33) & ~disc(50, 70, 27)
    series = np.array([wall] * 5)
    series[2, 43:58, 90:] = False
    image = ss.as_image(ndimage.gaussian_filter(series * 1.0, (0, 1, 1)), "tyx")
    assert ss.balloon(image[2], {"y": 50, "x": 70}).mask.mean() > 0.5
    result = ss.balloon(image, {"t": 0, "y": 50, "x": 70})
    assert jaccard(result.mask[2], disc(50, 70, 27)) > 0.9
    assert len(result.contour) == 5


@pytest.mark.parametrize("start", [None, {"y": 50, "x": 70}])
def test_it_reports_when_no_edge_held_it_or_it_still_moved(start):
    assert not ss.balloon(ss.as_image(0 * X, "yx"), start).converged
    assert not ss.balloon(picture_of(disc(50, 70, 40)), start, most_steps=3).converged


@pytest.mark.parametrize("smoothness", [0.1, 5])
@pytest.mark.parametrize(("pressure", "attraction"), [(0.01, 10), (2, 0), (2, 10)])
def test_extreme_settings_give_a_finite_contour(pressure, attraction, smoothness):
    settings = {"pressure": pressure, "attraction": attraction, "smoothness": smoothness}
    result = ss.balloon(picture_of(disc(50, 70, 40)), {"y": 50, "x": 70}, **settings)
    assert np.isfinite(result.contour.vertices).all()
