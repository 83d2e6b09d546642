"""Exact distances from points to segments or triangles, through a tree of bounding boxes."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.spatial import KDTree

from silversmith.threads import run_slabs

Floats = NDArray[np.float64]
Vector = tuple[float, float, float]


class SimplexTree:
    """An index of simplices, given as an array of (simplex, corner, axis)."""

    def __init__(self, simplices: Floats) -> None:
        centers = simplices.mean(axis=1)
        # A balanced k-d tree leaves its points in an order in which halves are compact.
        self._order = KDTree(centers, leafsize=2, compact_nodes=False).indices
        self._simplices = _in_space(simplices[self._order])
        bounds = np.array([0, len(centers)])
        while np.diff(bounds).min() >= 4:
            bounds = np.sort(np.concatenate([bounds, (bounds[:-1] + bounds[1:]) // 2]))
        self._leaves = bounds
        low = np.minimum.reduceat(self._simplices.min(axis=1), bounds[:-1])
        high = np.maximum.reduceat(self._simplices.max(axis=1), bounds[:-1])
        levels = [np.hstack([low, high])]
        while len(low) > 1:
            low, high = np.minimum(low[::2], low[1::2]), np.maximum(high[::2], high[1::2])
            levels.append(np.hstack([low, high]))
        self._boxes = np.concatenate([levels[-1], *reversed(levels)])  # the root is node 1

    def query(self, points: Floats, *, within: float = np.inf) -> tuple[Floats, NDArray[np.int64]]:
        """Return each point's distance, at most `within`, and its nearest simplex."""
        points = _in_space(points)
        distances = np.empty(len(points))
        nearest = np.empty(len(points), np.int64)
        index = self._simplices, self._boxes, self._leaves

        def work(start: int, stop: int) -> None:
            part = slice(start, stop)
            _query(*index, points[part], float(within), distances[part], nearest[part])

        run_slabs(work, len(points), grain=2048)
        return distances, self._order[nearest]


def _in_space(points: Floats) -> Floats:
    """Give points three coordinates, so that one kernel serves polygons and meshes."""
    spatial = np.zeros((*points.shape[:-1], 3))
    spatial[..., : points.shape[-1]] = points
    return spatial


@njit(cache=True, nogil=True)
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@njit(cache=True, nogil=True)
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(cache=True, nogil=True)
def _to_segment(point: Vector, edge: Vector) -> float:
    """Return the squared distance to the segment from the origin to `edge`."""
    along = min(max(_dot(point, edge) / max(_dot(edge, edge), 1e-300), 0.0), 1.0)
    gap = _minus(point, (along * edge[0], along * edge[1], along * edge[2]))
    return _dot(gap, gap)


@njit(cache=True, nogil=True, inline="always")
def _to_simplex(point: Vector, simplices: Floats, at: int) -> float:
    corner = simplices[at, 0, 0], simplices[at, 0, 1], simplices[at, 0, 2]
    p = _minus(point, corner)
    u = _minus((simplices[at, 1, 0], simplices[at, 1, 1], simplices[at, 1, 2]), corner)
    if simplices.shape[1] == 2:
        return _to_segment(p, u)
    v = _minus((simplices[at, 2, 0], simplices[at, 2, 1], simplices[at, 2, 2]), corner)
    uu, uv, vv, pu, pv = _dot(u, u), _dot(u, v), _dot(v, v), _dot(p, u), _dot(p, v)
    area, s, t = uu * vv - uv * uv, vv * pu - uv * pv, uu * pv - uv * pu
    if s > 0 and t > 0 and s + t < area:
        s, t = s / area, t / area
        gap = _minus(p, (s * u[0] + t * v[0], s * u[1] + t * v[1], s * u[2] + t * v[2]))
        return _dot(gap, gap)
    return min(_to_segment(p, u), _to_segment(p, v), _to_segment(_minus(p, u), _minus(v, u)))


@njit(cache=True, nogil=True, inline="always")
def _to_box(point: Vector, boxes: Floats, node: int) -> float:
    gap = (
        max(boxes[node, 0] - point[0], point[0] - boxes[node, 3], 0.0),
        max(boxes[node, 1] - point[1], point[1] - boxes[node, 4], 0.0),
        max(boxes[node, 2] - point[2], point[2] - boxes[node, 5], 0.0),
    )
    return _dot(gap, gap)


@njit(cache=True, nogil=True)
def _query(
    simplices: Floats,
    boxes: Floats,
    leaves: NDArray[np.int64],
    points: Floats,
    within: float,
    distances: Floats,
    nearest: NDArray[np.int64],
) -> None:
    first_leaf = leaves.size - 1
    stack = np.empty(64, np.int64)
    gaps = np.empty(64)
    for index in range(len(points)):
        point = points[index, 0], points[index, 1], points[index, 2]
        best, found = within * within, 0
        stack[0], gaps[0], height = 1, 0.0, 1
        while height:
            height -= 1
            node = stack[height]
            if gaps[height] >= best:
                continue
            if node >= first_leaf:
                for at in range(leaves[node - first_leaf], leaves[node - first_leaf + 1]):
                    squared = _to_simplex(point, simplices, at)
                    if squared < best:
                        best, found = squared, at
            else:
                left, right = _to_box(point, boxes, 2 * node), _to_box(point, boxes, 2 * node + 1)
                nearer = 2 * node + int(right < left)
                stack[height], gaps[height] = nearer ^ 1, max(left, right)
                stack[height + 1], gaps[height + 1] = nearer, min(left, right)
                height += 2
        distances[index], nearest[index] = np.sqrt(best), found
