"""Where a sample is bright, dark, calm or busy: coarse in space, but fine across the border.

A layout is a table over (z, y, x, shell), where a shell is a band of signed distance. It works
like a bilateral grid with distance in place of intensity, so averaging never crosses the border.
Read at another shape's distances, it gives that shape the sample's edge and surroundings.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.metrics.extent import Box
from silversmith.synthesis.distance import Field
from silversmith.synthesis.tiling import Plane

REACH = 24
"""Pixels from the border, beyond which distance no longer matters."""

_MIDDLE = 14
_SHELLS = 2 * _MIDDLE + 1
_BEND = 10.0
"""Shells are half a pixel thick at the border, and four times that at this distance."""
_GAIN = _MIDDLE * (_BEND + REACH) / REACH

KNOBS = {"cell": 0.3, "blur": 0.7, "prior": 0.02, "wide": 2.5}


@dataclass(frozen=True)
class Pose:
    """The centre of a (z, y, x) shape, its spread along z, and its covariance within slices."""

    centre: NDArray[np.float64]
    depth: float
    spread: NDArray[np.float64]

    @classmethod
    def of(cls, weights: NDArray[Any]) -> Self:
        by_slice, footprint = weights.sum(axis=(1, 2)), weights.sum(axis=0)
        z, points = np.arange(len(weights)), np.nonzero(footprint)
        centre = [np.average(z, weights=by_slice), *np.average(points, 1, footprint[points])]
        depth = np.sqrt(np.average((z - centre[0]) ** 2, weights=by_slice) + 1 / 12)
        spread = np.cov(points, aweights=footprint[points], bias=True) + np.eye(2) / 12
        return cls(np.array(centre), float(depth), spread)

    @property
    def radius(self) -> float:
        """The radius of a disc that is as spread out."""
        return float(2 * np.linalg.det(self.spread) ** 0.25)


@dataclass(frozen=True)
class Layout:
    """A table of (z, y, x, shell, value), and the size of its cells in voxels."""

    table: NDArray[np.float32]
    cell: NDArray[np.float64]

    @classmethod
    def fit(cls, values: NDArray[np.float32], level: Field, cell: NDArray[np.float64]) -> Self:
        """Average (z, y, x, value) over each cell and shell; where few lie, over wider areas."""
        shape = (*(np.rint((np.array(level.shape) - 1) / cell).astype(int) + 1), _SHELLS)
        sums = np.zeros((*shape, values.shape[-1] + 1))
        _collect(np.ascontiguousarray(values), np.ascontiguousarray(level), 1 / cell, sums)
        totals = sums.sum(axis=(0, 1, 2))
        seen = np.flatnonzero(totals[:, -1] > min(1.0, totals[:, -1].max() / 2))
        means = totals[seen, :-1] / totals[seen, -1:]
        table = np.stack([np.interp(range(_SHELLS), seen, mean) for mean in means.T], axis=-1)
        prior = KNOBS["prior"] * cell[0] * cell[1]
        for width, weight in ((KNOBS["wide"], prior / 4), (KNOBS["blur"], prior)):
            blurred = ndimage.gaussian_filter(sums.astype(np.float32), width, axes=(0, 1, 2))
            table = (blurred[..., :-1] + weight * table) / (blurred[..., -1:] + weight)
        return cls(table.astype(np.float32), cell)

    def at_own_voxels(self, level: Field) -> NDArray[np.float32]:
        """Read the table back over the sample that it was fitted to."""
        whole, same = (slice(0, None), slice(0, None)), np.eye(2, 3)
        return np.stack(
            [self.read(z, same, own.shape, whole, own, 2.0) for z, own in enumerate(level)]
        )

    def read(
        self,
        z: float,
        mapping: NDArray[np.float64],
        shape: tuple[int, ...],
        window: Box,
        distance: Field,
        w: float,
    ) -> Plane:
        """Look up a slice. `mapping` takes its (y, x, 1) to the sample's, mirrored at the ends."""
        lower, upper, share = _between(np.float32(z / self.cell[0]), len(self.table))
        table = self.table[lower] + share * (self.table[upper] - self.table[lower])
        out = np.empty((*shape, table.shape[-1]), np.float32)
        to_cells = (mapping / self.cell[1:, None]).astype(np.float32)
        corner = window[0].start, window[1].start
        _look_up(table, to_cells, np.ascontiguousarray(distance), *corner, np.float32(w), out)
        return out


@njit(cache=True, nogil=True, inline="always")
def _shell(distance: np.float32) -> tuple[int, np.float32]:
    """The shell below a distance, and the share of the way to the next."""
    place = np.float32(_MIDDLE) + np.float32(_GAIN) * distance / (np.float32(_BEND) + abs(distance))
    place = min(max(place, np.float32(0)), np.float32(_SHELLS - 1))
    lower = min(int(place), _SHELLS - 2)
    return lower, place - np.float32(lower)


@njit(cache=True, nogil=True)
def _between(place: np.float32, count: int) -> tuple[int, int, np.float32]:
    """The two cells about a place, and the share of the second. The table mirrors at its ends."""
    last = np.float32(count - 1)
    place = abs(place)
    if place > last:
        if count == 1:
            return 0, 0, np.float32(0)
        place = abs(place - (last + last) * np.rint(place / (last + last)))
    lower = min(int(place), count - 1)
    return lower, min(lower + 1, count - 1), place - np.float32(lower)


@njit(cache=True, nogil=True)
def _collect(
    values: NDArray[np.float32], level: Field, scale: NDArray[np.float64], sums: NDArray[np.float64]
) -> None:
    for z, y, x in np.ndindex(level.shape):
        cell = sums[round(z * scale[0]), round(y * scale[1]), round(x * scale[2])]
        lower, share = _shell(level[z, y, x])
        for c in range(values.shape[3]):
            cell[lower, c] += (1 - share) * values[z, y, x, c]
            cell[lower + 1, c] += share * values[z, y, x, c]
        cell[lower, -1] += 1 - share
        cell[lower + 1, -1] += share


@njit(cache=True, nogil=True)
def _look_up(
    table: NDArray[np.float32],
    to_cells: NDArray[np.float32],
    distance: Field,
    top: int,
    left: int,
    w: np.float32,
    out: Plane,
) -> None:
    two = np.float32(2)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            d = np.float32(REACH)
            if 0 <= y - top < distance.shape[0] and 0 <= x - left < distance.shape[1]:
                d = distance[y - top, x - left]
            # The two pixels on each side of the measured edge are stretched to w.
            d = d * two / w if abs(d) < w else d + (two - w if d >= 0 else w - two)
            s, outer = _shell(d)
            fy, fx = np.float32(y), np.float32(x)
            y0, y1, down = _between(
                to_cells[0, 0] * fy + to_cells[0, 1] * fx + to_cells[0, 2], table.shape[0]
            )
            x0, x1, right = _between(
                to_cells[1, 0] * fy + to_cells[1, 1] * fx + to_cells[1, 2], table.shape[1]
            )
            for c in range(out.shape[2]):
                a = table[y0, x0, s, c] + outer * (table[y0, x0, s + 1, c] - table[y0, x0, s, c])
                b = table[y0, x1, s, c] + outer * (table[y0, x1, s + 1, c] - table[y0, x1, s, c])
                e = table[y1, x0, s, c] + outer * (table[y1, x0, s + 1, c] - table[y1, x0, s, c])
                f = table[y1, x1, s, c] + outer * (table[y1, x1, s + 1, c] - table[y1, x1, s, c])
                upper, lower = a + right * (b - a), e + right * (f - e)
                out[y, x, c] = upper + down * (lower - upper)
