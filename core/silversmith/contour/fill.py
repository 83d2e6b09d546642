"""Which voxel centres lie inside closed segments or triangles, by the even-odd rule.

A centre that lies exactly on the boundary belongs to the side of the higher indices, so
shapes that share a border never share a voxel.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def fill(simplices: Floats, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Fill simplices, given as an array of (simplex, corner, axis) in voxel indices."""
    # Conversion from millimetres must not push a corner off the voxel centre that it sits on.
    snapped = np.ascontiguousarray(np.round(simplices * 2.0**20) / 2.0**20)
    inside = np.zeros(shape, np.bool_)
    if len(shape) == 2:
        _cross_segments(snapped, inside)
    else:
        _cross_triangles(snapped, inside)
    _accumulate(inside.reshape(-1, shape[-1]))
    return inside


@njit(cache=True, nogil=True)
def _first_index(position: float, length: int) -> int:
    """Return the first index at or after a position, or `length` if there is none."""
    return int(np.ceil(min(max(position, 0.0), length)))


@njit(cache=True, nogil=True)
def _cross_segments(segments: Floats, crossings: NDArray[np.bool_]) -> None:
    height, width = crossings.shape
    for at in range(len(segments)):
        y0, x0 = segments[at, 0, 0], segments[at, 0, 1]
        y1, x1 = segments[at, 1, 0], segments[at, 1, 1]
        if y0 > y1:
            y0, x0, y1, x1 = y1, x1, y0, x0
        for y in range(_first_index(y0, height), _first_index(y1, height)):
            x = _first_index(x0 + (y - y0) * (x1 - x0) / (y1 - y0), width)
            if x < width:
                crossings[y, x] ^= True


@njit(cache=True, nogil=True)
def _side(z0: float, y0: float, z1: float, y1: float) -> tuple[float, bool]:
    """Return twice the area that an edge spans with the origin, and the origin's side of it.

    Swapping the ends negates the area exactly. An origin on the edge is nudged off it.
    """
    area = z0 * y1 - y0 * z1
    if area != 0:
        return area, area > 0
    return area, y0 > y1 if y0 != y1 else z1 > z0


@njit(cache=True, nogil=True)
def _cross_triangles(triangles: Floats, crossings: NDArray[np.bool_]) -> None:
    depth, height, width = crossings.shape
    for at in range(len(triangles)):
        z0, y0, x0 = triangles[at, 0, 0], triangles[at, 0, 1], triangles[at, 0, 2]
        z1, y1, x1 = triangles[at, 1, 0], triangles[at, 1, 1], triangles[at, 1, 2]
        z2, y2, x2 = triangles[at, 2, 0], triangles[at, 2, 1], triangles[at, 2, 2]
        top, bottom = _first_index(min(y0, y1, y2), height), _first_index(max(y0, y1, y2), height)
        for z in range(_first_index(min(z0, z1, z2), depth), _first_index(max(z0, z1, z2), depth)):
            for y in range(top, bottom):
                a, side_a = _side(z1 - z, y1 - y, z2 - z, y2 - y)
                b, side_b = _side(z2 - z, y2 - y, z0 - z, y0 - y)
                c, side_c = _side(z0 - z, y0 - y, z1 - z, y1 - y)
                if side_a == side_b == side_c and a + b + c != 0:
                    x = _first_index(x0 + (b * (x1 - x0) + c * (x2 - x0)) / (a + b + c), width)
                    if x < width:
                        crossings[z, y, x] ^= True


@njit(cache=True, nogil=True)
def _accumulate(rows: NDArray[np.bool_]) -> None:
    for row in range(rows.shape[0]):
        inside = False
        for x in range(rows.shape[1]):
            inside ^= rows[row, x]
            rows[row, x] = inside
