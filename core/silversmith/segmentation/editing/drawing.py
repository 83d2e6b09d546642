"""The voxels under a brush stroke, and inside an outline."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silversmith.contour.fill import fill
from silversmith.errors import InputError
from silversmith.extent import Box
from silversmith.grid import Grid
from silversmith.segmentation.editing.patch import Patch, box_shape
from silversmith.segmentation.points import Point, positions

Floats = NDArray[np.float64]


def stroke(
    grid: Grid, points: Sequence[Point], radius: float, plane: Sequence[str] | None
) -> Patch:
    """Return the voxels whose centres lie within `radius` of a path, in the grid's unit.

    The tip is a disc in `plane`, or else a ball. A tip that is smaller than a voxel still marks
    the voxels that the path runs through.
    """
    if isinstance(radius, bool) or not isinstance(radius, Real) or not 0 < radius < np.inf:
        raise InputError(f"The brush's radius is {radius!r}. Give a positive size in {grid.unit}.")
    axes = spanned_axes(grid, plane)
    path = positions(points, grid)
    basis = grid.basis[[axis - ("t" in grid.dims) for axis in axes]]
    metric = basis @ basis.T
    reach = float(radius) * np.sqrt(np.diag(np.linalg.inv(metric)))
    box = _box_round(path, axes, reach, grid)
    inside = np.zeros(box_shape(box), bool)
    if inside.size:
        # The kernel sees three axes, of which a disc leaves the first unused.
        unused = 3 - len(axes)
        local = np.pad(path[:, axes] - [box[axis].start for axis in axes], [(0, 0), (unused, 0)])
        _sweep(
            inside.reshape((1,) * unused + tuple(inside.shape[axis] for axis in axes)),
            np.concatenate([local[:1], local]),
            np.pad(metric, (unused, 0)),
            np.pad(reach, (unused, 0)),
            float(radius),
        )
    return Patch(box, inside)


def outline(grid: Grid, points: Sequence[Point], plane: Sequence[str] | None) -> Patch:
    """Return the voxels whose centres lie inside a closed outline in one slice."""
    path = positions(points, grid)
    axes = spanned_axes(grid, grid.spatial_dims[-2:] if plane is None else plane)
    if len(path) < 3 or len(axes) != 2:
        raise InputError(f"The outline has {len(path)} points. Give 3 or more in one slice.")
    box = _box_round(path, axes, np.zeros(2), grid)
    shape = box_shape(box)
    if not all(shape):
        return Patch.empty(len(box))
    ring = path[:, axes] - [box[axis].start for axis in axes]
    segments = np.stack([ring, np.roll(ring, -1, axis=0)], axis=1)
    return Patch(box, fill(segments, tuple(shape[axis] for axis in axes)).reshape(shape))


def spanned_axes(grid: Grid, plane: Sequence[str] | None) -> list[int]:
    """Return the axes of a plane such as ``"yx"``, in order; without one, all axes in space."""
    if plane is None:
        return [grid.dims.index(dim) for dim in grid.spatial_dims]
    named = list(plane) if isinstance(plane, Sequence) else []
    axes = [grid.dims.index(dim) for dim in grid.spatial_dims if dim in named]
    if len(named) != 2 or len(axes) != 2:
        raise InputError(f"The plane is {plane!r}. Give two of {', '.join(grid.spatial_dims)}.")
    return axes


def _box_round(path: Floats, axes: list[int], reach: Floats, grid: Grid) -> Box:
    """Return the part of the image within reach of a path, which must stay in one slice."""
    margins = np.zeros(len(grid.dims))
    margins[axes] = reach
    low = np.floor(path.min(axis=0) - margins + 0.5)
    high = np.floor(path.max(axis=0) + margins + 0.5) + 1
    for axis, dim in enumerate(grid.dims):
        if axis not in axes and high[axis] - low[axis] > 1:
            raise InputError(f"The points differ along {dim}. Give them all the same {dim}.")
    low, high = low.clip(0, grid.shape).astype(int), high.clip(0, grid.shape).astype(int)
    return tuple(map(slice, low.tolist(), high.tolist()))


@njit(cache=True, nogil=True)
def _sweep(
    inside: NDArray[np.bool_], path: Floats, metric: Floats, reach: Floats, radius: float
) -> None:
    """Mark the capsule round each segment. `metric` turns steps in indices into squared length."""

    def dot(a: tuple[float, float, float], b: tuple[float, float, float]) -> float:
        total = 0.0
        for row in range(3):
            total += a[row] * (
                metric[row, 0] * b[0] + metric[row, 1] * b[1] + metric[row, 2] * b[2]
            )
        return total

    def span(at: int, axis: int) -> tuple[int, int]:
        low = min(path[at, axis], path[at + 1, axis]) - reach[axis] - 1e-6
        high = max(path[at, axis], path[at + 1, axis]) + reach[axis] + 1e-6
        return int(np.ceil(max(low, 0.0))), int(np.floor(min(high + 1, inside.shape[axis])))

    limit = radius * radius * (1 + 1e-9)
    for at in range(len(path) - 1):
        z0, y0, x0 = path[at, 0], path[at, 1], path[at, 2]
        step = path[at + 1, 0] - z0, path[at + 1, 1] - y0, path[at + 1, 2] - x0
        length = max(dot(step, step), 1e-30)
        (front, back), (top, bottom), (left, right) = span(at, 0), span(at, 1), span(at, 2)
        for z in range(front, back):
            for y in range(top, bottom):
                for x in range(left, right):
                    if not inside[z, y, x]:
                        offset = z - z0, y - y0, x - x0
                        along = dot(offset, step)
                        share = min(max(along / length, 0.0), 1.0)
                        gap = dot(offset, offset) - share * (2 * along - share * length)
                        inside[z, y, x] = gap <= limit
        samples = int(max(abs(step[0]), abs(step[1]), abs(step[2]))) + 1
        for sample in range(1, samples + 1):
            z = int(np.floor(z0 + step[0] * sample / samples + 0.5))
            y = int(np.floor(y0 + step[1] * sample / samples + 0.5))
            x = int(np.floor(x0 + step[2] * sample / samples + 0.5))
            if 0 <= z < inside.shape[0] and 0 <= y < inside.shape[1] and 0 <= x < inside.shape[2]:
                inside[z, y, x] = True
