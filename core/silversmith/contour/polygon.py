"""Polygons with holes and several parts."""

from collections.abc import Callable, Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from silversmith.contour.outline import Floats, Outline, checked_points
from silversmith.errors import InputError
from silversmith.threads import cached_property


class Polygon(Outline):
    """Closed rings of (y, x) vertices. A ring inside another is a hole, by the even-odd rule.

    Parameters
    ----------
    rings
        In either winding, with or without the first vertex repeated at the end.
    oriented
        Whether parts already have a positive signed area and holes a negative one.

    Examples
    --------
    >>> frame = Polygon([[(0, 0), (0, 4), (4, 4), (4, 0)], [(1, 1), (1, 2), (2, 2), (2, 1)]])
    >>> frame.area, frame.lengths
    (15.0, array([16.,  4.]))
    >>> frame.distance([(3, 7)])
    array([3.])
    """

    def __init__(self, rings: Iterable[ArrayLike], *, oriented: bool = False) -> None:
        cleaned = [_clean(ring, number) for number, ring in enumerate(rings, 1)]
        self.rings = tuple(cleaned if oriented else _orient(cleaned))
        self.vertices = np.concatenate([np.empty((0, 2)), *self.rings])
        self._starts = np.cumsum([0, *map(len, self.rings)])

    @cached_property
    def simplices(self) -> Floats:
        following = np.arange(1, len(self.vertices) + 1)
        following[self._starts[1:] - 1] = self._starts[:-1]
        return np.stack([self.vertices, self.vertices[following]], axis=1)

    @property
    def area(self) -> float:
        return _signed_area(self.simplices[:, 0], self.simplices[:, 1])

    @property
    def lengths(self) -> Floats:
        """The perimeter of each ring."""
        return np.asarray(np.diff(self._arcs[self._starts]))

    def moved(self, transform: Callable[[Floats], Floats]) -> Self:
        if not self.rings:
            return self
        rings = np.split(transform(self.vertices.copy()), self._starts[1:-1])
        moved = type(self)(rings, oriented=True)
        mirrored = moved.area < 0
        return type(self)(map(_reverse, rings), oriented=True) if mirrored else moved

    def locate(self, points: ArrayLike) -> tuple[Floats, NDArray[np.intp], Floats]:
        """Return each point's distance, its nearest ring, and the arc length of its foot there."""
        table = checked_points(points, 2, "The points")
        if not self.rings:
            raise InputError("The polygon is empty. Draw or import an outline first.")
        distances, segments = self._index.query(table)
        ring = np.searchsorted(self._starts, segments, side="right") - 1
        along = ((table - self.vertices[segments]) * self._tangents[segments]).sum(axis=1)
        arcs = self._arcs[segments] + along.clip(0, np.diff(self._arcs)[segments])
        return distances, ring, (arcs - self._arcs[self._starts[ring]]) % self.lengths[ring]

    def along(self, ring: int, arcs: ArrayLike) -> tuple[Floats, Floats]:
        """Return the points at arc lengths round a ring, which wrap, and their outward normals."""
        first, stop = self._starts[ring : ring + 2]
        at = np.asarray(arcs, dtype=float) % self.lengths[ring] + self._arcs[first]
        segments = (np.searchsorted(self._arcs, at, side="right") - 1).clip(first, stop - 1)
        tangents = self._tangents[segments]
        points = self.vertices[segments] + tangents * (at - self._arcs[segments])[..., None]
        return points, tangents[..., ::-1] * [1, -1]

    @cached_property
    def _arcs(self) -> Floats:
        """The length of all segments before each, through all rings."""
        steps = np.linalg.norm(self.simplices[:, 1] - self.simplices[:, 0], axis=1)
        return np.concatenate([[0.0], np.cumsum(steps)])

    @cached_property
    def _tangents(self) -> Floats:
        steps = self.simplices[:, 1] - self.simplices[:, 0]
        return np.asarray(steps / np.linalg.norm(steps, axis=1, keepdims=True))


def _clean(ring: ArrayLike, number: int) -> Floats:
    points = checked_points(ring, 2, f"Ring {number} of the polygon")
    points = points[(points != np.concatenate([points[1:], points[:1]])).any(axis=1)]
    if len(points) < 3:
        raise InputError(
            f"Ring {number} of the polygon has fewer than 3 different points. Add more points."
        )
    return np.asarray(points)


def _orient(rings: list[Floats]) -> list[Floats]:
    """Wind parts one way and holes the other, so that every normal points out of the shape."""
    ends = [np.roll(ring, -1, axis=0) for ring in rings]
    boxes = [[*ring.min(axis=0), *ring.max(axis=0)] for ring in rings]
    top, left, bottom, right = np.reshape(boxes, (-1, 4)).T.copy()
    oriented = []
    for number, (ring, end) in enumerate(zip(rings, ends, strict=True)):
        y, x = (ring[0] + ring[1]) / 2
        # Boxes spare an export of thousands of cells from testing each against all vertices.
        near = np.flatnonzero((top <= y) & (y <= bottom) & (left <= x) & (x <= right))
        crossings = sum(_crossings(rings[at], ends[at], y, x) for at in near if at != number)
        is_hole = crossings % 2 == 1
        oriented.append(ring if (_signed_area(ring, end) < 0) == is_hole else _reverse(ring))
    return oriented


def _crossings(starts: Floats, ends: Floats, y: float, x: float) -> int:
    """Count the segments that pass a point on the side of lower x."""
    level = (starts[:, 0] <= y) != (ends[:, 0] <= y)
    (y0, x0), (y1, x1) = starts[level].T, ends[level].T
    return int(np.count_nonzero(x0 + (y - y0) * (x1 - x0) / (y1 - y0) < x))


def _reverse(ring: Floats) -> Floats:
    """Walk a ring the other way from the same first vertex."""
    return np.roll(ring[::-1], 1, axis=0)


def _signed_area(starts: Floats, ends: Floats) -> float:
    return float((starts[:, 0] * ends[:, 1] - starts[:, 1] * ends[:, 0]).sum() / 2)
