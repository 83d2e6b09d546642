import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import silversmith as ss
from silversmith.synthesis import appearance, samples
from silversmith.synthesis.distance import extend_distance, planar_distance
from silversmith.synthesis.edges import edge_offset, mean_profile
from silversmith.synthesis.layout import Layout, View
from silversmith.synthesis.pose import Pose
from silversmith.synthesis.quilting import Swatches
from support import plain_synthesis as plain
from support.phantoms import ball_distance, correlation, library_of, phantom, shape_of


def profile_of(image, distance, at):
    return mean_profile(np.asarray(image, float)[..., None], distance, np.array(at, float))[:, 0]


def fine(image):
    values = np.asarray(image, float)
    return values - ndimage.gaussian_filter(values, 1.5, axes=(-2, -1))


@given(st.integers(0, 999), st.sampled_from([1, 3]), st.floats(0.25, 16))
def test_the_kernel_matches_the_plain_version(seed, channels, w):
    rng = np.random.default_rng(seed)
    table = rng.random((1, 8, 9, 29, 2 * channels), np.float32)
    level = ball_distance((28, 31), 8).astype(np.float32)
    structures = rng.random((28, 31, channels), np.float32)
    scene = np.dstack([level, *np.gradient(level), structures])
    rows, columns = (rng.uniform(-40, 40, (n, 2)).astype(np.float32) for n in (12, 15))
    distance = rng.uniform(-30, 30, (12, 15)).clip(-24, 24).astype(np.float32)
    distant = rng.random(2 * channels, np.float32)
    layout, whole = Layout(table, np.array([1.0, 4, 4]), distant), (slice(0, None),) * 2
    found = layout.read(View(0, rows, columns), scene, whole, distance, w)
    places = np.moveaxis(rows[:, None] + columns, -1, 0)
    expected = plain.look_up(table[0], 4, distant, scene, places, distance, w)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=5e-3)


def test_distances_are_those_of_the_smooth_surface():
    exact = ball_distance((41, 41, 41), 14.3)
    level = extend_distance(planar_distance(exact < 0, 24), 24, axis=0)
    error = (level - exact)[np.abs(exact) < 6]
    assert np.abs(error).mean() < 0.25
    np.testing.assert_array_equal(level < 0, exact < 0)


def test_it_is_the_default_where_the_library_has_outlines():
    library, shape = library_of(), shape_of((48, 48))
    assert ss.synthesize(library, shape).options.model == "profile"
    assert ss.synthesize(library.remove(*library.samples), shape).options.model == "fourier"


@pytest.mark.parametrize("name", ["blob", "star", "ring", "pair"])
def test_any_shape_gets_the_halo(name):
    shape = shape_of((192, 192), name)
    image = ss.synthesize(library_of(phantom(halo=-60)), shape, rng=0).image
    found = profile_of(image, planar_distance(shape.values, 24), np.arange(-6, 13))
    np.testing.assert_allclose(found[[0, 12, 18]], [200, 43, 100], atol=8)


def test_the_far_background_holds_no_ghosts_of_the_object():
    distance = ball_distance((240, 240), 24)
    dark_halo = np.where(distance < 0, 200, 100 - 60 * np.exp(-distance.clip(0) / 15))
    library = library_of((ss.as_image(dark_halo, "yx"), ss.as_mask(distance < 0, "yx")))
    distance = ball_distance((500, 500), 24, (100, 100))
    image = ss.synthesize(library, ss.as_mask(distance < 0, "yx"), rng=0).image.values
    np.testing.assert_allclose(image[distance > 60], 100, atol=4)


def test_a_volume_gets_the_halo_above_and_below_too():
    library = library_of(phantom((44, 44, 44), 11, halo=-60))
    distance = ball_distance((56, 48, 48), 14)
    image = ss.synthesize(library, ss.as_mask(distance < 0, "zyx"), rng=0).image.values
    for cap in (image[7:9], image[47:49]):
        assert cap[:, 21:27, 21:27].mean() < 65


