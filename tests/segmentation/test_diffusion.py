import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

import silversmith as ss
from silversmith import threads
from silversmith.errors import CancelledError


def noise(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


def plain_step(values, weights, conductance, time_step):
    """One step on an array with channels last, straight from the definition."""
    axes = range(values.ndim - 1)

    def shifted(array, axis, by):
        return array.take(np.arange(array.shape[axis]) + by, axis, mode="clip")

    central = [weights[a] * (shifted(values, a, 1) - shifted(values, a, -1)) / 2 for a in axes]
    mean = sum(slope**2 for slope in central).sum(axis=-1).mean()
    result = values.copy()
    for axis in axes:
        for by in (1, -1):
            across = weights[axis] * (shifted(values, axis, by) - values)
            along = [(central[a] + shifted(central[a], axis, by)) / 2 for a in axes if a != axis]
            squared = sum(slope**2 for slope in [across, *along]).sum(axis=-1, keepdims=True)
            flux = across * np.exp(-squared / (2 * conductance**2 * mean))
            result += time_step * weights[axis] * flux
    return result


@pytest.mark.parametrize("shape", [(40, 50), (12, 20, 30)])
def test_diffusion_equals_simpleitk(shape):
    values = noise(*shape)
    values[5:9] += 2
    peer = sitk.GradientAnisotropicDiffusion(sitk.GetImageFromArray(values), 0.06, 0.6, 1, 8)
    ours = ss.diffuse(ss.as_image(values, "zyx"[-len(shape) :]), time_step=0.06)
    assert ours.values == pytest.approx(sitk.GetArrayFromImage(peer), abs=2e-5)


@pytest.mark.parametrize("shape", [(3, 5, 9, 11, 3), (2, 1, 40, 50, 1), (1, 7, 1, 5, 2)])
def test_colour_time_and_spacing_follow_the_definition(shape):
    values = noise(*shape)
    image = ss.as_image(values, "tzyxc", spacing={"t": 0.03, "z": 2, "y": 0.5, "x": 0.5})
    expected = values.astype(float)
    for _ in range(3):
        expected = plain_step(expected, [1, 0.25, 1, 1], 1.0, 0.12)
    smooth = ss.diffuse(image, iterations=3, conductance=1.0)
    assert smooth.values == pytest.approx(expected, abs=1e-5)
    assert smooth.coords.identical(image.coords)


@given(st.sampled_from(["yx", "zyx", "tzyx"]), st.floats(0.05, 20), st.floats(0.001, 1))
def test_every_allowed_setting_is_stable(dims, conductance, time_step):
    values = noise(*(6,) * len(dims))
    image = ss.as_image(values, dims, spacing=dict.fromkeys("zyx", 0.25))
    smooth = ss.diffuse(image, conductance=conductance, time_step=time_step).values
    assert 0 <= smooth.min() <= smooth.max() <= 1
    assert smooth.std() <= values.std() + 1e-6
    assert smooth.mean() == pytest.approx(values.mean(), abs=1e-5)


def test_fine_spacing_with_high_conductance_smooths_noise():
    image = ss.as_image(noise(16, 16, 16), "zyx", spacing=dict.fromkeys("zyx", 0.25))
    smooth = ss.diffuse(image, conductance=10, time_step=0.12).values
    assert 0.3 < smooth.min() < smooth.max() < 0.7


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_the_unit_of_intensity_does_not_matter(scale):
    image = ss.as_image(noise(9, 9), "yx")
    edges = ss.edge_map(ss.diffuse(image * scale)).values / scale
    assert edges == pytest.approx(ss.edge_map(ss.diffuse(image)).values, abs=1e-4)


@pytest.mark.parametrize("shape", [(1, 1), (5, 5)])
def test_a_constant_image_stays_constant(shape):
    smooth = ss.diffuse(ss.as_image(np.full(shape, 7, np.uint8), "yx"))
    assert (smooth == 7).all()
    assert not ss.edge_map(smooth).any()


def test_results_do_not_depend_on_the_number_of_threads(monkeypatch):
    image = ss.as_image(noise(20, 170, 171), "zyx")
    trees = []
    for count in (1, 5):
        monkeypatch.setattr(threads, "_count", count)
        trees.append(ss.build_tree(image, iterations=2).arrays())
    assert all(np.array_equal(trees[0][name], trees[1][name]) for name in trees[0])


def test_progress_can_cancel():
    def cancel(done, total):
        if done == 3:
            raise CancelledError

    with pytest.raises(CancelledError):
        ss.diffuse(ss.as_image(noise(9, 9), "yx"), progress=cancel)


def test_colour_edges_are_the_frobenius_norm_per_millimetre():
    values = noise(5, 6, 7, 3)
    image = ss.as_image(values, "zyxc", spacing={"z": 3, "y": 0.5, "x": 0.7})
    padded = np.pad(values, [(1, 1)] * 3 + [(0, 0)], mode="edge")
    jacobian = np.array(np.gradient(padded, 3, 0.5, 0.7, axis=(0, 1, 2)))[:, 1:-1, 1:-1, 1:-1]
    assert ss.edge_map(image).values == pytest.approx(np.sqrt((jacobian**2).sum((0, 4))), abs=1e-6)
