import numpy as np
import pytest

import silversmith as ss
from silversmith import samples
from silversmith.segmentation.editing.patch import Patch
from support.noisy_objects import centre, imaged, jaccard, lobed

SEGMENTERS = [ss.threshold, ss.level_set, ss.balloon, ss.watershed_segment]
each_segmenter = pytest.mark.parametrize("segment", SEGMENTERS)

Y, X = np.indices((60, 120))
LEFT, RIGHT = np.hypot(Y - 30, X - 30) < 20, np.hypot(Y - 30, X - 90) < 20
DUMBBELL = ss.as_image(100.0 * (LEFT | RIGHT | (np.abs(Y - 30) < 2) & (np.abs(X - 60) < 20)), "yx")
IN_LEFT = {"y": 30, "x": 30}


@each_segmenter
@pytest.mark.parametrize(
    ("dims", "shape", "spacing", "colour"),
    [
        ("yx", (80, 96), None, None),
        ("yx", (80, 96), None, (1, -1, 0)),
        ("zyx", (1, 80, 96), None, None),
        ("zyx", (20, 48, 48), {"z": 1.2, "y": 0.5, "x": 0.5}, None),
        ("tzyx", (8, 40, 40, 40), None, (1, 0, -1)),
    ],
)
def test_each_finds_a_clear_object(segment, dims, shape, spacing, colour):
    truth = lobed(dims, shape, spacing=spacing)
    image = imaged(truth, blur=0.7, noise=0.04, colour=colour)
    before = image.copy()
    result = segment(image, centre(image))
    assert ss.compare(result.mask, truth).jaccard > 0.87
    assert result.converged
    assert image.identical(before)


@each_segmenter
@pytest.mark.parametrize(("gain", "offset"), [(-1, 0), (1e-6, 0), (300, -1000)])
def test_polarity_and_units_do_not_matter(segment, gain, offset):
    image = imaged(lobed("yx", (64, 64)), noise=0.05)
    masks = [segment(each, centre(image)).mask for each in (image, image * gain + offset)]
    assert jaccard(*masks) > 0.995


@each_segmenter
def test_each_keeps_only_the_objects_that_it_is_started_in(segment):
    image = imaged(ss.as_mask(LEFT | RIGHT, "yx"), blur=0.7, noise=0.03)
    assert jaccard(segment(image, IN_LEFT).mask, LEFT) > 0.9
    assert jaccard(segment(image, [IN_LEFT, {"y": 30, "x": 90}]).mask, LEFT | RIGHT) > 0.9


@each_segmenter
@pytest.mark.parametrize("shape", [(2, 2), (9, 9), (2, 3, 4)])
def test_a_constant_image_has_no_boundary(segment, shape):
    image = ss.as_image(np.full(shape, 7, np.uint8), "zyx"[-len(shape) :])
    assert len(np.unique(segment(image, centre(image)).mask)) == 1


@each_segmenter
@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ({"y": 60, "x": 0}, "outside"),
        ((30, 30), "each of y, x"),
        (LEFT, "points are"),
        (DUMBBELL < 0, "empty"),
    ],
)
def test_a_bad_start_is_refused(segment, start, cause):
    with pytest.raises(ss.InputError, match=cause):
        segment(DUMBBELL, start)


def test_a_higher_level_gives_a_smaller_object():
    image = imaged(lobed("yx", (64, 64)), blur=3, noise=0)
    sizes = [ss.threshold(image, level=level).mask.sum() for level in (0.2, 0.5, 0.8)]
    assert sizes[0] > sizes[1] > sizes[2] > 0


def test_curvature_keeps_the_level_set_out_of_a_narrow_leak():
    assert jaccard(ss.level_set(DUMBBELL, IN_LEFT, curvature=0.05).mask, DUMBBELL) > 0.95
    assert jaccard(ss.level_set(DUMBBELL, IN_LEFT, curvature=0.7).mask, LEFT) > 0.93


def test_the_level_set_ends_where_its_window_does():
    ramp = ss.as_image(X, "yx")
    mask = ss.level_set(ramp, IN_LEFT, lower=19.5, upper=80.5).mask
    assert jaccard(mask, abs(X - 50) <= 30) == 1
    assert not ss.level_set(ramp, IN_LEFT, lower=50, upper=60).mask.any()
    with pytest.raises(ss.InputError, match="the lower first"):
        ss.level_set(ramp, IN_LEFT, lower=60, upper=50)


def test_the_editor_previews_a_level_set_at_one_time_point_within_its_reach():
    series = ss.as_image([DUMBBELL] * 3, "tyx", spacing={"y": 0.5, "x": 0.5})
    editor = ss.Editor(series)
    entry = editor.prepare({"tool": "level_set", "points": [{"t": 1, **IN_LEFT}], "reach": 6})
    assert 0 < entry["lower"] < 100 < entry["upper"]
    preview = Patch.decode(entry["voxels"]).expanded(series.shape)
    assert not preview[[0, 2]].any()
    assert jaccard(preview[1], np.hypot(Y - 30, X - 30) <= 12) > 0.9
    editor.level_set([{"t": 2, **IN_LEFT}], lower=50, upper=150, curvature=0.7)
    assert jaccard(editor.mask[2], LEFT) > 0.93


@pytest.mark.parametrize("shape", [(60, 60), (30, 30, 30)])
def test_a_level_set_deep_in_one_noisy_tissue_fills_its_reach(shape):
    image = ss.as_image(np.random.default_rng(0).normal(size=shape), "zyx"[-len(shape) :])
    editor = ss.Editor(image)
    editor.level_set([centre(image)], reach=12)
    ball = np.linalg.norm(np.indices(shape).T - shape[0] // 2, axis=-1) <= 12
    assert jaccard(editor.mask, ball) > 0.85


@each_segmenter
def test_a_far_stronger_edge_elsewhere_does_not_hide_the_object(segment):
    image = imaged(ss.as_mask(LEFT, "yx"), blur=0.7, noise=0.03) - 20 * (X > 100)
    assert jaccard(segment(image, IN_LEFT).mask, LEFT) > 0.9


@each_segmenter
def test_defaults_keep_to_the_lungs_of_a_ct_with_padding_outside_its_field_of_view(segment):
    image, right = samples.chest()
    lungs = right | samples.chest("left lung").mask.values
    editor = ss.Editor(image)
    editor.add_mask(right)
    found = ss.compare(segment(image, editor.locate()).mask, lungs)
    assert found.dice > 0.6


def test_a_depth_cuts_the_tree_at_that_share_of_the_strongest_edge():
    image = imaged(lobed("yx", (64, 64)))
    edges = ss.edge_map(ss.diffuse(image))
    regions = ss.watershed(edges).cut(0.05 * float(edges.max()))
    expected = regions == regions[30, 30].item()
    assert (ss.watershed_segment(image, IN_LEFT, depth=0.05).mask == expected).all()


def test_the_editors_level_set_finds_a_mottled_tumour_from_one_seed(shared):
    image = ss.read_image(shared / "images/brain_tumour/brain1_image.nrrd")
    editor = ss.Editor(image)
    editor.level_set([{"z": 15, "y": 102, "x": 189}])
    tumour = ss.read_mask(shared / "images/brain_tumour/brain1_label.nrrd", image)
    assert ss.compare(editor.mask, tumour).dice > 0.65
