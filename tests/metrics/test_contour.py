import numpy as np
import pytest
from scipy import ndimage

import silversmith as ss
from silversmith.contour.polygon import Polygon
from silversmith.contour.trace import trace
from silversmith.metrics.contour import Distances, cartesian_distances, manhattan_distances

SQUARE = Polygon([[(0, 0), (0, 10), (10, 10), (10, 0)]])


def blobs(seed, dims):
    noise = np.random.default_rng(seed).normal(size=(8,) * len(dims))
    values = np.pad(
        ndimage.gaussian_filter(noise, 1) > 0, [(2 * (dim != "t"),) * 2 for dim in dims]
    )
    return ss.as_mask(values, dims, spacing={"y": 0.5, "x": 0.5})


@pytest.mark.parametrize(("neighborhood", "size"), [(8, (1, 3, 3)), (26, (3, 3, 3))])
def test_manhattan_distances_read_the_transform_of_the_contour_map(neighborhood, size):
    reference = blobs(0, "zyx")
    contour = trace(blobs(1, "zyx")).moved(lambda points: points + 0.1)
    values = reference.values
    on_map = ndimage.maximum_filter(values, size) != ndimage.minimum_filter(values, size)
    voxels = np.rint(contour.vertices / [1, 0.5, 0.5]).astype(int)
    read = ndimage.distance_transform_cdt(~on_map, "taxicab")[*voxels.T]
    found = manhattan_distances(contour, reference, neighborhood=neighborhood)
    assert (found.mean, found.hausdorff) == pytest.approx((read.mean(), read.max()))


@pytest.mark.parametrize("dims", ["yx", "tyx", "tzyx"])
def test_a_masks_own_contour_is_at_no_distance(dims):
    mask = blobs(2, dims)
    assert manhattan_distances(trace(mask), mask) == Distances(0, 0)
    assert cartesian_distances(trace(mask), trace(mask)).hausdorff < 1e-12


def test_only_the_symmetric_distances_see_a_missed_part():
    values = np.zeros((12, 30), bool)
    values[2:8, 2:8] = True
    found = trace(ss.as_mask(values, "yx"))
    values[4, 20] = True
    reference = ss.as_mask(values, "yx")
    assert manhattan_distances(found, reference).hausdorff == 0
    assert cartesian_distances(found, trace(reference)).hausdorff == 13


def test_the_cartesian_mean_pools_the_vertices_of_both():
    triangle = Polygon([[(0, 0), (0, 10), (10, 0)]])
    assert cartesian_distances(triangle, SQUARE).mean == pytest.approx(50**0.5 / 7)


def test_distances_on_a_sheared_grid_are_true_lengths():
    grid = ss.Grid.create("yx", (9, 9), direction=[[1, 1, 0], [0, 1, 0], [0, 0, 1]])
    spike = Polygon([[(0, 0), (0, 10), (10, 10), (12, 5), (10, 0)]])
    assert cartesian_distances(spike, SQUARE, grid=grid).hausdorff == pytest.approx(2**0.5)


def test_an_empty_side_is_infinitely_far():
    mask = blobs(0, "yx")
    assert cartesian_distances(Polygon([]), SQUARE).mean == np.inf
    assert manhattan_distances(Polygon([]), mask).mean == np.inf
    assert manhattan_distances(SQUARE, mask & False).mean == np.inf


def test_contours_of_other_dimensions_are_refused():
    with pytest.raises(ss.InputError, match="3 axes"):
        manhattan_distances(SQUARE, blobs(0, "zyx"))
