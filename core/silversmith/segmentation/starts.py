"""Where a segmenter begins, and the blurred image that it looks at."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.alignment import match
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.image import check_mask, subject
from silversmith.segmentation.padded import step_weights
from silversmith.segmentation.points import Point, point_list, voxel

Start = Point | Sequence[Point] | xr.DataArray
"""A point inside the object, several points, or a mask."""


def start_mask(start: Start | None, image: xr.DataArray) -> NDArray[np.bool_]:
    """Return the voxels of a start; without one, the image's centre.

    A time point that has no start of its own takes that of the nearest one.
    """
    grid = Grid.of(image)
    if isinstance(start, xr.DataArray):
        mask = match(check_mask(start, "The start"), image).values
        if not mask.any():
            raise InputError(f"{subject(start, 'The start')} is empty. Mark part of the object.")
    else:
        if start is None:
            start = {dim: size // 2 for dim, size in grid.sizes.items()}
        mask = np.zeros(grid.shape, bool)
        for point in point_list([start] if isinstance(start, Mapping) else start):
            mask[voxel({"t": 0, **point} if isinstance(point, Mapping) else point, grid)] = True
    if "t" not in grid.dims:
        return mask
    started = np.flatnonzero(mask.reshape(len(mask), -1).any(axis=1))
    nearest = np.abs(np.subtract.outer(np.arange(len(mask)), started)).argmin(axis=1)
    return np.asarray(mask[started[nearest]])


def blur_widths(grid: Grid, width: float) -> NDArray[np.float64]:
    """Return a width in steps of the finest spacing as steps along each dim, and none in time."""
    return width * step_weights(grid) * [dim != "t" for dim in grid.dims]


def blurred(image: xr.DataArray, width: float) -> NDArray[np.float32]:
    """Return the image after a Gaussian blur in space, always with a last axis of channels."""
    grid = Grid.of(image)
    values = image.values.astype(np.float32).reshape(*grid.shape, -1)
    widths = [*blur_widths(grid, width), 0]
    return ndimage.gaussian_filter(values, widths, mode="nearest", truncate=3, output=values)


def face_neighbors(dimensions: int, axes: Iterable[int]) -> NDArray[np.bool_]:
    """Return SciPy's structuring element for steps along some of the axes."""
    neighbors = np.zeros((3,) * dimensions, bool)
    for axis in axes:
        neighbors[tuple(slice(None) if each == axis else 1 for each in range(dimensions))] = True
    return neighbors


def parts_touching(mask: NDArray[np.bool_], start: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return the face-connected parts of a mask that share a voxel with the start."""
    labels = np.empty(mask.shape, np.int32)
    kept = np.zeros(ndimage.label(mask, output=labels) + 1, bool)
    kept[labels[start & mask]] = True
    return kept[labels]
