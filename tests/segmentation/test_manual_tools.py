from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import silversmith as ss
from silversmith.segmentation.editing.surface import surface

SHEARED = ss.Grid.create(
    "zyx",
    (8, 16, 20),
    spacing={"z": 2.0, "y": 0.8, "x": 0.6},
    direction=[[0.8, -0.6, 0], [0.6, 0.8, 0.3], [0, 0, 1]],
    origin=(10, -4, 2),
)


def points(*rows):
    return [dict(zip("tzyx"[-len(row) :], row, strict=True)) for row in rows]


def editor_of(values, **geometry):
    mask = ss.as_mask(values, "tzyx"[-values.ndim :], **geometry)
    editor = ss.Editor(mask)
    editor.add_mask(mask)
    return editor


def disc(y, x, radius):
    return np.hypot(*(np.indices((60, 80)).T - (y, x)).T) <= radius


@given(st.integers(0, 10**6), st.sampled_from([None, "yx", "zx", "yz"]))
def test_a_stroke_marks_the_voxels_within_its_radius_in_mm(seed, plane):
    rng = np.random.default_rng(seed)
    path, radius = rng.uniform(-2, np.add(SHEARED.shape, 2), (3, 3)), rng.uniform(1.5, 5)
    fixed = [axis for axis, dim in enumerate("zyx") if plane and dim not in plane]
    path[:, fixed] = 3
    editor = ss.Editor(SHEARED)
    editor.brush(points(*path), radius, plane=plane)

    indices = np.indices(SHEARED.shape).reshape(3, -1).T
    centres, corners = indices @ SHEARED.basis, path @ SHEARED.basis
    expected = np.zeros(len(centres), bool)
    for a, b in pairwise(corners):
        share = ((centres - a) @ (b - a) / ((b - a) @ (b - a))).clip(0, 1)
        expected |= np.linalg.norm(centres - a - share[:, None] * (b - a), axis=1) <= radius
    expected &= (indices[:, fixed] == 3).all(axis=1)
    assert (editor.mask.values.ravel() == expected).all()


def test_a_brush_thinner_than_a_voxel_leaves_an_unbroken_line():
    editor = ss.Editor(SHEARED)
    editor.brush(points((2.4, 5, 1.3), (2.4, 5, 17.6)), 0.1, plane="zx")
    assert editor.mask[2, 5, 1:19].all()
    assert editor.mask.sum() == 18


def test_drawing_beside_the_image_changes_nothing():
    editor = ss.Editor(SHEARED)
    editor.brush(points((2, -50, 3)), 2)
    editor.polygon(points((2, 50, 3), (2, 60, 3), (2, 60, 9)))
    assert not editor.can_undo


@pytest.mark.parametrize("axis", range(3))
def test_a_polygon_fills_the_centres_inside_it_in_each_plane(axis):
    corners = np.insert([(1.5, -3), (1.5, 4.5), (5.5, 4.5), (5.5, -3)], axis, 3, axis=1)
    editor = ss.Editor(SHEARED)
    editor.polygon(points(*corners), plane="zyx".replace("zyx"[axis], "")[::-1])
    assert editor.mask.values.take(3, axis)[2:6, :5].all()
    assert editor.mask.sum() == 20


def test_a_tube_has_holes_only_within_slices():
    tube = np.array([disc(30, 40, 10) & ~disc(30, 40, 5)] * 4)
    editor = editor_of(tube)
    editor.fill_holes()
    assert (editor.mask.values == tube).all()
    editor.fill_holes(plane="yx", at={"z": 1, "y": 0, "x": 0})
    assert list(editor.mask.values[:, 30, 40]) == [False, True, False, False]
    editor.fill_holes(plane="yx", at={"z": 3})
    editor.fill_holes()
    assert list(editor.mask.values[:, 30, 40]) == [False, True, True, True]


def test_a_volume_of_one_slice_has_holes():
    editor = editor_of((disc(30, 40, 10) & ~disc(30, 40, 5))[None])
    editor.fill_holes()
    assert (editor.mask.values == disc(30, 40, 10)).all()


def test_each_time_point_keeps_its_own_largest_part():
    large, small = disc(30, 20, 9), disc(30, 60, 4)
    editor = editor_of(np.array([[large | small], [small], [large | small]]))
    editor.keep_largest(at={"t": 0})
    assert (editor.mask.values[:, 0] == [large, small, large | small]).all()
    editor.keep_largest()
    assert (editor.mask.values[:, 0] == [large, small, large]).all()
    editor.clear(at={"t": 2})
    assert editor.size() == editor.size(at={"t": 0}) + small.sum()


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("travel", [0, 1, 5])
def test_interpolation_follows_a_shape_that_grows_and_moves(axis, travel):
    truth = np.array([disc(30, 15 + travel * z, 6 + z) for z in range(9)])
    drawn = truth & np.isin(range(9), [0, 8])[:, None, None]
    editor = editor_of(np.moveaxis(drawn, 0, axis))
    editor.interpolate("zyx"[axis])
    found = np.moveaxis(editor.mask.values, axis, 0)
    assert (found[[0, 8]] == truth[[0, 8]]).all()
    assert ((found & truth).sum(axis=(1, 2)) / (found | truth).sum(axis=(1, 2))).min() > 0.9


def test_a_part_that_ends_tapers_and_leaves_the_other_in_place():
    drawn = np.zeros((7, 60, 80), bool)
    drawn[0], drawn[6] = disc(30, 15, 9), disc(30, 15, 9) | disc(30, 60, 9)
    editor = editor_of(drawn)
    editor.interpolate()
    assert (editor.mask.values[..., :40] == disc(30, 15, 9)[:, :40]).all()
    assert (np.diff(editor.mask.values[..., 40:].sum(axis=(1, 2))) > 0).all()


@pytest.mark.parametrize("most_triangles", [10**6, 2000])
def test_the_surface_lies_on_the_structure(most_triangles):
    grid = ss.Grid.create(
        "tzyx", (2, 30, 60, 60), spacing={"z": 2, "y": 1, "x": 1}, origin=(5, 6, 7)
    )
    editor = ss.Editor(grid)
    editor.brush(points((1, 14, 30, 33)), 20)
    mesh = surface(editor.snapshot(at={"t": 1}), grid, most_triangles=most_triangles)
    assert len(mesh.faces) <= most_triangles
    assert mesh.volume == pytest.approx(editor.size(), rel=0.05)
    assert mesh.vertices.mean(axis=0) == pytest.approx([35, 36, 38], abs=0.6)
    assert not len(editor.surface(at={"t": 0}).faces)


def test_a_pictures_surface_is_a_slab():
    editor = editor_of(disc(30, 40, 20))
    assert editor.surface().volume == pytest.approx(editor.size(), rel=0.1)
