"""Bring arrays onto one grid: without loss where that is possible, else only on request.

Equal shapes prove nothing, and xarray's own alignment silently drops voxels whose coordinates
differ by rounding. So every function of two arrays starts here, and then computes in NumPy.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.grid import GRID_DIMS, ROUNDING, WORLD_ORDER, Grid
from silversmith.image import DIMS, LABELLED, labelled_part, on_grid, subject
from silversmith.phrases import counted

_SPACE = GRID_DIMS[1:]
_REMEDY = "Check that both belong to this scan, or resample one onto the other (--resample)."


class GridMismatchError(InputError):
    """Two arrays cannot share a grid without resampling."""


def match(array: xr.DataArray, like: xr.DataArray) -> xr.DataArray:
    """Return `array` on the grid of `like`, by permuting, flipping, padding and cropping only.

    Masks and labels are padded with background, and cropped only where they are background.
    Other images must cover `like`.

    Raises
    ------
    InputError
        If that would lose or move anything. The message gives the offset.
    """
    names = subject(array, "The array"), subject(like, "the image")
    target = Grid.of(like)
    placement = _place(Grid.of(array), target, names)
    moved = _move(array, placement, target)
    if moved.shape == array.shape and not placement.first.any():
        return moved
    if array.dtype.kind in "bu":
        lost = np.count_nonzero(array.values) - np.count_nonzero(moved.values)
        if lost:
            raise GridMismatchError(f"{names[0]} has {lost} voxels outside {names[1]}. {_REMEDY}")
    elif (placement.first > 0).any() or (placement.stop < target.full_shape[1:]).any():
        raise GridMismatchError(f"{names[0]} covers only a part of {names[1]}. {_REMEDY}")
    return moved


def common_grid(arrays: Sequence[xr.DataArray]) -> list[xr.DataArray]:
    """Return masks or labels on one grid: that of the largest, grown to hold cropped ones.

    Among equally large arrays, the first gives the orientation.
    """
    grids = [Grid.of(array) for array in arrays]
    names = [subject(array, f"Mask {number}") for number, array in enumerate(arrays, 1)]
    anchor = max(range(len(arrays)), key=lambda index: arrays[index].size)
    placements = [
        _place(grid, grids[anchor], (name, names[anchor]))
        for grid, name in zip(grids, names, strict=True)
    ]
    first = np.min([placement.first for placement in placements], axis=0)
    extent = np.max([placement.stop for placement in placements], axis=0) - first
    sizes = grids[anchor].sizes
    sizes |= {d: int(n) for d, n in zip(_SPACE, extent, strict=True) if n > 1 or d in sizes}
    target = grids[anchor].window(dict(zip(_SPACE, first, strict=True)), sizes)
    return [
        _move(array, replace(placement, first=placement.first - first), target)
        for array, placement in zip(arrays, placements, strict=True)
    ]


def adopt_grid(array: xr.DataArray, like: xr.DataArray) -> xr.DataArray:
    """As `match`, but a picture without geometry takes that of `like` where their shapes agree."""
    source, target = Grid.of(array), Grid.of(like)
    if source.unit == "mm" and target.unit == "mm":
        return match(array, like)
    if source.full_shape != target.full_shape:
        raise _other_shape(
            source, target, (subject(array, "The array"), subject(like, "the image"))
        )
    return _move(array, _Placement.unmoved(source), target)


def resample(array: xr.DataArray, like: xr.DataArray) -> xr.DataArray:
    """Interpolate `array` onto the grid of `like`: nearest for masks and labels, else linear.

    This is lossy. What lies outside `array` becomes 0.
    """
    from scipy.ndimage import affine_transform

    source, target = Grid.of(array), Grid.of(like)
    _check_comparable(source, target, (subject(array, "The array"), subject(like, "the image")))
    discrete = array.dtype.kind in "bu" and "c" not in array.dims
    to_source = _index_map(target, source)

    def interpolate(values: NDArray[Any]) -> NDArray[Any]:
        dtype = values.dtype if discrete or values.dtype == bool else np.float32
        result = np.zeros((*target.full_shape, values.shape[-1]), dtype)
        for phase, channel in product(range(len(values)), range(values.shape[-1])):
            affine_transform(
                values[phase, ..., channel],
                to_source,
                output=result[phase, ..., channel],
                order=1 if dtype == np.float32 else 0,
                mode="grid-constant",
            )
        return result

    part = labelled_part(array)
    if part is not None:
        part = interpolate(_five_axes(np.broadcast_to(part, array.shape), array))
    return _rebuild(array, interpolate(_five_axes(array.values, array)), part, target)


@dataclass(frozen=True)
class _Placement:
    """Where an array lies on another's lattice. Each field runs along the other's z, y, x."""

    axes: NDArray[np.intp]
    signs: NDArray[np.intp]
    first: NDArray[np.intp]
    shape: NDArray[np.intp]

    @classmethod
    def unmoved(cls, grid: Grid) -> "_Placement":
        return cls(np.arange(3), np.ones(3, int), np.zeros(3, int), np.array(grid.full_shape[1:]))

    @property
    def stop(self) -> NDArray[np.intp]:
        return self.first + self.shape


def _index_map(source: Grid, target: Grid) -> NDArray[np.float64]:
    """The 4x4 matrix from one grid's indices ``(z, y, x, 1)`` to another's."""
    order = [2, 1, 0, 3]
    return np.linalg.solve(target.affine, source.affine)[np.ix_(order, order)].astype(float)


def _place(source: Grid, target: Grid, names: tuple[str, str]) -> _Placement:
    _check_comparable(source, target, names)
    mapping = _index_map(source, target)
    steps, offset = mapping[:3, :3], mapping[:3, 3]
    shape, target_shape = np.array(source.full_shape[1:]), np.array(target.full_shape[1:])
    axes = np.abs(steps / np.abs(steps).max(axis=0)).argmax(axis=1)
    signs = np.where(steps[range(3), axes] < 0, -1, 1)
    lattice_steps = np.eye(3)[axes] * signs[:, None]
    drift = np.abs(steps - lattice_steps) @ (shape - 1)
    if len(set(axes)) < 3 or drift.max() > ROUNDING:
        raise _other_lattice(source, target, axes, names)

    first = offset + np.minimum(0, signs * (shape[axes] - 1))
    placement = _Placement(axes, signs, np.rint(first).astype(int), shape[axes])
    same_shape = (placement.shape == target_shape).all()
    if not same_shape and "px" in (source.unit, target.unit):
        raise _other_shape(source, target, names)
    # A crop has another shape and overlaps its whole. Anything else that is offset has moved.
    overlaps = (placement.first < target_shape).all() and (placement.stop > 0).all()
    shift = first - placement.first if overlaps and not same_shape else first
    if np.abs(shift).max() > ROUNDING:
        raise _shifted(shift, target, names)
    return placement


def _check_comparable(source: Grid, target: Grid, names: tuple[str, str]) -> None:
    phases, target_phases = source.full_shape[0], target.full_shape[0]
    if phases != target_phases:
        raise InputError(
            f"{names[0]} has {counted(phases, 'time point')} and {names[1]} has {target_phases}. "
            "Select the same ones from both."
        )
    # Drawing tools often drop the time step, so phases pair by index unless both clocks agree.
    step = target.spacing["t"]
    if abs(source.spacing["t"] - step) < ROUNDING * step < abs(source.start - target.start):
        raise InputError(
            f"{names[0]} starts at {source.start:g} s and {names[1]} at {target.start:g} s. "
            "Select the same time points from both."
        )
    if source.unit != target.unit and not np.allclose(source.affine, target.affine):
        raise InputError(
            f"{names[0]} is in {source.unit} and {names[1]} is in {target.unit}. If the picture "
            "was drawn on that image, read it with like= to give it the image's geometry."
        )


def _other_shape(source: Grid, target: Grid, names: tuple[str, str]) -> InputError:
    shapes = [" x ".join(map(str, grid.shape)) for grid in (source, target)]
    return InputError(
        f"{names[0]} is {shapes[0]} and {names[1]} is {shapes[1]}, and a picture has no position "
        "to align them by. Check that both belong to this scan."
    )


def _shifted(shift: NDArray[np.float64], target: Grid, names: tuple[str, str]) -> InputError:
    distance = np.linalg.norm(target.affine[:3, :3] @ shift[::-1])
    along = " and ".join(dim for dim, by in zip(_SPACE, shift, strict=True) if abs(by) > ROUNDING)
    return GridMismatchError(
        f"{names[0]} lies {distance:.3g} {target.unit} from {names[1]} along {along}. {_REMEDY}"
    )


def _other_lattice(
    source: Grid, target: Grid, axes: NDArray[np.intp], names: tuple[str, str]
) -> InputError:
    steps = np.array([source.spacing[_SPACE[axis]] for axis in axes])
    target_steps = np.array([target.spacing[dim] for dim in _SPACE])
    apart = np.abs(steps - target_steps) * (np.array(source.full_shape[1:])[axes] - 1)
    if len(set(axes)) == 3 and (apart > ROUNDING * target_steps).any():
        worst, unit = apart.argmax(), target.unit
        return GridMismatchError(
            f"{names[0]} has a spacing of {steps[worst]:.6g} {unit} along {_SPACE[worst]} and "
            f"{names[1]} of {target_steps[worst]:.6g} {unit}, which puts their far voxels "
            f"{apart[worst]:.3g} {unit} apart. {_REMEDY}"
        )
    nearest = np.abs(target.direction.T @ source.direction).max(axis=0).clip(max=1)
    lengths = [source.spacing[dim] * (source.sizes.get(dim, 1) - 1) for dim in WORLD_ORDER]
    angles = np.arccos(nearest)
    return GridMismatchError(
        f"{names[0]} is turned by {np.degrees(angles.max()):.3g}° against {names[1]}, which puts "
        f"their far voxels {(angles * lengths).max():.3g} {target.unit} apart. {_REMEDY}"
    )


def _five_axes(values: NDArray[Any], array: xr.DataArray) -> NDArray[Any]:
    order = [array.dims.index(dim) for dim in DIMS if dim in array.dims]
    absent = [axis for axis, dim in enumerate(DIMS) if dim not in array.dims]
    return np.expand_dims(values.transpose(order), absent)


def _move(array: xr.DataArray, placement: _Placement, target: Grid) -> xr.DataArray:
    shape = np.array(target.full_shape[1:])
    low = placement.first.clip(0, shape)
    high = placement.stop.clip(0, shape)

    def move(values: NDArray[Any]) -> NDArray[Any]:
        turned = _five_axes(values, array).transpose(0, *placement.axes + 1, 4)
        turned = np.flip(turned, tuple(np.flatnonzero(placement.signs < 0) + 1))
        kept = turned[:, *map(slice, low - placement.first, high - placement.first)]
        if (high - low == shape).all():
            return kept
        padded = np.zeros((len(kept), *shape, kept.shape[-1]), kept.dtype)
        padded[:, *map(slice, low, high)] = kept
        return padded

    part = labelled_part(array)
    if part is not None:
        part = move(np.broadcast_to(part, array.shape))
    return _rebuild(array, move(array.values), part, target)


def _rebuild(
    array: xr.DataArray, values: NDArray[Any], part: NDArray[np.bool_] | None, target: Grid
) -> xr.DataArray:
    """Put five-axis values on `target`, with the array's name, attrs and drawn part."""
    shape = (*target.shape, array.sizes["c"]) if "c" in array.dims else target.shape
    result = on_grid(values.reshape(shape), target).rename(array.name).assign_attrs(array.attrs)
    if part is None:
        return result
    # The drawn part is a set of whole slices or phases, so it keeps only the dims it varies along.
    drawn = xr.Variable(target.dims, part.reshape(target.shape))
    for dim in reversed(target.dims):
        if (drawn.any(dim) == drawn.all(dim)).all():
            drawn = drawn.any(dim)
    return result.assign_coords({LABELLED: drawn})
