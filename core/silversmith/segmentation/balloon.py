"""A balloon model: pressure drives a boundary until edges hold it, and smoothness evens it out.

The boundary is the zero level of a phase field, which is 1 inside, -1 outside, and passes between
the two within about three voxels. So it splits and merges freely, has a sub-voxel position, and
needs work only where it moves. One voxel at a time, the field descends an energy whose sharp
limit moves the boundary at ``pressure + attraction * slope of the edges - smoothness * curvature``.
"""

import math
from dataclasses import replace

import numpy as np
import xarray as xr
from numba import njit
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.contour.trace import trace_level
from silversmith.errors import InputError
from silversmith.extent import padded_box
from silversmith.grid import Grid
from silversmith.image import check_image, on_grid, subject
from silversmith.segmentation.padded import Layout
from silversmith.segmentation.result import Segmentation
from silversmith.segmentation.settings import (
    ATTRACTION,
    EDGE_SCALE,
    MOST_STEPS,
    PRESSURE,
    SMOOTHNESS,
)
from silversmith.segmentation.starts import Start, blur_widths, blurred, face_neighbors, start_mask
from silversmith.segmentation.surroundings import Surroundings

Singles = NDArray[np.float32]
Mask = NDArray[np.bool_]

_WELL = 1.2  # how hard the field is pushed to -1 or 1, which sets the boundary's width
_LEAST_COUPLING = 0.4  # any less across thick slices, and the boundary would stick between them
_TIME_COUPLING = 0.2
_OVERSHOOT = 1.4
_AT_REST = 0.004
_YIELD = 0.775  # the speed that a unit of pressure gives a boundary of that width
_SHARPEST = 0.4
_SETTLING_STEPS = 30
_WALL = 2


def balloon(
    image: xr.DataArray,
    start: Start | None = None,
    *,
    pressure: float = PRESSURE.default,
    attraction: float = ATTRACTION.default,
    smoothness: float = SMOOTHNESS.default,
    scale: float = EDGE_SCALE.default,
    most_steps: int = MOST_STEPS.default,
) -> Segmentation:
    """Inflate a balloon from a start, or shrink one from the border, until edges hold it.

    This is a reconstruction of the kind of model that Lehmann et al. evaluate, not their code.

    Parameters
    ----------
    image
        Grey or colour, in two to four dimensions. Neighbouring time points pull on each other.
    start
        Indices inside the object, a list of them, or a mask. Without a start the balloon shrinks
        from the border of each slice, and keeps all the objects that it meets.
    pressure
        The driving force. It ends at edges above this share of the edge round the start, or
        without a start, of the image's strongest.
    attraction
        How hard the balloon is drawn to the crest of an edge.
    smoothness
        How hard it resists bending. It cannot enter gaps below about smoothness / pressure voxels
        in radius.
    scale
        The width of the blur at which edges are found, in steps of the finest spacing.
    most_steps
        When to give up.

    Returns
    -------
    Segmentation
        With a sub-voxel `contour`. `converged` is False if the balloon was still moving, or if no
        edge held it, so that it vanished or filled the image.

    Examples
    --------
    >>> import silversmith as ss
    >>> disc = np.hypot(*np.ogrid[-30:30, -30:30]) < 15
    >>> result = balloon(ss.as_image(disc, "yx"))
    >>> result.converged, round(result.contour.area / disc.sum(), 1)
    (True, np.float64(1.0))
    """
    image = check_image(image)
    pressure, attraction = PRESSURE.check(pressure), ATTRACTION.check(attraction)
    smoothness, scale = SMOOTHNESS.check(smoothness), EDGE_SCALE.check(scale)
    grid, most_steps = Grid.of(image), MOST_STEPS.check(most_steps)
    dims = [dim for dim, size in grid.sizes.items() if size > 1]
    space = [dim for dim in dims if dim != "t"]
    if len(space) < 2:
        raise InputError(f"{subject(image, 'The image')} is a single row. Give a slice or volume.")
    layout = Layout.of(grid)
    seeds = None if start is None else start_mask(start, image)
    edges = _edges(image, layout, scale, seeds)
    push = np.maximum(pressure - edges, 0) / np.float32(smoothness)
    ease = np.exp(edges * np.float32(-attraction / smoothness / 2))
    couplings = np.maximum(layout.weights**2, _LEAST_COUPLING).astype(np.float32)
    couplings[: len(dims) - len(space)] = _TIME_COUPLING

    if seeds is None:
        inside = _border(grid, space[-2:])  # to shrink round objects is to inflate the background
    else:
        closing = (len(space) - 1) * smoothness / pressure
        free = layout.interior(push).reshape(grid.shape) > 0
        inside = _blown_up(seeds, free, grid, closing)
    field = np.full(push.size, _WALL, np.float32)
    inner = layout.interior(field).reshape(grid.shape)
    inner[...] = np.where(inside, np.float32(1), np.float32(-1))
    at_rest = _relax(field, push, ease, layout.strides, couplings, most_steps)

    # Blur moves the crest of a curved edge inwards, and tension pulls the same way. Both are in
    # proportion to the curvature, so a last, fixed pressure of that form cancels them.
    width = 2.5 * scale / (len(space) - 1)  # a curve has fewer voxels to average than a surface
    push = layout.pad(_curvature(inner, grid, width))[0]
    push *= edges * np.float32((1 + attraction / smoothness / 2) / _YIELD)
    _relax(field, push, ease, layout.strides, couplings, _SETTLING_STEPS)

    level = -inner if start is None else inner
    mask = level > 0
    converged = at_rest and bool(mask.any() and not mask.all())
    return Segmentation(on_grid(mask, grid), trace_level(level, grid), converged)


