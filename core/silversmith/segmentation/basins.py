"""Catchment basins by steepest descent over face neighbours.

Kernels see every image as (t, z, y, x). A voxel's way down is a code: 0 for none, then
``2 * axis + 1`` for a step back along an axis and ``2 * axis + 2`` for a step forward.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silversmith.threads import run_slabs

_ON_PLATEAU = 16
_WAY = _ON_PLATEAU - 1
_GRAIN = 1 << 16


def find_basins(
    heights: NDArray[np.float32], weights: NDArray[np.float64]
) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    """Label each voxel with the minimum that it drains to.

    A plateau drains whole over its steepest edge, and a flat minimum is one basin.

    Parameters
    ----------
    heights : ndarray
        A contiguous array of four dimensions.
    weights : ndarray
        The inverse length of a step along each axis.

    Returns
    -------
    labels : ndarray
        Basins, numbered from 0.
    minima : ndarray
        The height of each basin's lowest point.
    """
    flat = heights.reshape(-1)
    shape = np.array(heights.shape)
    strides = np.array([int(np.prod(shape[axis + 1 :])) for axis in range(4)])
    offsets = np.concatenate([[0], np.column_stack([-strides, strides]).ravel()])
    slopes = np.concatenate([[0.0], np.repeat(weights, 2)])
    ways = np.empty(flat.size, np.uint8)
    links = np.empty(flat.size, np.int32)
    width = heights.shape[3]

    def descend(start: int, stop: int) -> tuple[int, int]:
        _descend(flat, shape, offsets, slopes, ways, links, start, stop)
        _join_plateaus(flat, shape, offsets, slopes, ways, links, start, stop, False)
        return start, stop

    slabs = run_slabs(descend, flat.size // width, grain=max(1, _GRAIN // width))
    seam_rows = max(strides[shape > 1], default=0) // width
    for start, stop in slabs[1:]:
        seam_stop = min(start + seam_rows, stop)
        _join_plateaus(flat, shape, offsets, slopes, ways, links, start, seam_stop, True)
    minima = _number_minima(flat, offsets, ways, links)
    run_slabs(lambda start, stop: _follow(links, start, stop), flat.size, grain=_GRAIN)
    np.invert(links, out=links)
    return links.view(np.uint32).reshape(heights.shape), minima


@njit(cache=True, nogil=True, inline="always")
def _has_neighbor_row(
    shape: NDArray[np.int64], offsets: NDArray[np.int64], at: int, way: int
) -> bool:
    axis = (way - 1) // 2
    position = at // offsets[2 * axis + 2] % shape[axis]
    return bool(position > 0 if way % 2 else position < shape[axis] - 1)


@njit(cache=True, nogil=True)
def _compare(
    here: NDArray[np.float32],
    there: NDArray[np.float32],
    weight: float,
    way: int,
    steepest: NDArray[np.float64],
    ways: NDArray[np.int64],
) -> None:
    for x in range(here.size):
        slope = (np.float64(here[x]) - np.float64(there[x])) * weight
        best, code = steepest[x], ways[x]
        steeper = (code & _ON_PLATEAU) | way
        ways[x] = (steeper if slope > best else code) | (_ON_PLATEAU if slope == 0 else 0)
        steepest[x] = slope if slope > best else best


@njit(cache=True, nogil=True)
def _descend(
    heights: NDArray[np.float32],
    shape: NDArray[np.int64],
    offsets: NDArray[np.int64],
    slopes: NDArray[np.float64],
    ways: NDArray[np.uint8],
    links: NDArray[np.int32],
    start: int,
    stop: int,
) -> None:
    """Link each voxel to its steepest lower neighbour, and those on a plateau to themselves."""
    width = shape[3]
    steepest = np.empty(width, np.float64)
    codes = np.empty(width, np.int64)
    jumps = np.zeros(2 * _ON_PLATEAU, np.int64)
    for way in range(9):
        jumps[way] = offsets[way]
    for at in range(start * width, stop * width, width):
        steepest[:] = 0
        codes[:] = 0
        for way in range(1, 9):
            if way > 6 or _has_neighbor_row(shape, offsets, at, way):
                first, last = int(way == 7), width - int(way == 8)
                here, there = heights[at + first : at + last], heights[at + first + offsets[way] :]
                _compare(here, there, slopes[way], way, steepest[first:], codes[first:])
        row_ways, row_links = ways[at:], links[at:]
        for x in range(width):
            row_ways[x] = codes[x]
            row_links[x] = at + x + jumps[np.uint64(codes[x])]


@njit(cache=True, nogil=True, inline="always")
def _root(links: NDArray[np.int32], at: int) -> int:
    while links[at] != at:
        links[at] = links[links[at]]
        at = links[at]
    return at


@njit(cache=True, nogil=True)
def _join_plateaus(
    heights: NDArray[np.float32],
    shape: NDArray[np.int64],
    offsets: NDArray[np.int64],
    slopes: NDArray[np.float64],
    ways: NDArray[np.uint8],
    links: NDArray[np.int32],
    first_row: int,
    stop_row: int,
    seam: bool,
) -> None:
    """Unite each plateau under the voxel that has its steepest way down, one run at a time.

    This stays within a slab of rows, or with `seam` ties the slab to the rows before it. Of equal
    ways down the first wins, so the result is the same however the slabs fall.
    """

    def exit_slope(at: int) -> float:
        way = ways[at] & _WAY
        return float((np.float64(heights[at]) - heights[at + offsets[way]]) * slopes[way])

    width = shape[3]
    behind = np.empty(3, np.int64)  # the steps to the neighbouring rows before this one, or 0
    for row in range(first_row * width, stop_row * width, width):
        marks, found = ways[row:], 0
        for x in range(width):
            found |= marks[x]
        if not found & _ON_PLATEAU:
            continue
        for axis in range(3):
            way = 2 * axis + 1
            behind[axis] = offsets[way] * _has_neighbor_row(shape, offsets, row, way)
            behind[axis] *= (row + offsets[way] < first_row * width) == seam
        start = row
        while start < row + width:
            if not ways[start] & _ON_PLATEAU:
                start += 1
                continue
            level, root, stop = heights[start], start, start + 1
            while stop < row + width and heights[stop] == level:
                if ways[stop] & _WAY and exit_slope(stop) > exit_slope(root):
                    root = stop
                stop += 1
            if seam:
                root = _root(links, root)
            else:
                for at in range(start, stop):
                    links[np.uint64(at)] = root
            for offset in behind:
                touching = False
                for at in range(start + offset, stop + offset if offset else start):
                    equal = heights[np.uint64(at)] == level
                    if equal and not touching:
                        other = _root(links, at)
                        ours, theirs = exit_slope(root), exit_slope(other)
                        if theirs > ours or (theirs == ours and other <= root):
                            links[root], root = other, other
                        else:
                            links[other] = root
                    touching = equal
            start = stop


@njit(cache=True, nogil=True)
def _number_minima(
    heights: NDArray[np.float32],
    offsets: NDArray[np.int64],
    ways: NDArray[np.uint8],
    links: NDArray[np.int32],
) -> NDArray[np.float32]:
    """Let plateaus drain, and store the complement of its number in each minimum's link."""
    minima = np.empty(heights.size // 2 + 1, np.float32)  # minima never touch
    count = 0
    for at in range(links.size):
        if links[at] == at:
            if ways[at] & _WAY:
                links[at] = at + offsets[ways[at] & _WAY]
            else:
                links[at] = ~count
                minima[count] = heights[at]
                count += 1
    return minima[:count].copy()


@njit(cache=True, nogil=True)
def _follow(links: NDArray[np.int32], start: int, stop: int) -> None:
    """Replace links by the number at their end. Threads whose paths meet write equal values."""
    for at in range(start, stop):
        end = links[np.uint64(at)]
        while end >= 0:
            end = links[np.uint64(end)]
        # Numbers are not written again, as threads would contend for that of a large plateau.
        step, following = at, links[np.uint64(at)]
        while following >= 0:
            links[np.uint64(step)] = end
            step, following = following, links[np.uint64(following)]
