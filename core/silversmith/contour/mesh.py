"""Closed triangle meshes."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from silversmith.contour.outline import Floats, Outline, checked_points
from silversmith.errors import InputError


class Mesh(Outline):
    """A closed surface, which may have several parts and cavities.

    Parameters
    ----------
    vertices
        Rows of (z, y, x).
    faces
        Rows of three vertex numbers (a, b, c). Where cross(b - a, c - a), with the columns as
        they stand, points out of the shape, `volume` is positive.

    Examples
    --------
    >>> corner = Mesh([(0, 0, 0), (6, 0, 0), (0, 6, 0), (0, 0, 6)],
    ...               [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
    >>> corner.volume, corner.distance([(1, 1, -2)])
    (36.0, array([2.]))
    """

    def __init__(self, vertices: ArrayLike, faces: ArrayLike) -> None:
        self.vertices = checked_points(vertices, 3, "The mesh's vertices")
        numbers = np.asarray(faces)
        is_table = numbers.dtype.kind in "iu" and numbers.shape[1:] == (3,)
        if not is_table or ((numbers < 0) | (numbers >= len(self.vertices))).any():
            raise InputError(
                f"The mesh's faces must be rows of 3 vertex numbers below {len(self.vertices)}. "
                "Count from 0, and split other polygons into triangles."
            )
        self.faces: NDArray[np.int32] = np.array(numbers, np.int32, order="C")

    @property
    def simplices(self) -> Floats:
        return self.vertices[self.faces]

    @property
    def volume(self) -> float:
        a, b, c = self.simplices.transpose(1, 0, 2)
        return float((a * np.cross(b, c)).sum() / 6)

    def moved(self, transform: Callable[[Floats], Floats]) -> Self:
        moved = type(self)(transform(self.vertices.copy()), self.faces)
        mirrored = moved.volume * self.volume < 0
        return type(self)(moved.vertices, self.faces[:, ::-1]) if mirrored else moved

    def smoothed(self, *, passes: int = 5) -> Self:
        """Return the mesh with its voxel steps rounded off by Taubin's filter, which keeps size."""
        vertices = np.array(self.vertices, order="C")
        for weight in (0.6, -0.63) * passes:
            _relax(vertices, self.faces, weight)
        return type(self)(vertices, self.faces)


@njit(cache=True, nogil=True)
def _relax(vertices: Floats, faces: NDArray[np.int32], weight: float) -> None:
    """Move each vertex towards the mean of its neighbours."""
    sums = np.zeros((len(vertices), 4))
    for face in range(len(faces)):
        other = np.uint32(faces[face, 2])
        for corner in range(3):
            vertex = np.uint32(faces[face, corner])
            for axis in range(3):
                sums[vertex, axis] += vertices[other, axis]
            sums[vertex, 3] += 1
            other = vertex
    for at in range(len(vertices)):
        for axis in range(3 if sums[at, 3] else 0):
            vertices[at, axis] += weight * (sums[at, axis] / sums[at, 3] - vertices[at, axis])
