"""Where an array's elements lie in the patient, as a value."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from silversmith.errors import InputError

GRID_DIMS = ("t", "z", "y", "x")
WORLD_ORDER = ("x", "y", "z")
"""The dims that the columns of `Grid.direction` and `Grid.affine` stand for."""

FRAME = "frame"
"""The scalar coordinate whose value holds the direction and unit. Attrs would get lost."""

ROUNDING = 0.01
"""The share of a voxel that headers may lose to rounding."""


@dataclass(frozen=True, eq=False)
class Grid:
    """The sampling of an image in space and time. Colour channels are no part of it.

    Attributes
    ----------
    dims
        An ordered subset of ``t, z, y, x``.
    shape
        The length of each dim.
    spacing
        The positive step along all four of ``t, z, y, x``, in seconds and in `unit`. A dim that
        the grid lacks keeps the step of the volume that it was cut from, or 1.
    origin
        The position (LPS) of the first voxel's centre.
    direction
        Unit columns: the way (LPS) that x, y and z run. Sheared for a tilted gantry.
    unit
        ``"mm"``, or ``"px"`` for an uncalibrated picture.
    start
        The time of the first phase, in seconds.
    positioned
        False for an array that has lost its position, so that `origin` and `direction` say nothing.
    """

    dims: tuple[str, ...]
    shape: tuple[int, ...]
    spacing: Mapping[str, float]
    origin: NDArray[np.float64]
    direction: NDArray[np.float64]
    unit: str = "mm"
    start: float = 0.0
    positioned: bool = True

    def __post_init__(self) -> None:
        if self.dims != tuple(dim for dim in GRID_DIMS if dim in self.dims):
            raise InputError(f"The axes are {self.dims}. Use t, z, y and x, once each, in order.")
        if self.unit not in ("mm", "px"):
            raise InputError(f"The unit is {self.unit!r}. Use 'mm' or 'px'.")
        for dim, step in self.spacing.items():
            if dim not in GRID_DIMS or not 0 < step < np.inf:
                raise InputError(
                    f"The spacing along {dim} is {step}. Give positive numbers for t, z, y or x."
                )
        if self.origin.shape != (3,) or not np.isfinite(self.origin).all():
            raise InputError(f"The origin is {self.origin}. Give three finite numbers.")
        if self.direction.shape != (3, 3) or not abs(np.linalg.det(self.direction)) > 1e-3:
            raise InputError("The axes' directions do not span space. Check the image's header.")

    @classmethod
    def create(
        cls,
        dims: Sequence[str],
        shape: Sequence[int],
        *,
        spacing: Mapping[str, float] | None = None,
        origin: ArrayLike | None = None,
        direction: ArrayLike | None = None,
        unit: str | None = None,
        start: float = 0.0,
        positioned: bool = True,
    ) -> Self:
        """A grid with defaults filled in: in mm where a spacing in space is given, else in px."""
        given = {dim: float(step) for dim, step in (spacing or {}).items()}
        columns = np.eye(3) if direction is None else np.array(direction, dtype=float)
        return cls(
            dims=tuple(dims),
            shape=tuple(map(int, shape)),
            spacing=dict.fromkeys(GRID_DIMS, 1.0) | given,
            origin=np.zeros(3) if origin is None else np.array(origin, dtype=float),
            direction=columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-30),
            unit=unit or ("mm" if given.keys() - {"t"} else "px"),
            start=float(start),
            positioned=positioned,
        )

    @classmethod
    def of(cls, array: xr.DataArray) -> Self:
        """Derive the grid from an array's coordinates, however it has been sliced or flipped."""
        coords = array.coords.variables
        frame = json.loads(coords[FRAME].item()) if FRAME in coords else {}
        steps = dict.fromkeys(GRID_DIMS, 1.0) | frame.get("spacing", {})
        first = dict.fromkeys(GRID_DIMS, 0.0)
        for dim in GRID_DIMS:
            if dim in coords and coords[dim].size:
                centres = np.atleast_1d(coords[dim].values).astype(float)
                first[dim] = centres[0]
                steps[dim] = _step(dim, centres, nominal=steps[dim])
        axes = np.array(frame.get("direction", np.eye(3)))
        dims = [dim for dim in GRID_DIMS if dim in array.dims]
        return cls.create(
            dims,
            [array.sizes[dim] for dim in dims],
            spacing={dim: abs(step) for dim, step in steps.items()},
            origin=axes @ [first[dim] for dim in WORLD_ORDER],
            direction=axes * np.sign([steps[dim] for dim in WORLD_ORDER]),
            unit=frame.get("unit", "px"),
            start=first["t"],
            positioned=frame.get("positioned", False) and all(dim in coords for dim in WORLD_ORDER),
        )

    def coords(self) -> dict[str, Any]:
        """The xarray coordinates that put an array on this grid."""
        along_axes = np.linalg.solve(self.direction, self.origin)
        first = {"t": self.start} | dict(zip(WORLD_ORDER, along_axes, strict=True))
        frame = {
            "direction": self.direction.tolist(),
            "unit": self.unit,
            "spacing": dict(self.spacing),  # a single slice has no second centre to measure to
            "positioned": self.positioned,
        }
        centres = {
            dim: first[dim] + self.spacing[dim] * np.arange(size)
            for dim, size in self.sizes.items()
        }
        # One phase of a series keeps its time, as xarray's own selection does.
        scalars = {dim: at for dim, at in first.items() if dim != "t" or at}
        return scalars | centres | {FRAME: json.dumps(frame)}

    @property
    def sizes(self) -> dict[str, int]:
        return dict(zip(self.dims, self.shape, strict=True))

    @property
    def spatial_dims(self) -> tuple[str, ...]:
        return tuple(dim for dim in self.dims if dim != "t")

    @property
    def full_shape(self) -> tuple[int, ...]:
        """The shape as ``(t, z, y, x)``, with 1 for each dim that the grid lacks."""
        return tuple(self.sizes.get(dim, 1) for dim in GRID_DIMS)

    @property
    def affine(self) -> NDArray[np.float64]:
        """The 4x4 matrix from indices ``(x, y, z, 1)`` to positions (LPS)."""
        affine = np.eye(4)
        affine[:3, :3] = self.direction * [self.spacing[dim] for dim in WORLD_ORDER]
        affine[:3, 3] = self.origin
        return affine

    @property
    def basis(self) -> NDArray[np.float64]:
        """One row for each of `spatial_dims`: the move (LPS) that one index step makes."""
        return self.affine[:3, [WORLD_ORDER.index(dim) for dim in self.spatial_dims]].T

    @property
    def voxel_size(self) -> float:
        """The volume of a voxel, or the area of a pixel, exact under shear."""
        axes = self.direction[:, [WORLD_ORDER.index(dim) for dim in self.spatial_dims]]
        upright = math.prod(self.spacing[dim] for dim in self.spatial_dims)
        return upright * math.sqrt(np.linalg.det(axes.T @ axes))

    def window(self, first: Mapping[str, int], sizes: Mapping[str, int]) -> Self:
        """The grid on this lattice that starts at the spatial indices `first` and has `sizes`."""
        corner = self.affine @ [*(first.get(dim, 0) for dim in WORLD_ORDER), 1]
        dims = tuple(dim for dim in GRID_DIMS if dim in sizes)
        return replace(self, dims=dims, shape=tuple(sizes[dim] for dim in dims), origin=corner[:3])

    @property
    def plane(self) -> Self:
        """The grid of the first slice, on which the polygons of any slice lie."""
        return self.window({}, {dim: self.sizes.get(dim, 1) for dim in "yx"})

    def to_dict(self) -> dict[str, Any]:
        """The grid as JSON values."""
        return {
            "dims": list(self.dims),
            "shape": list(self.shape),
            "spacing": dict(self.spacing),
            "origin": self.origin.tolist(),
            "direction": self.direction.tolist(),
            "unit": self.unit,
            "start": self.start,
            "positioned": self.positioned,
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        return cls.create(**values)


def _step(dim: str, centres: NDArray[np.float64], *, nominal: float) -> float:
    if len(centres) == 1:
        return nominal
    step = float(centres[-1] - centres[0]) / (len(centres) - 1)
    # Phases may be picked freely, since nothing is measured between them in mm.
    even = dim == "t" or np.abs(np.diff(centres) - step).max() <= ROUNDING * abs(step)
    if not even or not 0 < abs(step) < np.inf:
        raise InputError(
            f"The coordinates along {dim} are not evenly spaced. Select a regular range, and crop "
            "or pad with silversmith.match."
        )
    # Subtracting coordinates loses the last digits, which the declared spacing still has.
    return float(np.copysign(nominal, step)) if abs(abs(step) - nominal) < 1e-9 * nominal else step
