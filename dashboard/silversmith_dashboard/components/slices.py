"""Cutting slices for the browser, from arrays or from images that are computed on demand."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.extent import Box
from silversmith.grid import Grid
from silversmith_dashboard.components.planes import describe_planes

Index = Mapping[str, int]
"""Where a slice lies: an index for every dim but the two that it spans."""


@dataclass(frozen=True)
class LazyImage:
    """An image whose slices are computed when they are looked at.

    Attributes
    ----------
    grid
        The grid of the whole image.
    compute
        Given an index such as ``{"t": 0, "z": 3}``, returns that slice, colour last. It is only
        asked for the plane in which the image is stored, and is called on a worker thread.
    """

    grid: Grid
    compute: Callable[[Index], NDArray[Any]]


def describe_grid(grid: Grid, *, all_planes: bool = True) -> dict[str, Any]:
    """What the browser needs to lay out a grid. A new key tells it to start afresh."""
    planes = describe_planes(grid)
    return {
        "key": secrets.token_hex(4),
        "sizes": grid.sizes,
        "spacing": {dim: grid.spacing[dim] for dim in grid.dims},
        "unit": grid.unit,
        "planes": planes if all_planes else planes[:1],
    }


def check_index(grid: Grid, index: object) -> Index:
    """Return an index that the browser sent, if it names a slice of `grid`."""
    if (
        isinstance(index, dict)
        and all(type(i) is int and 0 <= i < grid.sizes.get(dim, 0) for dim, i in index.items())
        and len(spanned_dims(grid, index)) == 2
        and "t" not in spanned_dims(grid, index)
    ):
        return index
    raise InputError("The image has no such slice. Reload the page.")


def spanned_dims(grid: Grid, index: Index) -> tuple[str, ...]:
    """The dims along a slice's rows and columns."""
    return tuple(dim for dim in grid.dims if dim not in index)


def cut(source: xr.DataArray | LazyImage, index: Index) -> NDArray[Any]:
    """One slice. Of a memory-mapped array, only that much is read."""
    if isinstance(source, LazyImage):
        return np.asarray(source.compute(index))
    return source.variable.isel(index).transpose(..., *({"c"} & set(source.dims))).values


def tile(values: NDArray[Any], *, top: int = 0, left: int = 0) -> dict[str, Any]:
    """A slice, or a part of one, as the browser draws it."""
    rows, columns, *colour = values.shape
    extent = {"rows": rows, "columns": columns, "top": top, "left": left}
    return {"values": values, "channels": colour[0] if colour else 1, **extent}


def sparse_tile(values: NDArray[Any], *, top: int = 0, left: int = 0) -> dict[str, Any]:
    """As `tile`, without the margin of zeros, so that a small structure costs little."""
    rows, columns = np.flatnonzero(values.any(axis=1)), np.flatnonzero(values.any(axis=0))
    if not rows.size:
        return tile(values[:0, :0])
    kept = values[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return tile(kept, top=top + int(rows[0]), left=left + int(columns[0]))


def slice_of_box(grid: Grid, box: Box, index: Index) -> tuple[Index, dict[str, int]] | None:
    """A slice's index within a box, and the box's ``top`` and ``left`` in it; None if it misses."""
    sides = dict(zip(grid.dims, box, strict=True))
    if not all(sides[dim].start <= at < sides[dim].stop for dim, at in index.items()):
        return None
    top, left = (sides[dim].start for dim in spanned_dims(grid, index))
    return {dim: at - sides[dim].start for dim, at in index.items()}, {"top": top, "left": left}
