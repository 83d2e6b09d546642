from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from skimage.measure import points_in_poly

import silversmith as ss
from silversmith.contour.mesh import Mesh
from silversmith.contour.polygon import Polygon
from silversmith.contour.trace import trace, trace_level

SQUARE = [(0, 0), (0, 10), (10, 10), (10, 0)]
HOLE = [(3, 3), (3, 7), (7, 7), (7, 3)]
SPACING = {"z": 2.5, "y": 0.7, "x": 0.3}


def test_distance_is_to_the_nearest_segment_not_to_those_of_the_nearest_vertex():
    notched = Polygon([[(0, 0), (100, 0), (100, 20), (60, 20), (50, 6), (40, 20), (0, 20)]])
    assert notched.distance([(50, 1)]) == pytest.approx([1])


@pytest.mark.parametrize("axes", [2, 3])
def test_distances_equal_those_to_densely_sampled_simplices(axes):
    rng = np.random.default_rng(axes)
    outline = trace(ss.as_mask(rng.random((4,) * axes) < 0.4, "zyx"[-axes:], spacing=SPACING))
    steps = np.indices((31,) * axes).reshape(axes, -1).T
    samples = (steps[steps.sum(axis=1) == 30] / 30 @ outline.simplices).reshape(-1, axes)
    points = rng.uniform(-1, 4, (40, axes))
    sampled = np.array([np.linalg.norm(samples - point, axis=1).min() for point in points])
    exact = outline.distance(points)
    assert (exact <= sampled + 1e-12).all()
    assert exact == pytest.approx(sampled, abs=0.03)
    assert outline.distance(points, within=0.5) == pytest.approx(np.minimum(exact, 0.5))


@given(arrays(bool, array_shapes(min_dims=2, max_dims=3, max_side=6), fill=None))
def test_a_traced_mask_rasterizes_to_itself(values):
    mask = ss.as_mask(values, "zyx"[-values.ndim :], spacing=SPACING, origin=(-91.3, 7.1, 3.3))
    assert (trace(mask).rasterize(ss.Grid.of(mask)).values == values).all()


@pytest.mark.parametrize("shape", [(40, 40), (14, 14, 14)])
def test_a_traced_noise_field_rasterizes_to_its_positive_part(shape):
    field = np.random.default_rng(0).normal(size=shape).round(1)
    grid = ss.Grid.create("zyx"[-len(shape) :], shape, spacing=SPACING)
    assert (trace_level(field, grid).rasterize(grid).values == (field > 0)).all()


def test_every_edge_of_a_traced_mesh_joins_two_faces_of_one_orientation():
    mesh = trace(ss.as_mask(np.random.default_rng(0).random((16, 16, 16)) < 0.5, "zyx"))
    edges = Counter(map(tuple, mesh.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist()))
    assert set(edges.values()) == {1}
    assert all((b, a) in edges for a, b in edges)
    assert mesh.volume > 0


def test_traced_rings_wind_as_drawn_ones_do():
    traced = trace(ss.as_mask(np.random.default_rng(1).random((20, 20)) < 0.7, "yx"))
    assert np.array_equal(Polygon(traced.rings).vertices, traced.vertices)


@pytest.mark.parametrize("dims", ["yx", "zyx"])
def test_the_level_of_a_ball_is_found_between_voxels(dims):
    grid = ss.Grid.create(dims, (24,) * len(dims))
    true = np.linalg.norm(np.indices(grid.shape) - 11.3, axis=0) - 8.2
    outline = trace_level(-true, grid)
    assert np.linalg.norm(outline.vertices - 11.3, axis=1) == pytest.approx(8.2, abs=0.02)
    signed = outline.signed_distance(grid, within=2).values
    assert signed == pytest.approx(true.clip(-2, 2), abs=0.06)


def test_smoothing_rounds_a_ball_and_keeps_its_volume():
    mesh = trace(ss.as_mask(np.linalg.norm(np.indices((24,) * 3) - 11.5, axis=0) < 9, "zyx"))
    smooth = mesh.smoothed()
    rough, even = (np.linalg.norm(each.vertices - 11.5, axis=1).std() for each in (mesh, smooth))
    assert even < 0.7 * rough
    assert smooth.volume == pytest.approx(mesh.volume, rel=0.01)


def test_a_self_crossing_polygon_is_filled_by_the_even_odd_rule():
    ring = np.random.default_rng(0).uniform(-5, 35, (12, 2))
    centers = np.indices((30, 30)).reshape(2, -1).T
    mask = Polygon([ring]).rasterize(ss.Grid.create("yx", (30, 30)))
    assert (mask.values.ravel() == points_in_poly(centers, ring)).all()


@pytest.mark.parametrize("outer", [SQUARE, SQUARE[::-1], SQUARE + SQUARE[:1]])
@pytest.mark.parametrize("hole", [HOLE, HOLE[::-1]])
@pytest.mark.parametrize("scale", [(1, 1), (1, -1)])
def test_normals_point_out_in_any_winding_and_after_mirroring(outer, hole, scale):
    frame = Polygon([hole, outer]).moved(lambda points: (points - 5) * scale)
    assert frame.area == 84
    for ring, sign in enumerate((-1, 1)):
        points, normals = frame.along(ring, np.arange(0.5, 50))
        assert (sign * (points * normals).sum(axis=1) > 0).all()


def test_locating_undoes_walking_along_a_ring():
    frame = Polygon([SQUARE, HOLE])
    arcs = np.array([0.7, 5.2, 15.4])
    points, normals = frame.along(1, arcs + frame.lengths[1])
    distances, rings, found = frame.locate(points + 0.3 * normals)
    assert distances == pytest.approx(0.3)
    assert (rings == 1).all()
    assert found == pytest.approx(arcs)


def test_a_series_has_an_outline_for_each_time_point_even_an_empty_one():
    values = np.zeros((2, 3, 3, 3), bool)
    values[1, 1, 1, 1] = True
    empty, voxel = trace(ss.as_mask(values, "tzyx"))
    assert empty.distance([(0, 0, 0)]) == [np.inf]
    assert voxel.volume == pytest.approx(1 / 6)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Polygon([[(0, 0), (1, 1), (0, 0)]]), "fewer than 3"),
        (lambda: Polygon([[(0, 0), (1, np.nan), (2, 0)]]), "finite"),
        (lambda: Mesh(np.eye(3), [(1, 2, 3)]), "Count from 0"),
        (lambda: Polygon([SQUARE]).rasterize(ss.Grid.create("zyx", (2, 2, 2))), "one slice"),
    ],
)
def test_bad_outlines_are_refused_with_their_cause(make, cause):
    with pytest.raises(ss.InputError, match=cause):
        make()