def _border(grid: Grid, dims: list[str]) -> Mask:
    """Return the rim of each slice. The first and last slices often cut through the object."""
    border = np.zeros(grid.shape, bool)
    for dim in dims:
        np.moveaxis(border, grid.dims.index(dim), 0)[[0, 1, -2, -1]] = True
    return border


def _blown_up(start: Mask, free: Mask, grid: Grid, closing: float) -> Mask:
    """Grow a start through free voxels, well past the radius below which tension would close it."""
    cross = face_neighbors(start.ndim, range("t" in grid.dims, start.ndim))
    steps = math.ceil(2.5 * closing) + 2
    box = padded_box(start, [steps + 1] * start.ndim)
    inside = np.zeros_like(start)
    kernel = ndimage.binary_dilation(start[box], cross)
    inside[box] = ndimage.binary_dilation(kernel, cross, steps, mask=free[box])
    return inside


def _curvature(field: Singles, grid: Grid, width: float) -> Singles:
    """Return the curvature of the boundary after a blur, positive where it bulges."""
    weights = blur_widths(grid, 1).astype(np.float32) * (np.array(grid.shape) > 1)
    widths = np.maximum(weights * width, 0.5) * (weights > 0)
    box = padded_box(np.abs(field) < 1, [math.ceil(width) + 2] * field.ndim)
    smooth = ndimage.gaussian_filter(field[box], widths, truncate=2.5)
    slopes = {a: np.gradient(smooth, axis=a) * weight for a, weight in enumerate(weights) if weight}
    length = np.sqrt(sum((slope**2 for slope in slopes.values()), np.float32(1e-12)))
    curvature = np.zeros_like(field)
    for axis, slope in slopes.items():
        curvature[box] -= np.gradient(slope / length, axis=axis) * weights[axis]
    return curvature.clip(-_SHARPEST, _SHARPEST, out=curvature)


def _edges(image: xr.DataArray, layout: Layout, scale: float, seeds: Mask | None) -> Singles:
    """Return padded edge strengths, from 0 for the typical voxel to 1 for the object's edge."""
    grid = Grid.of(image)
    # A step between thick slices is hardly blurred, and must not count for more than one within.
    weights = np.hypot(blur_widths(grid, scale), 1) * [dim != "t" for dim in grid.dims]
    weighted = replace(layout, weights=weights[np.array(grid.shape) > 1])
    values = blurred(image, scale)
    rows = layout.pad(values)
    edges = np.sqrt(weighted.squared_gradients(rows, 1 / (float(np.ptp(rows)) or 1)))
    edges -= np.median(edges[:: edges.size // 100_000 | 1])
    strongest = float(edges.max())
    if seeds is not None:
        # Half as much again as the typical crest stands for the best part of the object's edge.
        own = 1.5 * Surroundings.of(values, seeds).crest(edges.reshape(grid.shape))
        strongest = min(max(own, strongest / 30), strongest)
    return layout.pad((edges / (strongest or 1)).clip(0, 1.5)).ravel()


@njit(cache=True, nogil=True, fastmath=True)
def _relax(
    field: Singles,
    push: Singles,
    ease: Singles,
    strides: NDArray[np.int64],
    couplings: Singles,
    steps: int,
) -> bool:
    """Sweep over the voxels that a change has woken, and return whether all came to rest."""
    waiting, woken = np.empty(field.size, np.uint32), np.empty(field.size + 1, np.uint32)
    listed = np.zeros(field.size, np.uint8)
    count = 0
    for at in range(field.size):
        if field[at] == _WALL:
            listed[at] = 1
            continue
        for stride in strides:
            if field[at - stride] != field[at] or field[at + stride] != field[at]:
                listed[at] = 1
        woken[count] = at
        count += listed[at]
    for _ in range(steps):
        for index in range(count):
            waiting[index] = woken[index]
        due, count = count, 0
        for index in range(due):
            at = int(waiting[index])
            listed[at] = 0
            here, own_ease = field[at], ease[at]
            pull = total = np.float32(0)
            for axis in range(strides.size):
                for there in (np.uint64(at - strides[axis]), np.uint64(at + strides[axis])):
                    weight = couplings[axis] * ease[there]
                    pull += weight * (here if field[there] == _WALL else field[there])
                    total += weight
            mean = pull / total
            force = _WELL * here + push[at] * (1 - mean * mean)
            best = mean + force * own_ease / total
            value = np.float32(min(max(here + _OVERSHOOT * (best - here), -1.0), 1.0))
            field[at] = value
            if abs(value - here) > _AT_REST:
                for stride in strides:
                    for there in (np.uint64(at - stride), np.uint64(at + stride), np.uint64(at)):
                        woken[count] = there
                        count += 1 - listed[there]
                        listed[there] = 1
        if not count:
            return True
    return False
