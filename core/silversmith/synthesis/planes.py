"""Arrays as stacks of slices, (t, z, y, x), in pixels: the form that all of synthesis works in."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.alignment import adopt_grid
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.image import check_image, check_mask, labelled_part, subject
from silversmith.threads import run_slabs


def sliced_grid(array: xr.DataArray, role: str) -> Grid:
    """Return the grid of an array that has slices, that is the axes y and x."""
    if not {"y", "x"} <= set(array.dims):
        raise InputError(
            f"{subject(array, role)} has the axes {array.dims}. Silver standards are made of "
            "slices, so it needs y and x."
        )
    return Grid.of(array)


def image_planes(image: xr.DataArray) -> NDArray[Any]:
    """View an image as (t, z, y, x, channel)."""
    image = check_image(image)
    values = image.values.reshape(*sliced_grid(image, "The image").full_shape, -1)
    return values.view(np.uint8) if values.dtype == bool else values


def outlined_planes(
    image: xr.DataArray, mask: xr.DataArray
) -> tuple[NDArray[Any], NDArray[np.bool_], NDArray[np.bool_]]:
    """Return an image's planes, its mask on them, and which (t, z) slices were drawn."""
    planes = image_planes(image)
    mask = adopt_grid(check_mask(mask), image)
    inside = mask.values.reshape(planes.shape[:4])
    if not inside.any():
        raise InputError(f"{subject(mask, 'The mask')} is empty. Outline the object first.")
    if inside.all():
        raise InputError(f"{subject(mask, 'The mask')} fills its image. It needs an outside too.")
    return planes, inside, drawn_slices(mask)


def drawn_slices(mask: xr.DataArray) -> NDArray[np.bool_]:
    """Tell for each (t, z) whether that slice of a mask was drawn."""
    shape, part = Grid.of(mask).full_shape, labelled_part(mask)
    if part is None:
        return np.ones(shape[:2], bool)
    return np.asarray(part.any(axis=(-2, -1)) | np.zeros(mask.shape[:-2], bool)).reshape(shape[:2])


def slice_index(grid: Grid, position: Mapping[str, int]) -> tuple[int, int]:
    """Read (t, z) from a position, which may leave out any axis of length 1."""
    for dim, size in zip("tz", grid.full_shape, strict=False):
        if position.get(dim, 0 if size == 1 else None) not in range(size):
            raise InputError(
                f"The position along {dim} is {position.get(dim)}. Give an index from 0 to "
                f"{size - 1}."
            )
    return int(position.get("t", 0)), int(position.get("z", 0))


def slice_step(grid: Grid) -> float:
    """The distance between slices, in pixels."""
    return grid.spacing["z"] / min(grid.spacing["y"], grid.spacing["x"])


def evenly_chosen(items: Sequence[Any] | NDArray[Any], most: int) -> list[Any]:
    """Take at most `most` items, from the middles of equal parts of the sequence."""
    count = min(len(items), most)
    return [items[(2 * part + 1) * len(items) // (2 * count)] for part in range(count)]


def blurred(stack: NDArray[np.float32], sigma: float) -> NDArray[np.float32]:
    """Blur each slice of a (z, y, x, ...) stack."""
    out = np.empty(stack.shape, np.float32)
    run_slabs(
        lambda start, stop: ndimage.gaussian_filter(
            stack[start:stop], sigma, output=out[start:stop], axes=(1, 2), truncate=3
        ),
        len(stack),
    )
    return out


def frozen_copy(pixels: NDArray[Any], name: str) -> NDArray[Any]:
    """Copy pixels for a library, which must not change when their image does."""
    if pixels.dtype.kind not in "uif" or not np.isfinite(pixels).all():
        raise InputError(f"{name} has values that are not finite numbers. Replace them first.")
    copy = np.array(pixels, dtype=pixels.dtype.newbyteorder("="), order="C")
    copy.flags.writeable = False
    return copy


def pixel_grid(shape: Sequence[int]) -> Grid:
    """The grid of a slice whose coordinates are its indices."""
    return Grid.create("yx", shape)
