"""The hierarchical watershed of Cates et al., from an edge map or straight from an image."""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr
from numba import njit
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.grid import GRID_DIMS, Grid
from silversmith.image import check_image, subject
from silversmith.phrases import sized
from silversmith.progress import Progress, silent
from silversmith.segmentation.basins import find_basins
from silversmith.segmentation.diffusion import diffuse
from silversmith.segmentation.edges import edge_map
from silversmith.segmentation.merging import merge_order, spanning_saddles
from silversmith.segmentation.padded import step_weights
from silversmith.segmentation.points import Crop, crop_box
from silversmith.segmentation.settings import CONDUCTANCE, FLOOR, ITERATIONS, TIME_STEP
from silversmith.segmentation.tree import WatershedTree
from silversmith.threads import map_threads, run_slabs

MOST_VOXELS = 2**31 - 1
LONGEST_AXIS = 2**16


def watershed(
    edges: xr.DataArray, *, floor: float = FLOOR.default, progress: Progress = silent
) -> WatershedTree:
    """Find the catchment basins of an edge map, and the whole tree of their merges.

    Each voxel drains to its steepest face neighbour. A region's depth is its lowest saddle minus
    its minimum, and the shallowest region always merges next.

    Parameters
    ----------
    edges
        The heights, usually from `edge_map`.
    floor
        Heights below this share of the largest are raised to it, which joins faint basins.
    progress
        Told of each stage.

    References
    ----------
    Cates et al., section 3.1; see `diffuse`.

    Examples
    --------
    >>> import silversmith as ss
    >>> tree = watershed(ss.as_image([0, 5, 2, 3, 1], "x"))
    >>> tree.count(0), tree.cut(1).values
    (3, array([1, 1, 2, 2, 2], dtype=uint32))
    """
    edges = check_image(edges, "The edge map")
    floor = FLOOR.check(floor)
    if "c" in edges.dims:
        raise InputError(
            f"{subject(edges, 'The edge map')} has colours. Pass it to edge_map first."
        )
    grid = _checked_grid(edges)
    progress(0, 3)
    peak = float(edges.values.max())
    lowest = floor * peak if floor and peak > 0 else -np.inf
    heights = np.maximum(edges.values, lowest, dtype=np.float32, order="C").reshape(grid.full_shape)
    weights = dict(zip(grid.dims, step_weights(grid), strict=True))
    labels, minima = find_basins(heights, np.array([weights.get(dim, 1.0) for dim in GRID_DIMS]))
    progress(1, 3)
    saddles = spanning_saddles(heights, labels, len(minima))
    del heights
    progress(2, 3)
    jobs: list[Callable[[], Any]] = [
        lambda: merge_order(saddles, minima),
        lambda: _measure(labels, len(minima)),
    ]
    (numbers, parent, saliency), (bounds, sizes) = map_threads(lambda job: job(), jobs)
    flat = labels.reshape(-1)
    run_slabs(lambda start, stop: _relabel(flat[start:stop], numbers), flat.size, grain=1 << 16)
    former = np.zeros(len(parent), np.intp)
    former[numbers] = np.arange(len(numbers))
    bounds = bounds.take(former, axis=0).take([GRID_DIMS.index(dim) for dim in grid.dims], axis=2)
    progress(3, 3)
    return WatershedTree(
        grid, labels.reshape(grid.shape), parent, saliency, bounds, sizes[former], np.array([peak])
    )


def build_tree(
    image: xr.DataArray,
    *,
    iterations: int = ITERATIONS.default,
    conductance: float = CONDUCTANCE.default,
    time_step: float = TIME_STEP.default,
    floor: float = FLOOR.default,
    box: Crop | None = None,
    progress: Progress = silent,
) -> WatershedTree:
    """Run `diffuse`, `edge_map` and `watershed`, after cropping to a region of interest.

    Examples
    --------
    >>> import silversmith as ss
    >>> build_tree(ss.as_image(np.eye(20), "yx"), box={"x": (5, 15)}).grid.sizes
    {'y': 20, 'x': 10}
    """
    image = check_image(image)
    image = image[crop_box(box or {}, Grid.of(image))]
    _checked_grid(image)
    FLOOR.check(floor)
    smoothing: dict[str, Any] = {
        "iterations": iterations,
        "conductance": conductance,
        "time_step": time_step,
        "progress": lambda done, total: progress(40 * done // total, 100),
    }
    return watershed(
        edge_map(diffuse(image, **smoothing)),
        floor=floor,
        progress=lambda done, total: progress(40 + 60 * done // total, 100),
    )


def _checked_grid(image: xr.DataArray) -> Grid:
    grid = Grid.of(image)
    if max(grid.shape) > LONGEST_AXIS or np.prod(grid.shape) > MOST_VOXELS:
        raise InputError(
            f"{subject(image, 'The image')} is {sized(grid.sizes)}, and the watershed takes at "
            f"most {LONGEST_AXIS} voxels along an axis and {MOST_VOXELS} in all. Choose a region "
            "of interest."
        )
    return grid


@njit(cache=True, nogil=True)
def _measure(
    labels: NDArray[np.uint32], count: int
) -> tuple[NDArray[np.uint16], NDArray[np.uint32]]:
    """Return each basin's lowest and highest indices, and its size, one run of voxels at a time."""
    bounds = np.zeros((count, 2, 4), np.uint16)
    bounds[:, 0] = LONGEST_AXIS - 1
    sizes = np.zeros(count, np.uint32)
    width = labels.shape[3]
    ends = np.empty(width, np.uint16)
    for t, z, y in np.ndindex(labels.shape[:3]):
        row, runs = labels[t, z, y], np.uint32(0)
        for x in range(width - 1):
            ends[runs] = x
            runs += np.uint32(row[x] != row[x + 1])
        ends[runs] = width - 1
        start = 0
        for end in ends[: runs + 1]:
            basin = row[end]
            low, high = (t, z, y, start), (t, z, y, np.int64(end))
            for axis in range(4):
                bounds[basin, 0, axis] = min(bounds[basin, 0, axis], np.uint16(low[axis]))
                bounds[basin, 1, axis] = max(bounds[basin, 1, axis], np.uint16(high[axis]))
            sizes[basin] += end + 1 - start
            start = end + 1
    return bounds, sizes


@njit(cache=True, nogil=True)
def _relabel(labels: NDArray[np.uint32], numbers: NDArray[np.uint32]) -> None:
    for at in range(labels.size):
        labels[at] = numbers[labels[at]]
