"""Positions and crops that users give as voxel indices by dim."""

from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.extent import Box
from silversmith.grid import Grid
from silversmith.phrases import sized

Point = Mapping[str, float]
"""Voxel indices by dim, such as ``{"z": 3, "y": 40, "x": 52}``. Voxel centres are whole."""

Crop = Mapping[str, Sequence[int]]
"""Half-open ranges of indices by dim, such as ``{"z": (10, 40)}``. Other dims are kept whole."""

MOST_POINTS = 100_000
_FAR = 1e6


def point_list(points: Sequence[Point]) -> Sequence[Point]:
    """Return a user's list of points, or refuse it."""
    if not isinstance(points, Sequence) or not 0 < len(points) <= MOST_POINTS:
        raise InputError(f"The points are {points!r:.80}. Give a list of 1 to {MOST_POINTS}.")
    return points


def positions(points: Sequence[Point], grid: Grid) -> NDArray[np.float64]:
    """Return a row of indices for each point, which may lie outside the image."""
    return np.array([_position(point, grid) for point in point_list(points)], dtype=float)


def voxel(point: Point, grid: Grid) -> tuple[int, ...]:
    """Return the voxel that a point lies in."""
    index = tuple(int(np.floor(value + 0.5)) for value in _position(point, grid))
    if not all(0 <= at < size for at, size in zip(index, grid.shape, strict=True)):
        raise InputError(
            f"The point {dict(point)} lies outside {sized(grid.sizes)}. Give voxel indices from 0."
        )
    return index


def section(at: Point, grid: Grid) -> Box:
    """Return the box that is one voxel thick along the dims of `at`, and whole along the others."""
    if not isinstance(at, Mapping):
        raise InputError(f"The position is {at!r}. Give indices by axis, such as {{'z': 3}}.")
    index = voxel(dict.fromkeys(grid.dims, 0) | dict(at), grid)
    return tuple(
        slice(first, first + 1) if dim in at else slice(0, size)
        for dim, first, size in zip(grid.dims, index, grid.shape, strict=True)
    )


def crop_box(crop: Crop, grid: Grid) -> Box:
    """Return a crop as slices."""
    for dim, ends in crop.items():
        whole = np.shape(ends) == (2,) and all(isinstance(end, int | np.integer) for end in ends)
        if not whole or not 0 <= ends[0] < ends[1] <= grid.sizes.get(dim, 0):
            raise InputError(
                f"The region of interest is {ends} along {dim}, and the image is "
                f"{sized(grid.sizes)}. Give the first index and the one after the last."
            )
    return tuple(slice(*map(int, crop.get(dim, (0, size)))) for dim, size in grid.sizes.items())


def _position(point: Point, grid: Grid) -> list[float]:
    # An axis of one voxel needs no index, and a viewer may give index 0 for an axis that is absent.
    if isinstance(point, Mapping) and not any(point[dim] for dim in point.keys() - grid.dims):
        values = [point.get(dim, 0 if size == 1 else np.nan) for dim, size in grid.sizes.items()]
        if all(isinstance(value, Real) and abs(value) < _FAR for value in values):
            return values
    raise InputError(f"The point is {point!r}. Give an index for each of {', '.join(grid.dims)}.")
