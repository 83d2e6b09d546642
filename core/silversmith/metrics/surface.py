"""Surface voxels of a mask, and exact distances from one surface to another.

Distances come from the separable transform of Felzenszwalb and Huttenlocher (Theory of
Computing 8, 2012), fed with one surface and read only where the other lies. Time is linear in
the surfaces' own boxes, however far apart or noisy they are, and memory is that of one plane.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silversmith.extent import Box

Points = NDArray[np.int32]
"""Voxel indices (z, y, x), one to a row, in C order."""

# Headers store directions in single precision, so right angles are only this exact.
_RIGHT_ANGLE_COSINE = 1e-6
_NO_POINT = 2**30
_BACKGROUND, _OBJECT, _UNKNOWN = np.arange(3, dtype=np.uint8)
# The next plane's distances seldom exceed this one's by more than these steps.
_REACH_MARGIN = 3


def surface_points(
    mask: NDArray[np.bool_], box: Box, unknown: NDArray[np.bool_] | None, size: int
) -> Points:
    """List those of the `size` voxels in a 3D mask's box that have background across a face.

    `unknown` marks what is neither object nor background: undrawn slices, or the two sides of a
    2D picture. Along each axis it has either one voxel, or one more on each side than `mask`.
    """
    states = np.zeros([side.stop - side.start + 2 for side in box], np.uint8)
    if unknown is not None:
        sides = zip(box, unknown.shape, strict=True)
        states |= (
            unknown[tuple(slice(s.start, s.stop + 2) if n > 1 else slice(1) for s, n in sides)]
            * _UNKNOWN
        )
    states[1:-1, 1:-1, 1:-1] |= mask[box].view(np.uint8)
    points = np.empty((size, 3), np.int32)
    return points[: _list_surface(states, (box[0].start, box[1].start, box[2].start), points)]


def nearest_distances(
    sources: Points, targets: Points, steps: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Measure from each source to its nearest target; column i of `steps` is a step on axis i."""
    products = steps.T @ steps
    spacing = np.sqrt(products.diagonal())
    cosines = products / spacing / spacing[:, None]
    if max(abs(cosines[0, 1]), abs(cosines[0, 2]), abs(cosines[1, 2])) >= _RIGHT_ANGLE_COSINE:
        return _sheared_distances(sources, targets, steps)
    if sources[0, 0] == sources[-1, 0] == targets[0, 0] == targets[-1, 0]:
        # Within one slice a line sweeps along y, which spares the pass over the whole plane.
        sources, targets, spacing = (
            each.take((1, 2, 0), axis=-1) for each in (sources, targets, spacing)
        )
    return _separable_distances(sources, targets, spacing)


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


@njit(cache=True, nogil=True, error_model="numpy")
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
    gaps = np.empty(height, np.int32)
    hull = np.empty((3, max(width, height)))
    distances = np.empty(len(sources))
    margin = _REACH_MARGIN * max(spacing[0], spacing[1], spacing[2])
    reach = np.inf
    source = passed = 0
    while source < len(sources):
        z = sources[source, 0]
        while passed < len(targets) and targets[passed, 0] <= z:
            x, y = targets[passed, 2] - left, targets[passed, 1] - top
            behind[x, y] = targets[passed, 0]
            ahead[x, y] = following[passed]
            passed += 1

        rows, first = 0, source
        while source < len(sources) and sources[source, 0] == z:
            if rows == 0 or sources[source, 1] != sources[source - 1, 1]:
                row_positions[rows] = (sources[source, 1] - top) * spacing[1]
                row_starts[rows] = source
                rows += 1
            source += 1
        row_starts[rows] = source

        # Targets beyond a guessed reach are passed over. Results within the reach prove the guess.
        widest_gap = np.int32(min(reach / spacing[0], _NO_POINT // 2))
        for x in range(width):
            for y in range(height):
                gaps[y] = min(z - behind[x, y], ahead[x, y] - z)
            count = 0
            for y in range(height):
                if gaps[y] <= widest_gap:
                    count = _add_parabola(hull, count, y * spacing[1], (gaps[y] * spacing[0]) ** 2)
            current = 0
            for row in range(rows):
                in_plane[x, row], current = _lowest(hull, count, current, row_positions[row])
        furthest = 0.0
        for row in range(rows):
            count = 0
            for x in range(width):
                if in_plane[x, row] < reach * reach:
                    count = _add_parabola(hull, count, x * spacing[2], in_plane[x, row])
            current = 0
            for i in range(row_starts[row], row_starts[row + 1]):
                squared, current = _lowest(
                    hull, count, current, (sources[i, 2] - left) * spacing[2]
                )
                distances[i] = np.sqrt(squared)
                furthest = max(furthest, distances[i])
        if furthest > reach:
            source = first
        reach = furthest + margin
    return distances


@njit(cache=True, nogil=True)
def _extent(points: Points, axis: int) -> tuple[int, int]:
    low = high = points[0, axis]
    for i in range(len(points)):
        low, high = min(low, points[i, axis]), max(high, points[i, axis])
    return low, high - low + 1


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _add_parabola(hull: NDArray[np.float64], count: int, centre: float, height: float) -> int:
    """Add one to the right of a lower envelope, whose rows are centres, heights and beginnings."""
    begin = -np.inf
    while count:
        rise = (height - hull[1, count - 1]) / (centre - hull[0, count - 1])
        begin = (rise + centre + hull[0, count - 1]) / 2
        if begin > hull[2, count - 1]:
            break
        count -= 1
    hull[0, count], hull[1, count], hull[2, count] = centre, height, begin
    return count + 1


@njit(cache=True, nogil=True, inline="always")
def _lowest(hull: NDArray[np.float64], count: int, current: int, at: float) -> tuple[float, int]:
    """Return the envelope's value and its parabola, looking rightwards from `current`."""
    while current + 1 < count and hull[2, current + 1] < at:
        current += 1
    return (hull[1, current] + (at - hull[0, current]) ** 2 if count else np.inf), current
