"""Texture without a Fourier transform: blocks of real tissue, joined along their best seams.

This is image quilting (Efros and Freeman, SIGGRAPH 2001) on a torus, so that the result tiles.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import ndimage

_CANDIDATES = 4
_FEWEST_PLACES = 16
_LARGEST_TILE = 256
_STRIDES = (32, 16, 8, 4, 2, 1)


@dataclass(frozen=True, eq=False)
class Swatches:
    """The places in some slices of real tissue from which square blocks may be cut.

    Attributes
    ----------
    planes
        The slices, as (slice, y, x, channel).
    corners
        One (slice, y, x) row for each block.
    stride
        How far apart blocks are laid. A block is half as large again, for the overlap.
    """

    planes: NDArray[np.float32]
    corners: NDArray[np.int64]
    stride: int

    @classmethod
    def within(
        cls, planes: NDArray[np.float32], region: NDArray[np.bool_], *, largest: int = 32
    ) -> "Swatches":
        """Take the largest blocks that suit a region, which must not be empty."""
        strides = {stride + stride // 2: stride for stride in _STRIDES if stride <= largest}
        side = roomiest_square(region, list(strides))
        corners = np.ascontiguousarray(np.argwhere(square_corners(region, side)))
        return cls(np.ascontiguousarray(planes), corners, strides[side])

    def quilt(self, extent: int, rng: np.random.Generator) -> NDArray[np.float32]:
        """Sew a new (y, x, channel) tile that covers `extent` pixels, or else repeats seldom."""
        side = min(max(1 << (extent - 1).bit_length(), 128), 64 * self.stride, _LARGEST_TILE)
        count = side // self.stride
        choices = self.corners[rng.integers(len(self.corners), size=(count, count, _CANDIDATES))]
        tile = np.zeros((side, side, self.planes.shape[-1]), np.float32)
        _sew(self.planes, choices, self.stride, tile)
        return tile


def roomiest_square(region: NDArray[np.bool_], sides: Sequence[int]) -> int:
    """Take the first of the falling sides at which squares can sample the region well."""
    enough = max(_FEWEST_PLACES, 0.15 * np.count_nonzero(region))
    fitting = (side for side in sides if np.count_nonzero(square_corners(region, side)) >= enough)
    return next(fitting, sides[-1])


def square_corners(region: NDArray[np.bool_], side: int) -> NDArray[np.bool_]:
    """Mark the first corner of each square that lies wholly in the region, slice by slice."""
    fits: NDArray[np.bool_] = ndimage.minimum_filter(
        region, side, mode="constant", origin=-(side // 2), axes=(-2, -1)
    )
    return fits


@njit(cache=True, nogil=True)
def _sew(
    planes: NDArray[np.float32], choices: NDArray[np.int64], stride: int, tile: NDArray[np.float32]
) -> None:
    count, overlap = len(choices), stride // 2
    side, wrap = stride + overlap, len(tile) - 1
    error, least = np.zeros((side, side), np.float32), np.zeros((side, side), np.float32)
    cuts = np.zeros((4, side), np.int64)
    costs = np.zeros((side, overlap), np.float32)
    for row in range(count):
        for column in range(count):
            # How far earlier blocks reach under this one: left, top, right, bottom.
            under = (
                overlap * (column > 0),
                overlap * (row > 0),
                overlap * (column == count - 1),
                overlap * (row == count - 1),
            )
            top, left, best, lowest = row * stride, column * stride, 0, np.inf
            for candidate in range(_CANDIDATES):
                corner = choices[row, column, candidate]
                mismatch = _compare(planes, corner, tile, top, left, under, error)
                if mismatch < lowest:
                    best, lowest, error, least = candidate, mismatch, least, error
            for edge in range(4):
                _cut(least, edge, under[edge], costs, cuts[edge])
            plane, y0, x0 = choices[row, column, best]
            for y in range(side):
                for x in range(cuts[0, y], side - cuts[2, y]):
                    if cuts[1, x] <= y < side - cuts[3, x]:
                        for c in range(tile.shape[2]):
                            value = planes[plane, y0 + y, x0 + x, c]
                            tile[(top + y) & wrap, (left + x) & wrap, c] = value


@njit(cache=True, nogil=True)
def _compare(
    planes: NDArray[np.float32],
    corner: NDArray[np.int64],
    tile: NDArray[np.float32],
    top: int,
    left: int,
    under: tuple[int, int, int, int],
    error: NDArray[np.float32],
) -> float:
    """Fill in the squared error over the overlap, and return its share of the energy there.

    The plain error would favour bland blocks, and the quilt would lose its contrast.
    """
    side, wrap = len(error), len(tile) - 1
    plane, y0, x0 = corner
    total, energy = 0.0, 1e-20
    for y in range(side):
        whole_row = y < under[1] or y >= side - under[3]
        for step in range(side if whole_row else under[0] + under[2]):
            x = step if whole_row or step < under[0] else side - 1 - (step - under[0])
            squared = np.float32(0)
            for c in range(tile.shape[2]):
                new = planes[plane, y0 + y, x0 + x, c]
                old = tile[(top + y) & wrap, (left + x) & wrap, c]
                squared += (new - old) ** 2
                energy += new * new + old * old
            error[y, x] = squared
            total += float(squared)
    return total / energy


@njit(cache=True, nogil=True)
def _cut(
    error: NDArray[np.float32],
    edge: int,
    width: int,
    costs: NDArray[np.float32],
    depths: NDArray[np.int64],
) -> None:
    """Find how deep the cheapest seam lies at each step along one edge of the block."""
    side = len(error)
    depths[:] = 0
    if width == 0:
        return
    for step in range(side):
        for depth in range(width):
            across = depth if edge < 2 else side - 1 - depth
            cost = error[across, step] if edge % 2 else error[step, across]
            if step:
                before = costs[step - 1]
                lower, upper = max(depth - 1, 0), min(depth + 1, width - 1)
                cost += min(before[lower], before[depth], before[upper])
            costs[step, depth] = cost
    lower, upper = 0, width - 1
    for step in range(side - 1, -1, -1):
        best = lower
        for depth in range(lower + 1, upper + 1):
            if costs[step, depth] < costs[step, best]:
                best = depth
        depths[step] = best
        lower, upper = max(best - 1, 0), min(best + 1, width - 1)
