"""An image laid out so that one flat loop serves every dimension.

Each channel is one row of float32, with the border repeated once on every side. A neighbour is
then a fixed offset away, and differences across the border are zero without a test.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silversmith.grid import Grid
from silversmith.threads import cached_property, run_slabs

Singles = NDArray[np.float32]


def step_weights(grid: Grid) -> NDArray[np.float64]:
    """Return the finest spacing over each dim's own. A step in time counts as the finest."""
    finest = finest_spacing(grid)
    return np.array([1.0 if dim == "t" else finest / grid.spacing[dim] for dim in grid.dims])


def finest_spacing(grid: Grid) -> float:
    steps = [grid.spacing[dim] for dim in grid.spatial_dims if grid.sizes[dim] > 1]
    return min(steps, default=1.0)


@dataclass(frozen=True)
class Layout:
    """Where an image's voxels lie in the padded rows. Axes of length 1 are left out."""

    shape: tuple[int, ...]
    strides: NDArray[np.int64]
    weights: NDArray[np.float64]

    @classmethod
    def of(cls, grid: Grid) -> Self:
        axes = [axis for axis, size in enumerate(grid.shape) if size > 1] or [0]
        shape = tuple(grid.shape[axis] + 2 for axis in axes)
        strides = np.array([np.prod(shape[axis + 1 :], dtype=int) for axis in range(len(shape))])
        return cls(shape, strides, step_weights(grid)[axes])

    @property
    def span(self) -> tuple[int, int]:
        """The range of a row from its first real voxel to its last."""
        margin = int(self.strides.sum())
        return margin, int(np.prod(self.shape)) - margin

    def interior(self, rows: NDArray[Any]) -> NDArray[Any]:
        """View the real voxels, with channels last."""
        inner = rows.reshape(-1, *self.shape)[:, *[slice(1, -1)] * len(self.shape)]
        return np.moveaxis(inner, 0, -1)

    def pad(self, values: NDArray[Any]) -> Singles:
        """Return an image's values, with any channels last, as padded rows."""
        channels = values.size // int(np.prod([size - 2 for size in self.shape]))
        rows = np.empty((channels, int(np.prod(self.shape))), np.float32)
        inner = self.interior(rows)
        inner[...] = values.reshape(inner.shape)
        self.repeat_border(rows)
        return rows

    def repeat_border(self, rows: Singles) -> None:
        for axis in range(len(self.shape)):
            along = np.moveaxis(rows.reshape(-1, *self.shape), axis + 1, 0)
            along[0], along[-1] = along[1], along[-2]

    def squared_gradients(self, rows: Singles, scale: float) -> Singles:
        """Return each voxel's squared central differences, summed over axes and channels."""
        out = np.empty(np.prod([size - 2 for size in self.shape]), np.float32)
        self._differentiate(rows, scale, out)
        return out

    def mean_squared_gradient(self, rows: Singles, scale: float) -> float:
        sums = self._differentiate(rows, scale, np.empty(0, np.float32))
        return float(sums.mean()) / (self.shape[-1] - 2)

    @cached_property
    def _line_starts(self) -> NDArray[np.int64]:
        starts = np.ones(1, np.int64)
        for size, stride in zip(self.shape[:-1], self.strides[:-1], strict=True):
            starts = np.add.outer(starts, np.arange(1, size - 1) * stride).ravel()
        return starts

    def _differentiate(self, rows: Singles, scale: float, out: Singles) -> NDArray[np.float64]:
        weights = (self.weights * scale / 2).astype(np.float32)
        starts, width = self._line_starts, self.shape[-1] - 2
        sums = np.empty(len(starts))

        def work(start: int, stop: int) -> None:
            lines, written = slice(start, stop), out[start * width : stop * width]
            _differentiate(rows, self.strides, weights, starts[lines], width, sums[lines], written)

        run_slabs(work, len(starts), grain=(1 << 16) // width)
        return sums


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _differentiate(
    rows: Singles,
    strides: NDArray[np.int64],
    weights: Singles,
    starts: NDArray[np.int64],
    width: int,
    sums: NDArray[np.float64],
    out: Singles,
) -> None:
    """Sum the squared gradients of each line of voxels, and keep them if `out` has room."""
    spare = np.empty(width, np.float32)
    for line in range(starts.size):
        squares = out[line * width :] if out.size else spare
        squares[:width] = 0
        for channel in range(len(rows)):
            for axis in range(strides.size):
                weight = weights[axis]
                ahead = rows[channel, starts[line] + strides[axis] :]
                behind = rows[channel, starts[line] - strides[axis] :]
                for x in range(width):
                    slope = (ahead[x] - behind[x]) * weight
                    squares[x] += slope * slope
        total = np.float32(0)
        for x in range(width):
            total += squares[x]
        sums[line] = total
