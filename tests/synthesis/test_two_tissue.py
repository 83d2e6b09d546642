import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import silversmith as ss
from silversmith.synthesis.fourier import odd_noise, recombine, texture_of
from silversmith.synthesis.patches import Patch
from support import plain_synthesis as plain
from support.phantoms import correlation, flat_library, library_of, phantom, shape_of

SEEDS = st.integers(0, 2**16)


def patch(seed, size=16, channels=1, tissue="interior", mean=50):
    return Patch(np.random.default_rng(seed).normal(mean, 9, (size, size, channels)), tissue)


def test_a_patch_is_given_back_by_its_amplitude_phase_and_mean():
    piece = patch(0)
    spectrum = np.fft.ifftshift(piece.amplitude * np.exp(1j * piece.phase), axes=(0, 1))
    mirrored = np.fft.ifft2(spectrum, axes=(0, 1)).real + piece.mean
    np.testing.assert_allclose(
        mirrored, np.pad(piece.pixels, [(0, 16)] * 2 + [(0, 0)], "symmetric")
    )


def test_one_amplitude_with_another_phase_matches_the_plain_version():
    first, second, rng = patch(0), patch(1), np.random.default_rng(0)
    tile = texture_of(recombine(first.spectrum, second.spectrum, rng), 0, rng)
    expected = plain.fourier_tile(first.pixels[..., 0], second.pixels[..., 0], 0, rng)
    np.testing.assert_allclose(tile[..., 0], expected, atol=1e-3)


@given(SEEDS, st.floats(0, math.pi))
def test_phase_noise_keeps_every_amplitude(seed, sigma):
    piece = patch(seed)
    tile = texture_of(piece.spectrum, sigma, np.random.default_rng(seed))
    found = np.abs(np.fft.rfft2(tile, axes=(0, 1)))
    np.testing.assert_allclose(found, np.abs(piece.spectrum), atol=0.01)


def test_phase_noise_has_the_stated_spread():
    assert odd_noise((256, 129), 0.3, np.random.default_rng(0)).std() == pytest.approx(0.3, 0.02)


def test_sigma_leads_from_the_patch_to_noise():
    piece, rng = patch(0, 64), np.random.default_rng(0)
    original = texture_of(piece.spectrum, 0, rng)
    for sigma in (math.pi / 10, 1, math.pi):
        likeness = correlation(texture_of(piece.spectrum, sigma, rng), original)
        assert likeness == pytest.approx(math.exp(-(sigma**2) / 2), abs=0.05)


@pytest.mark.parametrize("texture", ["fourier", "quilt"])
def test_colour_channels_stay_correlated(texture):
    items = [
        Patch(patch(n).pixels * [1, 0.8, -0.5] + 0.1 * patch(n + 9, channels=3).pixels, tissue)
        for n, tissue in enumerate(["interior", "exterior"] * 2)
    ]
    options = {"sigma": math.pi, "texture": texture, "rng": 0}
    silver = ss.synthesize(ss.TextureLibrary(items), shape_of((64, 64)), **options)
    red, green, blue = np.moveaxis(silver.texture_map.values, -1, 0)
    assert silver.image.dims == ("y", "x", "c")
    assert correlation(red, green) > 0.95
    assert correlation(red, blue) < -0.9


def test_the_phases_of_a_patch_of_other_colours_invent_no_colour():
    grey, colourful = Patch(patch(0).pixels * [1, 1, 1], "interior"), patch(1, channels=3)
    rng = np.random.default_rng(0)
    tile = texture_of(recombine(grey.spectrum, colourful.spectrum, rng), 1, rng)
    assert np.ptp(tile, axis=2).max() < 1e-3 < tile.std()


@given(SEEDS, st.sampled_from([8, 26, 80]), st.sampled_from([0.5, 1, 2, 3.5]))
def test_the_ramp_follows_the_manhattan_distance_to_the_contour_map(seed, neighborhood, w):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(4, 7, 12, 13)), 1.5)
    mask = noise > np.quantile(noise, 0.9)
    options = {"w": w, "neighborhood": neighborhood, "rng": 0}
    silver = ss.synthesize(flat_library(), ss.as_mask(mask, "tzyx"), **options)
    axes = {8: (2, 3), 26: (1, 2, 3), 80: (0, 1, 2, 3)}[neighborhood]
    np.testing.assert_allclose(silver.image, 100 * plain.manhattan_ramp(mask, w, axes), atol=1e-3)


