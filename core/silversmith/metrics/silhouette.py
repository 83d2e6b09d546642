"""A mask made ready for measuring, so that one that is compared often is traced only once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from silversmith.extent import Box, bounding_box
from silversmith.grid import GRID_DIMS, Grid
from silversmith.metrics.drawn import Part
from silversmith.metrics.runs import Runs
from silversmith.metrics.surface import Points, surface_points
from silversmith.threads import cached_property

_SIDES = np.array([True, False, True])


@dataclass(frozen=True, eq=False)
class Phase:
    """One time point of a mask as (z, y, x), without what lies outside `drawn`."""

    values: NDArray[np.bool_]
    drawn: Part | None

    @cached_property
    def box(self) -> Box | None:
        return bounding_box(self.values)

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.values[self.box])) if self.box else 0

    @cached_property
    def surface(self) -> Points:
        if self.box is None:
            return np.empty((0, 3), np.int32)
        return surface_points(self.values, self.box, self._unknown(), self.size)

    @cached_property
    def runs(self) -> Runs:
        return Runs.of(self.values, self.box)

    def _unknown(self) -> NDArray[np.bool_] | None:
        """Mark what makes no surface: undrawn slices, and the two sides of a single slice."""
        shape, unknown = self.values.shape, None
        if self.drawn is not None:
            padding = [(1, 1) if size > 1 else (0, 0) for size in self.drawn.shape]
            unknown = np.pad(~self.drawn, padding, constant_values=True)
        if 1 in shape:
            sides = _SIDES.reshape([3 if axis == shape.index(1) else 1 for axis in range(3)])
            unknown = sides if unknown is None else unknown | sides
        return unknown


class Silhouette:
    """A mask's drawn time points, by their indices.

    Parameters
    ----------
    values
        The mask on `grid`, or within a `working_box` of it.
    part
        What was drawn, unless that is everything.
    """

    def __init__(self, values: NDArray[np.bool_], grid: Grid, part: Part | None) -> None:
        self.grid = grid
        parts = None if part is None else _four_axes(part, grid)
        self.phases: dict[int, Phase] = {}
        for t, volume in enumerate(_four_axes(values, grid)):
            if parts is None or (drawn := parts[t % len(parts)]).all():
                self.phases[t] = Phase(volume, None)
            elif drawn.any():
                self.phases[t] = Phase(volume & drawn, drawn)


def working_box(box: Box | None, grid: Grid, part: Part | None) -> Box:
    """Widen the box round some masks so that they measure the same within it as in the whole."""
    whole = [
        dim == "t" or (part is not None and part.shape[axis] > 1)
        for axis, dim in enumerate(grid.dims)
    ]
    sides = box or [slice(0, 1)] * len(whole)
    return tuple(
        slice(None) if keep else slice(max(side.start - 1, 0), side.stop + 1)
        for keep, side in zip(whole, sides, strict=True)
    )


def _four_axes(values: NDArray[np.bool_], grid: Grid) -> NDArray[np.bool_]:
    return values[tuple(slice(None) if dim in grid.dims else None for dim in GRID_DIMS)]
