"""Where a sample is bright, dark, calm or busy: coarse in space, but fine across the border.

A layout is a table over (z, y, x, shell), where a shell is a band of signed distance. It works
like a bilateral grid with distance in place of intensity, so averaging never crosses the border.
Read at another shape's distances, it gives that shape the sample's edge.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.extent import Box
from silversmith.synthesis.distance import Field
from silversmith.synthesis.tiling import Plane
from silversmith.threads import map_threads, run_slabs

REACH = 24
"""Pixels from the border, beyond which distance no longer matters."""

GUIDES = 3
"""The values of a scene that precede its structures: the signed distance, and its two slopes."""

_MIDDLE = 14
_SHELLS = 2 * _MIDDLE + 1
_BEND = 10.0
"""Shells are half a pixel thick at the border, and four times that at this distance."""
_GAIN = _MIDDLE * (_BEND + REACH) / REACH
_TRUSTED_SHELLS = 3.0
"""A structure is shown in full this many shells from its own, and fades out by twice as many."""
_FADE = 32
_GONE = 0.9999
_PRIOR = 0.02
"""The share of a cell's pixels that the wider average counts for."""


@dataclass(frozen=True)
class View:
    """Where the pixel (y, x) of a new slice lies in a sample: at ``rows[y] + columns[x]``.

    `overshoot` tells how far beyond the sample's last slice the new one lies, in pixels.
    """

    depth: float
    rows: NDArray[np.float32]
    columns: NDArray[np.float32]
    overshoot: float = 0.0


@dataclass(frozen=True)
class Layout:
    """A table of (z, y, x, shell, value), its cells' size in voxels, and the values far beyond."""

    table: NDArray[np.float32]
    cell: NDArray[np.float64]
    distant: NDArray[np.float32]

    @classmethod
    def fit(cls, values: NDArray[np.float32], level: Field, cell: NDArray[np.float64]) -> Self:
        """Average (z, y, x, value) over each cell and shell; where few lie, over wider areas."""
        shape = (*(np.ceil((np.array(level.shape) - 1) / cell).astype(int) + 1), _SHELLS)
        sums = np.zeros((*shape, values.shape[-1] + 1))
        _collect(np.ascontiguousarray(values), np.ascontiguousarray(level), 1 / cell, sums)
        totals = sums.sum(axis=(0, 1, 2))
        seen = np.flatnonzero(totals[:, -1] > min(1.0, totals[:, -1].max() / 2))
        means = totals[seen, :-1] / totals[seen, -1:]
        table = np.stack([np.interp(range(_SHELLS), seen, mean) for mean in means.T], axis=-1)
        prior, counted = _PRIOR * cell[0] * cell[1], sums.astype(np.float32)
        wide, near = map_threads(
            lambda width: ndimage.gaussian_filter(counted, width, axes=(0, 1, 2)), (2.5, 0.7)
        )
        for blurred, weight in ((wide, prior / 4), (near, prior)):
            table = (blurred[..., :-1] + weight * table) / (blurred[..., -1:] + weight)
        outermost = table[:, :, :, -1]
        rim = np.concatenate([outermost[:, [0, -1]], outermost.swapaxes(1, 2)[:, [0, -1]]], axis=2)
        distant = np.median(rim, axis=(0, 1, 2))
        return cls(np.ascontiguousarray(table, np.float32), cell, distant.astype(np.float32))

    def with_spreads(self, squares: "Layout") -> Self:
        """Append the roots of another layout's values."""
        table = np.concatenate([self.table, np.sqrt(squares.table)], axis=-1)
        return type(self)(table, self.cell, np.append(self.distant, np.sqrt(squares.distant)))

    def at_own_voxels(self, level: Field) -> NDArray[np.float32]:
        """Read the table back over the sample that it was fitted to."""
        rows, columns = (
            np.outer(np.arange(size), way).astype(np.float32)
            for size, way in zip(level.shape[1:], np.eye(2), strict=True)
        )
        whole, blank = (slice(0, None),) * 2, np.zeros((*level.shape[1:], GUIDES), np.float32)
        slices = [
            self.read(View(z, rows, columns), blank, whole, own, 2.0)[0]
            for z, own in enumerate(level)
        ]
        return np.stack(slices)

    def read(
        self, view: View, scene: Plane, window: Box, distance: Field, w: float
    ) -> tuple[Plane, Plane, Field]:
        """Look up a new slice, whose signed distances are given within a window.

        The scene's structures are added to as many of the table's values. Return those, the other
        values, and how far the structures were trusted at each pixel.
        """
        table = between_slices(self.table, view.depth / self.cell[0])
        shape, values = (len(view.rows), len(view.columns)), table.shape[-1]
        first = scene.shape[-1] - GUIDES or values
        maps = (
            np.empty((*shape, first), np.float32),
            np.empty((*shape, values - first), np.float32),
            np.empty(shape, np.float32),
        )
        arguments: tuple[Any, ...] = table, np.float32(1 / self.cell[1]), self.distant, scene
        arguments += view.rows, view.columns, np.float32(view.overshoot)
        arguments += np.ascontiguousarray(distance), window[0].start, window[1].start
        arguments += np.float32(w), *maps
        run_slabs(
            partial(_look_up, *arguments),
            shape[0],
            grain=1 + 40_000 // shape[1],
        )
        return maps


