import gc
import json
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import silversmith as ss
from silversmith import threads
from silversmith.synthesis.placement import scaled
from silversmith.synthesis.settings import SHAPE
from support.phantoms import library_of, phantom, shape_of

LIBRARY = library_of(phantom(), phantom((12, 48, 48), 5.5, seed=1))
STILL = {"shift": 0, "rotation": 0, "scale_min": 1, "scale_max": 1}
OPTIONS = st.fixed_dictionaries(
    {
        "model": st.sampled_from(["profile", "fourier"]),
        "w": st.floats(0, 16),
        "modality": st.sampled_from(["ct", "mri"]),
        "texture": st.sampled_from(["fourier", "quilt"]),
        "rng": st.integers(0, 2**32 - 1),
    }
)


def centre(mask):
    return np.argwhere(mask.values).mean(axis=0)


@given(OPTIONS, st.sampled_from([8, 26, 80]), st.integers(0, 2), st.integers(0, 8))
def test_a_preview_is_that_slice_of_the_whole(options, neighborhood, t, z):
    mask = np.pad(shape_of((3, 4, 20, 24)), [(0, 0), (5, 0), (0, 0), (0, 0)])
    shape = ss.as_mask(mask, "tzyx", spacing={"z": 8, "y": 1, "x": 1})
    options |= {"neighborhood": neighborhood}
    preview = ss.Synthesizer(LIBRARY, shape).preview({"t": t, "z": z}, **options)
    silver = ss.synthesize(LIBRARY, shape, **options)
    for name in ("image", "truth", "grey_map", "texture_map"):
        np.testing.assert_array_equal(getattr(preview, name), getattr(silver, name)[t, z])


@given(OPTIONS, st.lists(st.integers(1, 7), min_size=2, max_size=4), st.floats(0, 1))
def test_any_small_shape_gives_values_like_the_real_ones(options, size, share):
    mask = np.random.default_rng(options["rng"]).random([*size[:-1], size[-1] + 1]) < share
    mask.flat[0], mask.flat[-1] = True, False
    silver = ss.synthesize(LIBRARY, ss.as_mask(mask, "tzyx"[-len(size) :]), **options)
    np.testing.assert_array_equal(silver.truth, mask)
    np.testing.assert_array_equal(silver.image, np.rint(silver.grey_map + silver.texture_map))
    assert 30 < silver.image.min() <= silver.image.max() < 270


def shapes():
    volume = shape_of((8, 40, 40), "ring", spacing={"z": 2, "y": 0.7, "x": 0.7}, origin=(3, -9, 1))
    flat = volume.isel(z=4)
    traced = [ss.Shape.from_contour(ss.trace(mask), mask) for mask in (flat, volume)]
    return [flat, volume[:, ::-1], shape_of((3, 4, 24, 24)), *traced]


@pytest.mark.parametrize("model", ["profile", "fourier"])
@pytest.mark.parametrize("shape", shapes(), ids=["2D", "3D", "4D", "polygon", "mesh"])
def test_a_recipe_gives_the_image_again_on_its_grid(shape, model):
    batch = ss.Batch(
        LIBRARY, [shape], options=ss.Options(model=model), placement=ss.Placement(shift=2)
    )
    silver = batch.draw(3)
    again = ss.regenerate(json.loads(json.dumps(silver.recipe)), LIBRARY)
    np.testing.assert_array_equal(again.image, silver.image)
    np.testing.assert_allclose(
        ss.Grid.of(again.image).affine, ss.Grid.of(batch.shapes[0].mask).affine
    )
    assert type(again.contour) is type(batch.shapes[0].contour)


@pytest.mark.parametrize("rng", [None, np.random.default_rng(0), 2**70])
def test_any_source_of_randomness_leaves_a_recipe(rng):
    silver = ss.synthesize(LIBRARY, shape_of((32, 32)), rng=rng)
    assert ss.regenerate(silver.recipe, LIBRARY).image.equals(silver.image)
    assert silver._repr_png_().startswith(b"\x89PNG")


def test_a_recipe_refuses_another_library_another_version_and_damage():
    recipe = ss.synthesize(LIBRARY, shape_of((32, 32))).recipe
    with pytest.raises(ss.InputError, match="another library"):
        ss.regenerate(recipe, LIBRARY.remove(LIBRARY.patches[0]))
    with pytest.raises(ss.InputError, match="version 99"):
        ss.regenerate(recipe | {"version": 99}, LIBRARY)
    cut = recipe | {"shape": recipe["shape"] | {"mask": recipe["shape"]["mask"][:20]}}
    partial = {name: value for name, value in recipe.items() if name != "sigma"}
    for damaged in ({}, [1], cut, partial):
        with pytest.raises(ss.InputError, match="damaged"):
            ss.regenerate(damaged, LIBRARY)


def test_an_image_depends_on_neither_order_threads_nor_process(monkeypatch):
    batch = ss.Batch(LIBRARY, shapes()[:2], placement=ss.Placement(deformation=0.1), seed=5)
    with ThreadPoolExecutor(3) as pool:
        images = [silver.image for silver in pool.map(batch.draw, range(6))]
    monkeypatch.setattr(threads, "_count", 1)
    copy = pickle.loads(pickle.dumps(batch))
    assert all(copy.draw(index).image.equals(images[index]) for index in (5, 0, 3))
    assert not batch.changed(seed=6).draw(5).truth.equals(batch.draw(5).truth)
    np.testing.assert_array_equal(batch.preview(1, {"z": 4}).image, images[1][4])


