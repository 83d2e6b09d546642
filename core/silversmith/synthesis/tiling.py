"""Lay periodic tiles over a slice, and turn the painted slice into the library's data type."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Plane = NDArray[np.float32]
"""One slice, as (y, x, channel)."""

ONCE = np.ones(1, np.float32)


def tiled(
    tile: Plane, shape: tuple[int, ...], offsets: NDArray[np.int64], weights: NDArray[np.float32]
) -> Plane:
    """Cover (height, width) with a weighted sum of copies of a tile, each shifted by (y, x)."""
    channels = tile.shape[2]
    out = np.zeros((shape[0], shape[1] * channels), np.float32)
    starts = np.ascontiguousarray(offsets.reshape(-1, 2) % tile.shape[:2] * (1, channels))
    _add_copies(tile.reshape(len(tile), -1), starts, weights, out)
    return out.reshape(*shape, channels)


def store(grey: Plane, texture: Plane, out: NDArray[Any]) -> int:
    """Write eq. 4 into `out`: add, round, clip and cast. Return how many values were clipped."""
    total = grey + texture
    clipped = 0
    if out.dtype.kind != "f":
        limits = np.iinfo(out.dtype)
        highest = np.float32(limits.max)
        if int(highest) > limits.max:
            highest = np.nextafter(highest, np.float32(0))
        clipped = _round_and_clip(total.reshape(-1), np.float32(limits.min), highest)
    out[...] = total
    return clipped


@njit(cache=True, nogil=True)
def _add_copies(
    tile: NDArray[np.float32],
    starts: NDArray[np.int64],
    weights: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None:
    rows, period = tile.shape
    for y in range(len(out)):
        for copy in range(len(weights)):
            row, weight = tile[(y + starts[copy, 0]) % rows], weights[copy]
            done, start = 0, starts[copy, 1]
            while done < out.shape[1]:
                count = min(period - start, out.shape[1] - done)
                source, target = row[start : start + count], out[y, done : done + count]
                for x in range(count):
                    target[x] += weight * source[x]
                done, start = done + count, 0


@njit(cache=True, nogil=True)
def _round_and_clip(values: NDArray[np.float32], lowest: np.float32, highest: np.float32) -> int:
    clipped = 0
    for index in range(len(values)):
        rounded = np.rint(values[index])
        kept = lowest if rounded < lowest else highest if rounded > highest else rounded
        clipped += kept != rounded
        values[index] = kept
    return clipped
