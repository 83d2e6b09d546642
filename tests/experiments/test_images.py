from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import silversmith as ss
from silversmith.experiments.images import Condition
from silversmith.synthesis.options import Options
from support.experiments import THREADS, disc, library, scan, silver


def test_each_image_imitates_one_source_and_all_pairs_come_up():
    levels = {"scan0": 120, "scan1": 240}
    scans = [scan(number, inside=level) for number, level in enumerate(levels.values())]
    images = ss.SilverImages(
        ss.TextureLibrary.from_outlines(scans, rng=0), [disc(9), disc(14)], count=8
    )
    for index in range(8):
        image, truth, _ = images.case(index)
        assert np.median(image.values[truth]) == pytest.approx(
            levels[images.origin(index).source], abs=8
        )
    assert set(Counter(images.origin(index)[1:] for index in range(8)).values()) == {2}


def test_mixed_sources_give_the_images_of_a_batch():
    images = silver(mix_sources=True, placement=ss.Placement(), seed=3)
    batch = ss.Batch(images.library, images.shapes, placement=ss.Placement(), seed=3)
    assert all(images.case(index).image.equals(batch.draw(index).image) for index in range(3))


def test_scans_with_one_tissue_each_form_one_source():
    whole = library(3)
    wanted = {
        ("scan0", "interior"),
        ("scan1", "exterior"),
        ("scan2", "interior"),
        ("scan2", "exterior"),
    }
    parted = ss.TextureLibrary(
        [each for each in whole.patches if (each.source, each.tissue) in wanted]
    )
    images = ss.SilverImages(parted, [disc()])
    assert {name for name, _ in images.sources} == {"scan0 + scan1", "scan2"}


def test_a_condition_changes_only_its_own_factor():
    images = silver(options=Options(model="fourier", w=0))

    def measure(*condition):
        image, truth, _ = images.case(0, Condition(*condition))
        inside, outside = image.values[truth], image.values[~truth]
        return np.array([inside.mean() - outside.mean(), outside.std(), inside.size])

    planned = measure()
    assert measure("contrast", 0.5) / planned == pytest.approx([0.5, 1, 1], rel=0.02)
    assert measure("noise", 2) / planned == pytest.approx([1, 2, 1], rel=0.02)
    assert measure("size", 1.5) / planned == pytest.approx([1, 1, 2.25], rel=0.06)
    assert measure("w", 4)[0] < 0.9 * planned[0]
    assert images.case(0, Condition("noise", 1)).image.equals(images.case(0).image)


@given(st.integers(0, 10**6), st.sampled_from(["yx", "zyx", "tzyx"]), st.floats(0.1, 1))
def test_a_start_lies_as_deep_in_the_object_as_the_rule_says(seed, dims, jitter):
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.normal(size=(3, 6, 14, 14)[-len(dims) :]), 1.5)
    truth = ss.as_mask(field > np.quantile(field, 0.7), dims)
    start = ss.StartRule(jitter=jitter).draw(truth, rng=rng)
    volume = truth.isel(t=start["t"]) if "t" in dims else truth
    depth = ndimage.distance_transform_edt(np.pad(volume.values, 1))
    assert depth[tuple(start[dim] + 1 for dim in volume.dims)] > (1 - jitter) * depth.max()


def test_a_start_near_the_centre_does_not_depend_on_the_truth():
    rule, corner = ss.StartRule(rule="center"), disc().roll(x=15, y=15)
    assert rule.draw(disc(), rng=1) == rule.draw(corner, rng=1)
    assert all(18 <= at <= 30 for seed in range(20) for at in rule.draw(corner, rng=seed).values())


def test_a_segmenter_learns_nothing_but_pixels_and_a_jittered_point():
    seen = []

    def spy(image, start, variant):
        seen.append(
            (
                variant,
                image.name,
                image.attrs,
                set(image.coords),
                image.values.sum(),
                *start.values(),
            )
        )
        image.values[:], start["x"] = 0, -1
        return image > 0

    image, mask = scan()
    named = image.assign_attrs(radius=12).assign_coords(truth=mask).rename("radius_12")
    plan = ss.Plan(ss.RealImages([(named, mask)] * 12), [ss.Segmenter(spy, {"variant": [0, 1]})])
    ss.evaluate(plan, workers=THREADS)

    first, second = (sorted(row[4:] for row in seen if row[0] == each) for each in (0, 1))
    assert first == second
    assert len(set(first)) > 6
    assert {row[0] for row in first} == {image.values.sum()}
    assert all(row[1:4] == (None, {}, {"z", "y", "x", "frame"}) for row in seen)


def test_images_that_cannot_be_pooled_or_scored_are_refused():
    image, mask = scan()
    in_mm = ss.as_mask(mask.values, "yx", spacing={"y": 1, "x": 1}, name="ct")
    with pytest.raises(ss.InputError, match="ct is 2D in mm"):
        ss.SilverImages(library(1), [disc(name="cell"), in_mm])
    with pytest.raises(ss.InputError, match="mask of scan0 is empty"):
        ss.RealImages([(image, mask & False)])