def between_slices(stack: NDArray[np.float32], depth: float) -> NDArray[np.float32]:
    """Interpolate a stack along its first axis."""
    lower, share = int(depth), np.float32(depth % 1)
    if not share or lower + 1 >= len(stack):
        return np.ascontiguousarray(stack[lower])
    return np.ascontiguousarray(stack[lower] + share * (stack[lower + 1] - stack[lower]))


@njit(cache=True, nogil=True, inline="always")
def _shell(distance: np.float32) -> np.float32:
    place = np.float32(_MIDDLE) + np.float32(_GAIN) * distance / (np.float32(_BEND) + abs(distance))
    return min(max(place, np.float32(0)), np.float32(_SHELLS - 1.001))


@njit(cache=True, nogil=True, inline="always")
def _mirrored(place: np.float32, last: np.float32) -> np.float32:
    if not 0 <= place < last:
        place = abs(place - (last + last) * np.rint(place / (last + last)))
    return min(place, last * np.float32(0.999999))


@njit(cache=True, nogil=True, inline="always")
def _blend(
    flat: NDArray[np.float32],
    at: np.uint64,
    steps: tuple[np.uint64, np.uint64],
    down: np.float32,
    right: np.float32,
) -> np.float32:
    """Interpolate between an element and those one step below and beside it."""
    below, beside = steps
    upper = flat[at] + right * (flat[at + beside] - flat[at])
    lower = flat[at + below] + right * (flat[at + below + beside] - flat[at + below])
    return upper + down * (lower - upper)  # type: ignore[no-any-return]


@njit(cache=True, nogil=True, inline="always")
def _locate(
    y: np.float32, x: np.float32, steps: tuple[np.uint64, np.uint64]
) -> tuple[np.uint64, np.float32, np.float32]:
    row, column = np.int32(y), np.int32(x)
    at = np.uint64(row) * steps[0] + np.uint64(column) * steps[1]
    return at, y - np.float32(row), x - np.float32(column)


@njit(cache=True, nogil=True)
def _collect(
    values: NDArray[np.float32], level: Field, scale: NDArray[np.float64], sums: NDArray[np.float64]
) -> None:
    for z, y, x in np.ndindex(level.shape):
        cell = sums[round(z * scale[0]), round(y * scale[1]), round(x * scale[2])]
        place = _shell(np.float32(level[z, y, x]))
        lower, share = int(place), place - int(place)
        for c in range(values.shape[3]):
            cell[lower, c] += (1 - share) * values[z, y, x, c]
            cell[lower + 1, c] += share * values[z, y, x, c]
        cell[lower, -1] += 1 - share
        cell[lower + 1, -1] += share


@njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def _look_up(
    table: NDArray[np.float32],
    to_cells: np.float32,
    distant: NDArray[np.float32],
    scene: Plane,
    rows: NDArray[np.float32],
    columns: NDArray[np.float32],
    overshoot: np.float32,
    distance: Field,
    top: int,
    left: int,
    w: np.float32,
    first: Plane,
    others: Plane,
    trusted: Field,
    start: int,
    stop: int,
) -> None:
    # Flat arrays and unsigned indices spare the checks for negative ones: this is the hot loop.
    cells, pixels, values = table.ravel(), scene.ravel(), np.uint64(table.shape[3])
    by_cell = np.uint64(table[0].size), np.uint64(table[0, 0].size)
    by_pixel = np.uint64(scene[0].size), np.uint64(scene.shape[2])
    last_y, last_x = np.float32(scene.shape[0] - 1), np.float32(scene.shape[1] - 1)
    zero, one, two, reach = np.float32(0), np.float32(1), np.float32(2), np.float32(REACH)
    for y in range(start, stop):
        in_window = 0 <= y - top < distance.shape[0]
        for x in range(len(columns)):
            d = reach
            if in_window and 0 <= x - left < distance.shape[1]:
                d = distance[y - top, x - left]
            # The two pixels on each side of the measured edge are stretched to w.
            if abs(d) < w:
                d *= two / w
            elif abs(d) < reach:
                d = np.copysign(reach - (reach - abs(d)) * (reach - two) / (reach - w), d)
            sy, sx = rows[y, 0] + columns[x, 0], rows[y, 1] + columns[x, 1]
            # Beyond its edges the sample is mirrored, and fades before its object would recur.
            astray = max(overshoot, -sy, -sx, sy - last_y, sx - last_x)
            faded = min(astray / np.float32(_FADE), max(d, zero) / reach, one)
            if faded > _GONE:
                trusted[y, x] = 0
                for c in range(first.shape[2]):
                    first[y, x, c] = distant[c]
                for c in range(others.shape[2]):
                    others[y, x, c] = distant[first.shape[2] + c]
                continue
            sy, sx = _mirrored(sy, last_y), _mirrored(sx, last_x)
            at, down, right = _locate(sy, sx, by_pixel)
            own = _blend(pixels, at, by_pixel, down, right)
            if abs(d) < reach:
                # Slide along the sample's normal, so that its border meets the new one.
                wanted = own + (one - abs(d) / reach) * (d - own)
                for _ in range(2):
                    slope_y = _blend(pixels, at + np.uint64(1), by_pixel, down, right)
                    slope_x = _blend(pixels, at + np.uint64(2), by_pixel, down, right)
                    sy = _mirrored(sy + (wanted - own) * slope_y, last_y)
                    sx = _mirrored(sx + (wanted - own) * slope_x, last_x)
                    at, down, right = _locate(sy, sx, by_pixel)
                    own = _blend(pixels, at, by_pixel, down, right)
            place, trust = np.float32(_SHELLS - 1), one
            if min(d, own) < reach:
                place = _shell(d)
                mismatch = abs(_shell(own) - place) / np.float32(_TRUSTED_SHELLS)
                trust = min(max(two - mismatch, zero), one)
            trusted[y, x] = trust * (one - faded)
            cell, cell_down, cell_right = _locate(sy * to_cells, sx * to_cells, by_cell)
            cell += np.uint64(np.int32(place)) * values
            outward = place - np.float32(np.int32(place))
            for c in range(table.shape[3]):
                value = _blend(cells, cell + np.uint64(c), by_cell, cell_down, cell_right)
                if outward:
                    beyond = cell + values + np.uint64(c)
                    outer = _blend(cells, beyond, by_cell, cell_down, cell_right)
                    value += outward * (outer - value)
                if c + GUIDES < scene.shape[2]:
                    structure = at + np.uint64(c + GUIDES)
                    value += trust * _blend(pixels, structure, by_pixel, down, right)
                value += faded * (distant[c] - value)
                if c < first.shape[2]:
                    first[y, x, c] = value
                else:
                    others[y, x, c - first.shape[2]] = value