@pytest.mark.parametrize(
    ("radius", "shift"), [(24, 0), (22, 0), (26, 0), (24, 2), (25, -1)], ids=str
)
def test_a_rough_outline_does_not_move_the_edge_off_the_truth(radius, shift):
    image, _ = phantom(noise=4)
    rough = ss.as_mask(ball_distance((96, 96), radius, (47.5 + shift, 47.5)) < 0, "yx")
    library, distance = library_of((image, rough)), ball_distance((96, 96), 27)
    y, x = np.indices((96, 96)) - 47.5
    for seed in range(3):
        silver = ss.synthesize(library, ss.as_mask(distance < 0, "yx"), rng=seed)
        pixels = silver.image.values[..., None]
        assert abs(edge_offset(pixels, distance)) < 0.15
        for quarter in (y > abs(x), -y > abs(x), x > abs(y), -x > abs(y)):
            assert abs(edge_offset(pixels[quarter], distance[quarter])) < 0.5


def test_an_outline_at_the_foot_of_a_long_slope_stays_as_drawn():
    distance = ball_distance((96, 96), 24)
    glow, mask = ss.as_image(-distance.clip(max=0), "yx"), ss.as_mask(distance < 0, "yx")
    image = ss.synthesize(library_of((glow, mask)), mask, rng=0).image
    np.testing.assert_allclose(profile_of(image, distance, [-6, -2, 2]), [6, 2, 0], atol=0.6)
    assert np.isnan(edge_offset(glow.values[..., None], distance))


def test_w_scales_the_measured_edge():
    library, distance = library_of(phantom(noise=0)), ball_distance((96, 96), 24)
    shape = ss.as_mask(distance < 0, "yx")
    step, measured, wide = (
        profile_of(ss.synthesize(library, shape, w=w, rng=0).image, distance, [-1, 0, 1])
        for w in (0, 2, 6)
    )
    np.testing.assert_allclose(measured, [183, 150, 117], atol=4)
    assert step[0] > 195
    assert 157 < wide[0] < 168


@pytest.mark.parametrize("texture", ["fourier", "quilt"])
@pytest.mark.parametrize("size", [96, 320])
def test_noise_keeps_its_strength_and_grain(texture, size):
    real, mask = phantom()
    shape = shape_of((size, size))
    image = ss.synthesize(library_of(), shape, texture=texture, rng=0).image
    for sign in (1, -1):
        ours, theirs = (
            fine(each)[sign * planar_distance(inside.values, 8) > 5].std()
            for each, inside in ((image, shape), (real, mask))
        )
        assert ours == pytest.approx(theirs, rel=0.25)


def test_no_draw_is_the_source_or_another_draw():
    grain = np.random.default_rng(0).normal(size=(96, 96))
    mask = shape_of((96, 96), "pair")
    source = ss.as_image(20 * ndimage.gaussian_filter(grain, 1) + mask.values, "yx")
    synthesizer = ss.Synthesizer(library_of((source, mask)), mask)
    images = [fine(source)] + [fine(synthesizer.draw(rng=seed).image) for seed in range(12)]
    likeness = np.corrcoef(np.reshape(images, (13, -1))) - np.eye(13)
    assert likeness[0].max() < 0.2
    assert likeness.max() < 0.4


@pytest.mark.parametrize("source", [(96, 96), (24, 64, 64)])
def test_texture_is_coherent_across_slices_without_columns(source):
    library = library_of(phantom(source, 10))
    shape = ss.as_mask(ball_distance((24, 96, 96), 9) < 0, "zyx")
    corner = fine(ss.synthesize(library, shape, rng=0).image)[:, :28]
    assert 0.2 < correlation(corner[1:], corner[:-1]) < 0.9
    assert abs(correlation(corner[8:], corner[:-8])) < 0.15


