"""Outlines of masks and of the zero level of smooth fields."""

from itertools import accumulate
from typing import Any

import numpy as np
import xarray as xr
from contourpy import contour_generator
from numpy.typing import NDArray

from silversmith.contour.cubes import march
from silversmith.contour.mesh import Mesh
from silversmith.contour.outline import Floats, from_indices
from silversmith.contour.polygon import Polygon
from silversmith.errors import InputError
from silversmith.extent import padded_box
from silversmith.grid import Grid
from silversmith.image import check_mask

Contour = Polygon | Mesh | tuple[Polygon | Mesh, ...]
"""The boundary of a shape. Where the grid has time, one outline for each time point."""

# Vertices keep this share of a step from voxel centres, so that filling gives the mask back.
_CLEARANCE = 1e-3


def trace(mask: xr.DataArray) -> Contour:
    """Return the outline that runs halfway between a mask's voxels and their outer neighbours.

    Rasterizing it gives the mask back exactly.

    Examples
    --------
    >>> import silversmith as ss
    >>> trace(ss.as_mask(np.ones((2, 3)), "yx", spacing={"y": 2, "x": 2})).area
    22.0
    """
    mask = check_mask(mask)
    return trace_level(mask.values, Grid.of(mask))


def phases(contour: Contour) -> tuple[Polygon | Mesh, ...]:
    """Return a contour's outline for each time point; without time, its only one."""
    return contour if isinstance(contour, tuple) else (contour,)


def trace_level(field: NDArray[Any], grid: Grid) -> Contour:
    """Return the outline of where a field on `grid` is positive, interpolated between voxels."""
    if "t" in grid.dims:
        return tuple(trace_phase(phase, grid) for phase in field)
    return trace_phase(field, grid)


def trace_phase(field: NDArray[Any], grid: Grid) -> Polygon | Mesh:
    """As `trace_level`, for one time point."""
    if field.ndim < 2:
        raise InputError("The image is a single row, which has no outline. Give a slice or volume.")
    inside = field if field.dtype == bool else field > 0
    # The outer neighbours' heights place the vertices.
    box = padded_box(inside, [1] * inside.ndim)
    field, corner = field[box], np.array([side.start - 1 for side in box])
    inside = np.ascontiguousarray(np.pad(inside[box], 1))
    # Repeating the border puts the outline of a shape that reaches it half a voxel beyond.
    heights = None if field.dtype == bool else np.pad(np.abs(field), 1, mode="edge")
    if field.ndim == 2:
        vertices, ends = _rings(inside, heights)
        return Polygon(np.split(from_indices(vertices + corner, grid), ends)[:-1], oriented=True)
    edges, faces = march(inside)
    return Mesh(from_indices(_crossings(edges[:, :3], edges[:, 3], heights) + corner, grid), faces)


def _rings(inside: NDArray[np.bool_], heights: NDArray[Any] | None) -> tuple[Floats, list[int]]:
    """Return the vertices of all rings, and where each ring ends."""
    # A level just above one half keeps pixels that touch only at a corner apart, as in 3D.
    lines = contour_generator(z=inside, line_type="Separate").lines(0.501)
    rings = [np.asarray(line)[:0:-1, ::-1] for line in lines]
    halfway = np.round(2 * np.concatenate([np.empty((0, 2)), *rings])) / 2
    axes = (halfway % 1).argmax(axis=1)
    vertices = _crossings(np.ceil(halfway).astype(np.int32), axes, heights)
    return vertices, list(accumulate(map(len, rings)))


def _crossings(
    voxels: NDArray[np.int32], axes: NDArray[Any], heights: NDArray[Any] | None
) -> Floats:
    """Place a vertex between each voxel and the one before it along its axis."""
    back = np.eye(voxels.shape[1], dtype=np.int32)[axes]
    if heights is None:
        return np.asarray(voxels - back / 2)
    here, before = heights[*voxels.T].astype(float), heights[*(voxels - back).T]
    share = (here / (here + before)).clip(_CLEARANCE, 1 - _CLEARANCE)
    return np.asarray(voxels - back * share[:, None])
