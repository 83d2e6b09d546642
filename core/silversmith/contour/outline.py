"""What polygons and meshes share.

An outline's coordinates are those of its grid's own axes, in mm or px, with columns in the
order of the dims: (y, x) or (z, y, x).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from silversmith.contour.fill import fill
from silversmith.contour.nearest import SimplexTree
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.image import on_grid
from silversmith.threads import cached_property

Floats = NDArray[np.float64]

_POINTS_AT_ONCE = 1 << 20


def from_indices(indices: ArrayLike, grid: Grid) -> Floats:
    """Convert voxel indices along the grid's spatial dims into an outline's coordinates."""
    first, steps = _lattice(grid)
    return np.asarray(first + steps * np.asarray(indices, dtype=float))


def to_indices(points: ArrayLike, grid: Grid) -> Floats:
    """Convert an outline's coordinates into fractional voxel indices."""
    first, steps = _lattice(grid)
    return np.asarray((np.asarray(points, dtype=float) - first) / steps)


def checked_points(points: ArrayLike, columns: int, subject: str) -> Floats:
    """Return a copy of the points as a table of floats, or refuse them."""
    try:
        table = np.array(points, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        table = np.empty(0)
    if table.ndim != 2 or table.shape[1] != columns or not np.isfinite(table).all():
        raise InputError(f"{subject} must be rows of {columns} finite numbers. Check each row.")
    return table


class Outline(ABC):
    """A closed boundary made of segments or triangles."""

    vertices: Floats

    @property
    @abstractmethod
    def simplices(self) -> Floats:
        """The corners of each segment or triangle, as (simplex, corner, axis)."""

    @abstractmethod
    def moved(self, transform: Callable[[Floats], Floats]) -> Self:
        """Return the outline with `transform` applied to its table of vertices."""

    @cached_property
    def _index(self) -> SimplexTree:
        return SimplexTree(self.simplices)

    def distance(self, points: ArrayLike, *, within: float = np.inf) -> Floats:
        """Return the exact distance from each point to the boundary, capped at `within`."""
        table = checked_points(points, self.vertices.shape[1], "The points")
        if not len(self.vertices):
            return np.full(len(table), float(within))
        return self._index.query(table, within=within)[0]

    def rasterize(self, grid: Grid) -> xr.DataArray:
        """Return the mask of the voxels whose centres lie inside."""
        if "t" in grid.dims or len(grid.dims) != self.vertices.shape[1]:
            raise InputError(
                f"The outline has {self.vertices.shape[1]} axes and the grid has {grid.dims}. "
                "Use a polygon on one slice, and a mesh on one volume."
            )
        return on_grid(fill(to_indices(self.simplices, grid), grid.shape), grid)

    def signed_distance(self, grid: Grid, *, within: float = np.inf) -> xr.DataArray:
        """Return each voxel centre's distance, negative inside. A small `within` is quicker."""
        inside = self.rasterize(grid).values
        distances = np.full(grid.shape, within, np.float32)
        if len(self.vertices):
            corners = [self.vertices.min(axis=0) - within, self.vertices.max(axis=0) + within]
            low, high = to_indices(corners, grid).clip(0, np.array(grid.shape) - 1)
            near = distances[*map(slice, low.astype(int), high.astype(int) + 1)]
            step = max(1, _POINTS_AT_ONCE // near[0].size)
            for start in range(0, len(near), step):
                part = near[start : start + step]
                indices = np.indices(part.shape).reshape(part.ndim, -1).T + low.astype(int)
                indices[:, 0] += start
                points = from_indices(indices, grid)
                part[...] = self._index.query(points, within=within)[0].reshape(part.shape)
        return on_grid(np.negative(distances, out=distances, where=inside), grid)


def _lattice(grid: Grid) -> tuple[Floats, Floats]:
    coords = grid.coords()
    first = [coords[dim][0] for dim in grid.spatial_dims]
    return np.array(first), np.array([grid.spacing[dim] for dim in grid.spatial_dims])
