"""Surface voxels of a mask, and exact distances from one surface to another.

Distances come from the separable transform of Felzenszwalb and Huttenlocher (Theory of
Computing 8, 2012), fed with one surface and read only where the other lies. Time is linear in
the surfaces' own boxes, however far apart or noisy they are, and memory is that of one plane.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silversmith.metrics.extent import Box

Points = NDArray[np.int32]
"""Voxel indices (z, y, x), one to a row, in C order."""

# Headers store directions in single precision, so right angles are only this exact.
_RIGHT_ANGLE_COSINE = 1e-6
_NO_POINT = 2**30
_BACKGROUND, _OBJECT, _UNKNOWN = 0, 1, 2


def surface_points(mask: NDArray[np.bool_], box: Box, unknown: NDArray[np.bool_]) -> Points:
    """List the voxels in a 3D mask's box that have background across a face.

    `unknown` has one more voxel on every side than `mask`, and marks what is neither object nor
    background: undrawn slices, or the two sides of a 2D picture.
    """
    padded = unknown[tuple(slice(side.start, side.stop + 2) for side in box)]
    states = np.multiply(padded, _UNKNOWN, dtype=np.uint8, order="C")
    inside = mask[box]
    states[1:-1, 1:-1, 1:-1] |= inside
    points = np.empty((np.count_nonzero(inside), 3), np.int32)
    return points[: _list_surface(states, (box[0].start, box[1].start, box[2].start), points)]


def nearest_distances(
    sources: Points, targets: Points, steps: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Measure from each source to its nearest target; column i of `steps` is a step on axis i."""
    products = steps.T @ steps
    spacing = np.sqrt(products.diagonal())
    cosines = products / spacing / spacing[:, None]
    if max(abs(cosines[0, 1]), abs(cosines[0, 2]), abs(cosines[1, 2])) < _RIGHT_ANGLE_COSINE:
        return _separable_distances(sources, targets, spacing)
    return _sheared_distances(sources, targets, steps)


def _sheared_distances(
    sources: Points, targets: Points, steps: NDArray[np.float64]
) -> NDArray[np.float64]:
    from scipy.spatial import KDTree  # slow to import, and rarely needed

    tree = KDTree(targets @ steps.T, balanced_tree=False)
    return np.asarray(tree.query(sources @ steps.T)[0])


@njit(cache=True, nogil=True)
def _list_surface(states: NDArray[np.uint8], corner: tuple[int, int, int], points: Points) -> int:
    depth, height, width = states.shape[0] - 2, states.shape[1] - 2, states.shape[2] - 2
    on_surface = np.empty(width, np.bool_)
    count = 0
    for z in range(depth):
        for y in range(height):
            row = states[z + 1, y + 1]
            below, above = states[z, y + 1], states[z + 2, y + 1]
            before, after = states[z + 1, y], states[z + 1, y + 2]
            for x in range(width):
                lowest = min(
                    row[x], row[x + 2], below[x + 1], above[x + 1], before[x + 1], after[x + 1]
                )
                on_surface[x] = (row[x + 1] == _OBJECT) & (lowest == _BACKGROUND)
            for x in range(width):
                if on_surface[x]:
                    points[count, 0] = corner[0] + z
                    points[count, 1] = corner[1] + y
                    points[count, 2] = corner[2] + x
                    count += 1
    return count


@njit(cache=True, nogil=True)
def _separable_distances(
    sources: Points, targets: Points, spacing: NDArray[np.float64]
) -> NDArray[np.float64]:
    top, height = _extent(targets, 1)
    left, width = _extent(targets, 2)

    # A plane sweeps along z. Each (x, y) column knows its nearest target on either side of it.
    behind = np.full((width, height), -_NO_POINT, np.int32)
    ahead = np.full((width, height), _NO_POINT, np.int32)
    following = np.empty(len(targets), np.int32)
    for i in range(len(targets) - 1, -1, -1):
        x, y = targets[i, 2] - left, targets[i, 1] - top
        following[i] = ahead[x, y]
        ahead[x, y] = targets[i, 0]

    most_rows = _extent(sources, 1)[1]
    row_positions = np.empty(most_rows)
    row_starts = np.empty(most_rows + 1, np.int64)
    in_plane = np.empty((width, most_rows))
    costs = np.empty(max(width, height))
    hull = np.empty((3, max(width, height)))
    distances = np.empty(len(sources))
    source = passed = 0
    while source < len(sources):
        z = sources[source, 0]
        while passed < len(targets) and targets[passed, 0] <= z:
            x, y = targets[passed, 2] - left, targets[passed, 1] - top
            behind[x, y] = targets[passed, 0]
            ahead[x, y] = following[passed]
            passed += 1

        rows = 0
        while source < len(sources) and sources[source, 0] == z:
            if rows == 0 or sources[source, 1] != sources[source - 1, 1]:
                row_positions[rows] = (sources[source, 1] - top) * spacing[1]
                row_starts[rows] = source
                rows += 1
            distances[source] = (sources[source, 2] - left) * spacing[2]
            source += 1
        row_starts[rows] = source

        for x in range(width):
            for y in range(height):
                gap = min(z - behind[x, y], ahead[x, y] - z)
                costs[y] = (gap * spacing[0]) ** 2 if gap < _NO_POINT // 2 else np.inf
            _lower_envelope(costs[:height], spacing[1], hull, row_positions[:rows], in_plane[x])
        for row in range(rows):
            for x in range(width):
                costs[x] = in_plane[x, row]
            along_row = distances[row_starts[row] : row_starts[row + 1]]
            _lower_envelope(costs[:width], spacing[2], hull, along_row, along_row)
    for i in range(len(distances)):
        distances[i] = np.sqrt(distances[i])
    return distances


@njit(cache=True, nogil=True)
def _extent(points: Points, axis: int) -> tuple[int, int]:
    low = high = points[0, axis]
    for i in range(len(points)):
        low, high = min(low, points[i, axis]), max(high, points[i, axis])
    return low, high - low + 1


@njit(cache=True, nogil=True, error_model="numpy")
def _lower_envelope(
    costs: NDArray[np.float64],
    step: float,
    hull: NDArray[np.float64],
    positions: NDArray[np.float64],
    lowest: NDArray[np.float64],
) -> None:
    """Set lowest[k] to the least of costs[i] + (positions[k] - i step)²; positions ascend."""
    centres, heights, begins = hull[0], hull[1], hull[2]
    last = -1
    for i in range(len(costs)):
        if costs[i] == np.inf:
            continue
        centre, begin = i * step, -np.inf
        while last >= 0:
            rise = (costs[i] - heights[last]) / (centre - centres[last])
            begin = (rise + centre + centres[last]) / 2
            if begin > begins[last]:
                break
            last -= 1
        last += 1
        centres[last], heights[last], begins[last] = centre, costs[i], begin

    current = 0
    for k in range(len(positions)):
        while current < last and begins[current + 1] < positions[k]:
            current += 1
        lowest[k] = (
            heights[current] + (positions[k] - centres[current]) ** 2 if last >= 0 else np.inf
        )