def test_texture_is_coherent_in_time_but_not_frozen():
    silver = ss.synthesize(library_of(), shape_of((10, 3, 64, 64)), rng=0)
    grain = silver.texture_map.values[..., :8, :]
    assert 0.5 < correlation(grain[1:], grain[:-1]) < 0.9
    assert abs(correlation(grain[7:], grain[:-7])) < 0.15


def test_every_setting_that_applies_changes_the_image():
    synthesizer = ss.Synthesizer(library_of(), shape_of((4, 8, 48, 48)))
    changes = {"w": 4, "sigma": 2, "neighborhood": 80, "modality": "mri", "texture": "quilt"}
    for model in ("profile", "fourier"):
        base = synthesizer.draw(model=model, rng=0)
        for name, value in changes.items():
            other = synthesizer.draw(model=model, rng=0, **{name: value})
            assert other.image.equals(base.image) != base.options.applies(name), (model, name)


@pytest.mark.parametrize("inside", [5, 9])
def test_constant_tissues_stay_within_their_values(inside):
    mask = shape_of((48, 48))
    library = library_of((mask.copy(data=np.where(mask, inside, 5).astype(np.uint8)), mask))
    shape = shape_of((64, 64), "star")
    image, distance = (
        ss.synthesize(library, shape, rng=0).image.values,
        planar_distance(shape.values, 8),
    )
    assert (image[distance > 2] == 5).all()
    assert (image[distance < -2] == inside).all()


def test_a_quilt_holds_only_real_pixels_from_its_region_and_has_no_seams():
    smooth = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(1, 96, 96, 1)), 2)
    planes, region = smooth.astype(np.float32), (ball_distance((96, 96), 40) < 0)[None]
    tile = Swatches.within(planes, region).quilt(128, np.random.default_rng(0))[..., 0]
    assert np.isin(tile, planes[region]).all()
    assert tile.std() == pytest.approx(planes[region].std(), rel=0.15)
    for axis in (0, 1):
        roughness = np.square(tile - np.roll(tile, 1, axis)).mean(axis=1 - axis)
        assert roughness.max() < 0.6 * 2 * tile.var()


def test_a_large_sample_is_thinned_and_fits_are_kept_within_their_room(monkeypatch):
    monkeypatch.setattr(samples, "_MOST_VOXELS", 2**14)
    monkeypatch.setattr(appearance, "_ROOM", 1)
    library = library_of(*(phantom((48, 40, 40), 14, seed=seed) for seed in range(3)))
    assert {(len(each.mask), each.slice_step) for each in library.samples} == {(12, 4)}
    for seed in range(3):
        silver = ss.synthesize(library, shape_of((24, 40, 40)), rng=seed)
        assert silver.image.values[silver.truth].mean() > 180
    assert len(appearance._fitted) == 1


def test_a_pose_holds_the_moments_of_its_voxels():
    tube = np.stack([ball_distance((40, 80), 8, (20, 15 + 2 * z)) < 0 for z in range(25)])
    pose, voxels = Pose.of(tube, (1, 0, 100)), np.argwhere(tube) + np.array([1, 0, 100])
    np.testing.assert_allclose([pose.middle, *pose.centre], voxels.mean(axis=0))
    spread = np.cov(voxels.T, bias=True) + np.eye(3) / 12
    np.testing.assert_allclose(pose.spread, spread[1:, 1:], atol=1e-9)
    assert pose.depth**2 == pytest.approx(spread[0, 0])


def test_surroundings_stay_still_while_the_object_slants_through_them():
    tube = np.stack([ball_distance((160, 160), 6, (80, 56 + 2 * z)) < 0 for z in range(25)])
    wall = np.abs(np.indices(tube.shape)[2] - 150) < 6
    mask = ss.as_mask(tube, "zyx", spacing={"z": 0.2, "y": 1, "x": 1})
    library = library_of((mask.copy(data=100.0 * tube - 100.0 * wall), mask))
    for seed in range(4):
        walls = ss.synthesize(library, mask, rng=seed).image.values < -50
        assert (walls[0] & walls[-1]).sum() > 0.5 * walls[0].sum() > 0
