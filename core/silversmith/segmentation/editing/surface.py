"""A structure's surface for display, made without holding the GIL."""

import math

import numpy as np
from numpy.typing import NDArray

from silversmith.contour.cubes import count_triangles, march
from silversmith.contour.mesh import Mesh
from silversmith.contour.outline import from_indices
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.segmentation.editing.patch import Patch


def surface(patch: Patch, grid: Grid, *, most_triangles: float = 300_000) -> Mesh:
    """Return the smoothed surface of one volume's voxels, as (z, y, x) along the grid's axes.

    A picture gives a slab one pixel thick. Where there would be more than `most_triangles`,
    the finest axes are sampled more coarsely.
    """
    if "t" in grid.dims and len(patch.inside) > 1:
        raise InputError("The structure spans several time points. Choose one, as in {'t': 0}.")
    space = patch.box[-len(grid.spatial_dims) :]
    sides = dict.fromkeys("zyx", slice(0, 1)) | dict(zip(grid.spatial_dims, space, strict=True))
    sizes = {dim: side.stop - side.start for dim, side in sides.items()}
    if not patch.inside.size:
        return Mesh(np.empty((0, 3)), np.empty((0, 3), np.int32))
    window = grid.window({dim: side.start for dim, side in sides.items()}, sizes)
    volume = patch.inside.reshape(window.shape)
    spacing = np.array([grid.spacing[dim] for dim in "zyx"])
    cell, steps = spacing.min(), np.ones(3, int)
    while (count := count_triangles(inside := _sampled(volume, steps))) > most_triangles:
        cell *= max(1.2, math.sqrt(count / most_triangles))
        steps = np.maximum(1, np.round(cell / spacing)).astype(int)
    edges, faces = march(inside)
    indices = (edges[:, :3] - np.eye(3)[edges[:, 3]] / 2 - 1) * steps
    return Mesh(from_indices(indices + _first(volume, steps), window), faces).smoothed()


def _first(volume: NDArray[np.bool_], steps: NDArray[np.int64]) -> NDArray[np.int64]:
    """Centre the samples in the volume, so that none of its sides is favoured."""
    return np.asarray((np.array(volume.shape) - 1) % steps // 2)


def _sampled(volume: NDArray[np.bool_], steps: NDArray[np.int64]) -> NDArray[np.bool_]:
    samples = volume[*map(slice, _first(volume, steps), volume.shape, steps)]
    return np.ascontiguousarray(np.pad(samples, 1))
