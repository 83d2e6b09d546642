"""Marching cubes that releases the GIL, so that one user's surface never stalls a server."""

from functools import cache
from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray

# A cube's corners are numbered 4 z + 2 y + x, and its edges 3 * (far corner) + axis.
_BITS = (4, 2, 1)


def count_triangles(inside: NDArray[np.bool_]) -> int:
    """Return the number of triangles that `march` would make."""
    return _march(inside.view(np.uint8), *_table(), *_allocate(0))[1]


def march(inside: NDArray[np.bool_]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Triangulate the boundary of a contiguous volume whose outermost voxels are all false.

    Returns
    -------
    edges : ndarray
        For each vertex, (z, y, x, axis): it lies between that voxel and the one before it.
    faces : ndarray
        Three vertices each. They form closed surfaces, with normals that point out.
    """
    edges, faces = _allocate(count_triangles(inside))
    vertex_count, _ = _march(inside.view(np.uint8), *_table(), edges, faces)
    return edges[:vertex_count], faces


def _allocate(triangles: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    return np.empty((triangles, 4), np.int32), np.empty((triangles, 3), np.int32)


def _faces() -> list[list[int]]:
    """List the corners of the cube's six faces, anticlockwise as seen from outside."""
    faces = []
    for axis in range(3):
        u, v = _BITS[(axis + 1) % 3], _BITS[(axis + 2) % 3]
        faces += [[0, v, u + v, u], [_BITS[axis] + corner for corner in (0, u, u + v, v)]]
    return faces


def _triangles(case: int) -> list[tuple[int, int, int]]:
    """Cut off the inside corners on each face, join the cuts into loops, and span the loops."""
    following: dict[int, int] = {}
    on_one_face = set()
    for face in _faces():
        crossed = [
            (3 * max(a, b) + _BITS.index(a ^ b), case >> b & 1)
            for a, b in pairwise(face + face[:1])
            if (case >> a ^ case >> b) & 1
        ]
        on_one_face |= {(a, b) for a, _ in crossed for b, _ in crossed}
        following |= {a: b for (a, enters), (b, _) in pairwise(crossed + crossed[:1]) if enters}
    triangles = []
    while following:
        loop = [next(iter(following))]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        # A diagonal that lies in a face could coincide with one from the next cube.
        fan = min(
            (loop[turn:] + loop[:turn] for turn in range(len(loop))),
            key=lambda fan: sum((fan[0], edge) in on_one_face for edge in fan[2:-1]),
        )
        triangles += [(fan[0], a, b) for a, b in pairwise(fan[1:])]
    return triangles


@cache
def _table() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return all cases' triangles, and where each case's begin."""
    cases = [_triangles(case) for case in range(256)]
    starts = np.cumsum([0] + [len(triangles) for triangles in cases])
    return np.array([triangle for triangles in cases for triangle in triangles]), starts


@njit(cache=True, nogil=True)
def _march(
    inside: NDArray[np.uint8],
    table: NDArray[np.int64],
    starts: NDArray[np.int64],
    edges: NDArray[np.int32],
    faces: NDArray[np.int32],
) -> tuple[int, int]:
    """Count vertices and triangles, and write them if there is room."""
    depth, height, width = inside.shape
    numbers = np.empty((2, height, width, 3), np.int32)
    columns = np.empty(width, np.uint8)
    vertex_count = face_count = 0
    for z in range(1, depth):
        for y in range(1, height):
            a, b, c, d = inside[z - 1, y - 1], inside[z - 1, y], inside[z, y - 1], inside[z, y]
            occupied = np.uint8(0)
            for x in range(width):
                columns[x] = a[x] | b[x] << 2 | c[x] << 4 | d[x] << 6
                occupied = np.uint8(occupied | columns[x])
            for x in range(1, width if occupied else 0):
                case = np.int64(columns[np.uint64(x - 1)]) | np.int64(columns[np.uint64(x)]) << 1
                if case in (0, 255):
                    continue
                if faces.size == 0:
                    face_count += starts[case + 1] - starts[case]
                    continue
                # A cube makes the vertices at its far corner; earlier cubes made its others.
                for axis in range(3):
                    if (case >> 7 ^ case >> (7 - (4 >> axis))) & 1:
                        numbers[z & 1, y, x, axis] = vertex_count
                        edges[vertex_count, 0], edges[vertex_count, 1] = z, y
                        edges[vertex_count, 2], edges[vertex_count, 3] = x, axis
                        vertex_count += 1
                for triangle in range(starts[case], starts[case + 1]):
                    for side in range(3):
                        far, axis = divmod(table[triangle, side], 3)
                        faces[face_count, side] = numbers[
                            (z - 1 + (far >> 2)) & 1,
                            y - 1 + (far >> 1 & 1),
                            x - 1 + (far & 1),
                            axis,
                        ]
                    face_count += 1
    return vertex_count, face_count
