"""Signed distance to the border of a mask: negative inside, and cut off at a limit.

Both metrics are separable, so one kernel that works along one axis serves every dimension. A
slice depends only on the slices within the limit, which lets a preview skip all the others.
"""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.threads import run_slabs

Field = NDArray[np.float32]

_STAIRCASE_BLUR = 0.8
_ALL = slice(None)
_LEAST = np.float32(0.05)


def manhattan_distance(mask: NDArray[np.bool_], limit: float, axes: Sequence[int]) -> Field:
    """Measure the Manhattan distance to the paper's contour map, plus half an element.

    The map is two elements thick, so its two layers lie at -0.5 and 0.5 and the border between.
    """
    level = np.where(mask, np.float32(-limit), np.float32(limit))
    # A diagonal neighbour is on the contour map too, so the first step on each axis is free.
    costs = np.arange(math.ceil(limit), dtype=np.float32)
    for axis in axes:
        level = _relax(level, axis, along=costs, across=costs + np.float32(0.5))
    return level


def planar_distance(mask: NDArray[np.bool_], limit: float) -> Field:
    """Measure the Euclidean distance within each slice to the outline, without its staircase."""
    level = np.where(mask, np.float32(-limit), np.float32(limit))
    for axis in (mask.ndim - 2, mask.ndim - 1):
        level = extend_distance(level, limit, axis=axis)
    smooth = ndimage.gaussian_filter(level, _STAIRCASE_BLUR, axes=(-2, -1), radius=2)
    return np.where(mask, np.minimum(smooth, -_LEAST), np.maximum(smooth, _LEAST))


def extend_distance(
    level: Field, limit: float, *, axis: int, step: float = 1.0, keep: slice = _ALL
) -> Field:
    """Let a Euclidean distance reach along one more axis, and return the part `keep` of it."""
    gaps = np.arange(1, reach(limit, step) + 1, dtype=np.float32) * np.float32(step)
    along, across = gaps**2, (gaps - np.float32(step / 2)) ** 2
    squared = _relax(level * np.abs(level), axis, along=along, across=across, keep=keep)
    return np.copysign(np.sqrt(np.abs(squared)), squared)


def reach(limit: float, step: float = 1.0) -> int:
    """Count the elements along an axis that can lie within the limit."""
    return math.ceil(limit / step + 0.5)


def _relax(level: Field, axis: int, *, along: Field, across: Field, keep: slice = _ALL) -> Field:
    """Lower each distance to that of a neighbour on the axis, plus the cost of going there."""
    if axis == level.ndim - 1:
        # The kernel vectorises over the axes that follow, so there must be some.
        turned = _relax(level.swapaxes(-1, -2), axis - 1, along=along, across=across)
        return turned.swapaxes(-1, -2)
    before, length, after = level.shape[:axis], level.shape[axis], level.shape[axis + 1 :]
    lines = np.ascontiguousarray(level).reshape(math.prod(before), length, -1)
    kept = range(length)[keep]
    out = np.empty((len(lines), len(kept), lines.shape[2]), np.float32)
    run_slabs(
        lambda start, stop: _relax_rows(lines, along, across, kept.start, out, start, stop),
        len(lines) * len(kept),
        grain=1 + 20_000 // lines.shape[2],
    )
    return out.reshape(*before, len(kept), *after)


@njit(cache=True, nogil=True, fastmath=True)
def _relax_rows(
    lines: Field, along: Field, across: Field, first: int, out: Field, start: int, stop: int
) -> None:
    _, length, width = lines.shape
    best = np.empty(width, np.float32)
    for row in range(start, stop):
        block, index = row // out.shape[1], first + row % out.shape[1]
        here = lines[block, index]
        for x in range(width):
            best[x] = abs(here[x])
        for other in range(max(index - len(along), 0), min(index + len(along) + 1, length)):
            if other == index:
                continue
            there = lines[block, other]
            onward, crossing = along[abs(other - index) - 1], across[abs(other - index) - 1]
            for x in range(width):
                same_side = (there[x] < 0) == (here[x] < 0)
                best[x] = min(best[x], abs(there[x]) + onward if same_side else crossing)
        result = out[block, index - first]
        for x in range(width):
            result[x] = -best[x] if here[x] < 0 else best[x]
