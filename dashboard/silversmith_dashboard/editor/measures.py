"""What the editor says of a structure: its size and, against a reference, its errors."""

import math
from itertools import count
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.extent import bounding_box, joint_box
from silversmith.grid import Grid
from silversmith.image import LABELLED, labelled_part
from silversmith.metrics.compare import compare
from silversmith.segmentation.editing.patch import Patch, box_shape
from silversmith.segmentation.points import Point, section
from silversmith_dashboard.components.slices import Index, cut

_versions = count(1)


def describe_size(voxels: int, grid: Grid) -> tuple[str, str]:
    """Return what a number of voxels is called, and how much it is."""
    size, solid = voxels * grid.voxel_size, len(grid.spatial_dims) == 3
    if grid.unit == "px":
        return ("Volume", f"{voxels:,} voxels") if solid else ("Area", f"{voxels:,} px")
    if solid:
        return "Volume", f"{_figure(size / 1000)} mL"
    return "Area", f"{_figure(size)} mm²"


class Reference:
    """A mask on the image's grid that structures are scored against while they are drawn."""

    def __init__(self, mask: xr.DataArray) -> None:
        self.mask = mask
        self.version = next(_versions)
        self._grid = Grid.of(mask)
        self._box = bounding_box(mask.values)
        self._drawn_phases = [phase.any() for phase in mask.values.reshape(self._grid.full_shape)]

    def scores(self, patch: Patch, at: Point) -> dict[str, str]:
        """Return the Dice and HD95 of one time point's voxels."""
        if self._is_undrawn(at):
            return {"Reference": self._where_drawn()}
        within = section(at, self._grid)
        boxes = [self._box, patch.box if patch.inside.size else None]
        # A margin keeps a structure one slice thick from being taken for a flat picture.
        box = tuple(
            limit if dim == "t" else slice(max(side.start - 1, 0), min(side.stop + 1, limit.stop))
            for dim, side, limit in zip(
                self._grid.dims, joint_box(boxes) or within, within, strict=True
            )
        )
        reference = self.mask[box]
        drawn = labelled_part(reference)
        if drawn is not None and not drawn.any():
            return {"Reference": "Not drawn here"}
        values = np.zeros(box_shape(box), bool)
        if patch.inside.size:
            corner = tuple(slice(-side.start, None) for side in box)
            values[patch.placed(corner).box] = patch.inside
        result = compare(reference.copy(data=values), reference)
        return {
            "Dice": f"{result.dice:.3f}" if math.isfinite(result.dice) else "–",
            "HD95": f"{_figure(result.hd95)} {result.unit}" if math.isfinite(result.hd95) else "–",
        }

    def errors(self, kind: str, drawn: NDArray[Any], index: Index) -> NDArray[np.bool_]:
        """Return a slice's ``"excess"`` or ``"missed"`` voxels, where the reference was drawn."""
        if self._is_undrawn(index):
            return np.zeros(drawn.shape, bool)
        truth = cut(self.mask, index)
        wrong: NDArray[np.bool_] = drawn > truth if kind == "excess" else drawn < truth
        part = labelled_part(self.mask.isel(index)) if LABELLED in self.mask.coords else None
        return wrong if part is None else wrong & part

    def _where_drawn(self) -> str:
        """Name the time points, counted from 1 as on the slider, if they fit the panel."""
        times = (np.flatnonzero(self._drawn_phases) + 1).tolist()
        return (
            f"Only at time {', '.join(map(str, times))}"
            if 0 < len(times) <= 3
            else "Not drawn here"
        )

    def _is_undrawn(self, at: Point) -> bool:
        """As for `compare`, a time point that holds nothing was not drawn."""
        return "t" in at and not self._drawn_phases[int(at["t"])]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