def test_the_ramp_of_a_straight_edge_is_linear_and_centred_between_pixels():
    half = ss.as_mask(np.tile(np.arange(16) < 8, (16, 1)), "yx")
    row = ss.synthesize(flat_library(), half, w=2).image.values[8, 5:11]
    np.testing.assert_allclose(row, [100, 87.5, 62.5, 37.5, 12.5, 0], atol=0.01)


def test_the_ramp_of_a_polygon_uses_the_true_distance_not_the_nearest_vertex():
    corners = [(0, 0), (100, 0), (100, 20), (60, 20), (50, 6), (40, 20), (0, 20)]
    polygon = ss.Polygon([[(y + 8, x + 8) for x, y in corners]])
    shape = ss.Shape.from_contour(polygon, ss.Grid.create("yx", (40, 120)))
    silver = ss.synthesize(flat_library(), shape, w=4)
    assert silver.image.values[9, 58] == pytest.approx(50 + 100 / 8)
    assert silver.contour is polygon


@pytest.mark.parametrize("size", [(32, 32), (5, 32, 32), (3, 5, 32, 32)])
@pytest.mark.parametrize("texture", ["fourier", "quilt"])
def test_constant_patches_and_no_width_give_the_mask(size, texture):
    shape = shape_of(size)
    silver = ss.synthesize(flat_library(7, 3, np.uint8), shape, w=0, texture=texture)
    np.testing.assert_array_equal(silver.image, np.where(shape, 7, 3))
    assert silver.image.dtype == np.uint8


def test_a_constant_patch_among_others_makes_no_spike():
    flat, rng = Patch(np.full((16, 16, 1), 5.0), "interior"), np.random.default_rng(0)
    tile = texture_of(recombine(patch(0).spectrum, flat.spectrum, rng), 0, rng)
    assert np.abs(tile).max() < 5 * tile.std()


def test_ct_draws_one_mean_for_a_volume_and_mri_one_for_each_slice():
    items = [patch(n, tissue=t, mean=10 * n) for n in range(8) for t in ("interior", "exterior")]
    library, shape = ss.TextureLibrary(items), shape_of((12, 32, 32))
    ct, mri = (ss.synthesize(library, shape, modality=m, rng=0) for m in ("ct", "mri"))
    assert len(np.unique(ct.grey_map[:, 0, 0])) == 1
    assert len(np.unique(mri.grey_map[:, 0, 0])) > 3
    assert abs(correlation(ct.texture_map[0], ct.texture_map[1])) < 0.5


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint32, np.int64])
def test_values_are_rounded_and_clipped_and_the_share_is_told(dtype):
    lowest = np.iinfo(dtype).min if dtype != np.int64 else 0
    values = lowest + np.random.default_rng(0).integers(0, 2, (16, 16, 1)) * 40
    library = ss.TextureLibrary([Patch(values.astype(dtype), t) for t in ("interior", "exterior")])
    silver = ss.synthesize(library, shape_of((64, 64)), sigma=math.pi, rng=0)
    total = np.rint(silver.grey_map + silver.texture_map)
    np.testing.assert_array_equal(silver.image, total.clip(np.iinfo(dtype).min))
    assert silver.clipped == (total < np.iinfo(dtype).min).mean()
    assert (silver.clipped > 0.05) == (dtype != np.int64)


def test_each_side_has_the_mean_and_spread_of_its_tissue():
    shape = shape_of((160, 160))
    image = ss.synthesize(library_of(phantom()), shape, model="fourier", w=0, rng=0).image.values
    for side, mean in ((shape.values, 200), (~shape.values, 100)):
        assert image[side].mean() == pytest.approx(mean, abs=3)
        assert image[side].std() == pytest.approx(8, rel=0.2)


def test_two_patches_of_each_kind_give_the_512_combinations_of_the_paper():
    image, mask = phantom()
    library = ss.TextureLibrary.from_outlines([(image, mask)], patch_count=2, rng=0)
    assert library.combinations(zone=True) == 512
    assert library.combinations() == 64


def test_overlapping_means_draw_a_warning():
    apart = flat_library()
    assert apart.warnings == []
    assert "overlap" in apart.add(patch(0, 8, tissue="exterior", mean=150)).warnings[0]