def test_a_batch_uses_every_sample_as_often():
    pairs = [phantom(seed=n) for n in range(3)]
    library = library_of(*((image + 1000 * n, mask) for n, (image, mask) in enumerate(pairs)))
    batch = ss.Batch(library, [shape_of((32, 32))])
    used = [int(batch.draw(index).image.mean()) // 1000 for index in range(9)]
    assert np.bincount(used).tolist() == [3, 3, 3]


def test_a_batch_frees_each_shape_without_the_garbage_collector():
    batch = ss.Batch(LIBRARY, [shape_of((32, 32))], placement=ss.Placement(shift=1))
    canvas = weakref.ref(batch.draw(0)._synthesizer._canvas)
    gc.disable()
    try:
        batch.draw(1)
        assert canvas() is None
    finally:
        gc.enable()


def test_changing_a_result_or_its_input_does_not_change_the_next_draw():
    shape = shape_of((32, 32))
    synthesizer = ss.Synthesizer(LIBRARY, shape)
    first = synthesizer.draw(rng=0)
    shape.values[:] = first.truth.values[:] = False
    assert synthesizer.draw(rng=0).image.equals(first.image)


def test_thick_slices_get_the_8_neighbourhood():
    for step, neighborhood in ((1, 26), (5, 8)):
        shape = shape_of((4, 32, 32), spacing={"z": step, "y": 1, "x": 1})
        assert ss.synthesize(LIBRARY, shape).options.neighborhood == neighborhood


@pytest.mark.parametrize("name", SHAPE.options)
def test_built_in_shapes_lie_clear_of_the_border_and_beat(name):
    mask = shape_of((6, 12, 48, 64), name).values
    assert mask[:, 1:-1, 1:-1, 1:-1].sum() == mask.sum()
    assert 0 < mask[3].sum() < 0.6 * mask[0].sum()


def test_a_partly_drawn_shape_is_filled_in_between():
    whole = shape_of((9, 48, 48)).values
    sparse = ss.as_mask(whole & (np.arange(9) % 2 == 0)[:, None, None], "zyx")
    truth = ss.synthesize(LIBRARY, ss.with_labelled(sparse, z=[0, 2, 4, 6, 8])).truth.values
    assert (truth[[3, 5]] != whole[[3, 5]]).sum() < 0.15 * whole[[3, 5]].sum()


def test_the_default_moves_span_the_ranges_of_the_paper():
    ellipse = shape_of((128, 128), "ellipse")
    moved = [ss.Placement().apply(ellipse, rng=seed).mask for seed in range(60)]
    scales = np.sqrt([mask.values.sum() / ellipse.values.sum() for mask in moved])
    shifts = np.array([centre(mask) - centre(ellipse) for mask in moved])
    spreads = np.array([np.cov(np.nonzero(mask.values)) for mask in moved])
    angles = np.degrees(np.arctan2(2 * spreads[:, 0, 1], spreads[:, 1, 1] - spreads[:, 0, 0]) / 2)
    np.testing.assert_allclose([scales.min(), scales.max()], [0.7, 1.4], atol=0.05)
    np.testing.assert_allclose([shifts.min(), shifts.max()], [-10, 10], atol=0.7)
    np.testing.assert_allclose([angles.min(), angles.max()], [-90, 90], atol=10)
    assert all(mask.values[1:-1, 1:-1].sum() > 0.99 * mask.values.sum() for mask in moved)


def test_no_move_changes_nothing():
    star = shape_of((5, 48, 48), "star")
    assert ss.Placement(**STILL).apply(star, rng=0).mask.equals(star)


@pytest.mark.parametrize("seed", range(4))
def test_a_mask_and_its_polygon_move_alike(seed):
    ring = shape_of((128, 128), "ring")
    move = ss.Placement(deformation=0.2)
    as_mask = move.apply(ring, rng=seed)
    as_polygon = move.apply(ss.Shape.from_contour(ss.trace(ring), ring), rng=seed)
    assert ss.compare(as_mask.mask, as_polygon.mask).dice > 0.96
    assert len(as_polygon.contour.rings) == 2


def test_deformation_and_scale_have_their_stated_size():
    disc = shape_of((128, 128), "ellipse")
    bent = ss.Placement(**STILL, deformation=0.2).apply(disc, rng=0).mask
    assert 1 < ss.compare(bent, disc).assd < 0.2 * 34
    assert scaled(disc, 0.5).mask.values.sum() == pytest.approx(disc.values.sum() / 4, rel=0.03)


@pytest.mark.parametrize(
    ("options", "size", "row"),
    [
        ({}, (64, 64), [98, 69, 125, 206, 199, 202, 198, 209, 192, 157, 43]),
        ({}, (6, 64, 64), [107, 67, 111, 190, 193, 186, 193, 186, 167, 127, 47]),
        (
            {"model": "fourier", "zone": True},
            (64, 64),
            [86, 92, 120, 207, 211, 196, 196, 202, 194, 168, 96],
        ),
        (
            {"model": "fourier", "texture": "quilt"},
            (6, 64, 64),
            [105, 95, 130, 191, 187, 193, 187, 163, 168, 131, 83],
        ),
    ],
)
def test_stored_batches_keep_their_images(options, size, row):
    """These rows were recorded from recipe version 1. Other images need another version."""
    batch = ss.Batch(
        library_of(phantom(halo=-60)),
        [shape_of(size, "star")],
        options=ss.Options(**options),
        placement=ss.Placement(deformation=0.1),
        seed=1,
    )
    image = batch.draw(2).image.isel(z=2, y=32, missing_dims="ignore")
    np.testing.assert_allclose(image[::6], row, atol=1)
