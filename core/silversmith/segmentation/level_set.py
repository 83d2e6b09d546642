"""The level set that Cates et al. compare with, solved by ITK's sparse-field method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import SimpleITK as sitk
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.contour.trace import trace_level
from silversmith.errors import InputError
from silversmith.extent import Box, padded_box
from silversmith.grid import Grid
from silversmith.image import check_image, on_grid
from silversmith.segmentation.padded import step_weights
from silversmith.segmentation.points import Point, point_list, voxel
from silversmith.segmentation.result import Segmentation
from silversmith.segmentation.settings import CURVATURE, REACH, TOLERANCE, UNBOUNDED_CURVATURE
from silversmith.segmentation.starts import (
    Start,
    blurred,
    face_neighbors,
    parts_touching,
    start_mask,
)
from silversmith.segmentation.surroundings import Surroundings
from silversmith.threads import thread_count

Singles = NDArray[np.float32]
Mask = NDArray[np.bool_]

_BLUR = 0.8
_MARGIN = 3
_SAMPLES = 100_000
_STEPS_A_ROUND = 12
_BRISK_CURVATURE = 0.3
_ROUNDS = 40
_AT_REST = 0.02  # the share of the boundary's voxels that may still change in a round


@dataclass(frozen=True)
class Growth:
    """A field in a box that is positive inside the result, and the window that was used."""

    box: Box
    field: Singles
    lower: float
    upper: float
    converged: bool


def level_set(
    image: xr.DataArray,
    start: Start | None = None,
    *,
    lower: float | None = None,
    upper: float | None = None,
    tolerance: float = TOLERANCE.default,
    curvature: float = UNBOUNDED_CURVATURE.default,
) -> Segmentation:
    """Grow a smooth front from a start through the voxels within an intensity window.

    The front advances fastest at the window's centre, and retreats outside the window. In colour,
    a voxel's intensity is its distance from the start's colour. Time points grow separately.

    Parameters
    ----------
    image
        Grey or colour, in two to four dimensions.
    start
        Indices inside the object, a list of them, or a mask. The default is the image's centre.
    lower, upper
        The window. By default it is centred on the start's intensity, and ends halfway to that
        of the surroundings.
    tolerance
        Widens or narrows the default window.
    curvature
        The weight of smoothness, from 0 to nearly 1. Intensity has the rest.

    References
    ----------
    A. E. Lefohn, J. E. Cates and R. T. Whitaker, "Interactive, GPU-based level sets for 3D
    brain tumor segmentation", MICCAI 2003, as cited by Cates et al.

    Examples
    --------
    >>> import silversmith as ss
    >>> result = level_set(ss.as_image(np.pad(np.ones((20, 20)), 10), "yx"), curvature=0.1)
    >>> int(result.mask[20].sum()), result.converged
    (20, True)
    """
    image = check_image(image)
    grid, seeds = Grid.of(image), start_mask(start, image)
    field, converged = np.full(grid.shape, -1, np.float32), True
    for phase in np.ndindex(grid.shape[: "t" in grid.dims]):
        growth = _grow_volume(image[phase], seeds[phase], None, lower, upper, tolerance, curvature)
        field[phase][growth.box] = growth.field
        converged &= growth.converged
    return Segmentation(on_grid(field > 0, grid), trace_level(field, grid), converged)


def grow(
    image: xr.DataArray,
    points: Sequence[Point],
    *,
    lower: float | None,
    upper: float | None,
    curvature: float,
    reach: float,
) -> Growth:
    """As `level_set`, at the time point of the seeds, and only within `reach` of them."""
    grid, reach = Grid.of(image), REACH.check(reach)
    indices = np.array([voxel(point, grid) for point in point_list(points)])
    timed = int("t" in grid.dims)
    if timed and np.ptp(indices[:, 0]):
        raise InputError("The seeds lie at several time points. Grow one time point at a time.")
    steps = np.array([0 if dim == "t" else reach // grid.spacing[dim] for dim in grid.dims], int)
    low = np.maximum(indices.min(axis=0) - steps, 0)
    high = np.minimum(indices.max(axis=0) + steps + 1, grid.shape)
    crop = image[*map(slice, low, high)][(0,) * timed]
    seeds = np.zeros((high - low)[timed:], bool)
    seeds[*(indices - low).T[timed:]] = True
    near = np.zeros_like(seeds)
    spacing = [grid.spacing[dim] for dim in grid.spatial_dims]
    for seed in np.argwhere(seeds):
        offsets = zip(np.indices(seeds.shape, sparse=True), seed, spacing, strict=True)
        near |= sum((((axis - at) * step) ** 2 for axis, at, step in offsets), 0.0) <= reach**2
    growth = _grow_volume(crop, seeds, near, lower, upper, TOLERANCE.default, curvature)
    sides = (slice(0, 1),) * timed + growth.box
    box = tuple(
        slice(s.start + int(at), s.stop + int(at)) for s, at in zip(sides, low, strict=True)
    )
    field = growth.field[(None,) * timed]
    return Growth(box, field, growth.lower, growth.upper, growth.converged)


def _grow_volume(
    image: xr.DataArray,
    seeds: Mask,
    allowed: Mask | None,
    lower: float | None,
    upper: float | None,
    tolerance: float,
    curvature: float,
) -> Growth:
    curvature, tolerance = CURVATURE.check(curvature), TOLERANCE.check(tolerance)
    speed, lower, upper = _speed(blurred(image, _BLUR), seeds, allowed, lower, upper, tolerance)
    if allowed is not None:
        speed[~allowed] = -1
    reachable = parts_touching(speed > 0, seeds)
    if not reachable.any():
        nothing = np.empty((0,) * seeds.ndim, np.float32)
        return Growth((slice(0, 0),) * seeds.ndim, nothing, lower, upper, True)
    box = padded_box(reachable, [_MARGIN] * seeds.ndim)
    spacing = 1 / step_weights(Grid.of(image))
    begun = _head_start(speed[box], seeds[box] & reachable[box], spacing, curvature)
    field, converged = _evolve(begun, speed[box], spacing, curvature)
    return Growth(box, field, lower, upper, converged)


def _speed(
    values: Singles,
    seeds: Mask,
    allowed: Mask | None,
    lower: float | None,
    upper: float | None,
    tolerance: float,
) -> tuple[Singles, float, float]:
    """Return a speed that is 1 at the window's centre and 0 at its ends, and the window."""
    box = padded_box(seeds, [1] * seeds.ndim)
    in_slice = face_neighbors(seeds.ndim, range(seeds.ndim)[-2:])
    typical = np.median(values[box][ndimage.binary_dilation(seeds[box], in_slice)], axis=0)
    grey = len(typical) == 1
    intensity = values[..., 0] if grey else np.linalg.norm(values - typical, axis=-1)
    centre = float(typical[0]) if grey else 0.0
    if lower is None or upper is None:
        differences = np.abs(intensity - centre)
        if allowed is None:
            half = float(np.median(Surroundings.of(values, seeds).outer(differences))) / 2
        else:
            half = _halfway_to_others(differences)  # steadier than rays, given a user's reach
        # Where there is only one tissue, the others are its own noise, and belong to it.
        half = tolerance * (max(half, 4 * _noise(values)) or 1)
        lower = (centre - half if grey else 0.0) if lower is None else lower
        upper = centre + half if upper is None else upper
    if not all(isinstance(end, Real) and math.isfinite(end) for end in (lower, upper)) or (
        lower >= upper
    ):
        raise InputError(
            f"The intensity window is {lower!r} to {upper!r}. Give two numbers, the lower first."
        )
    # No distance is below 0, so the seeds' own colour is the window's centre.
    first = -upper if not grey and lower <= 0 < upper else lower
    speed = 1 - np.abs(intensity - (first + upper) / 2) / ((upper - first) / 2)
    return np.maximum(speed, -1, dtype=np.float32), float(lower), float(upper)


def _noise(values: Singles) -> float:
    """Return the typical difference between voxels that are just too far apart to share a blur."""
    rows = values.reshape(-1, values.shape[-1])
    firsts = np.arange(0, len(rows), len(rows) // _SAMPLES | 1)
    seconds = rows.take(firsts + _MARGIN, axis=0, mode="wrap")
    return float(np.median(np.linalg.norm(seconds - rows[firsts], axis=1)))


def _halfway_to_others(differences: Singles) -> float:
    """Return half the mean difference of the voxels that lie beyond that very half."""
    samples = differences.ravel()[:: differences.size // _SAMPLES | 1]
    half = float(differences.max()) / 2
    for _ in range(20):
        beyond = samples[samples > half]
        half = float(beyond.mean()) / 2 if beyond.size else half
    return half


def _head_start(
    speed: Singles, seeds: Mask, spacing: NDArray[np.float64], curvature: float
) -> Mask:
    """Return voxels that the front is sure to pass, which spares the solver most of its steps.

    The front can enter a channel whose radius exceeds that at which curvature balances speed.
    """
    radius = 1 + (speed.ndim - 1) * curvature / (1 - curvature)
    size = 2 * (radius / spacing).astype(int) + 1
    swift = speed > 0.25
    wide = ndimage.minimum_filter(swift, size)
    # A lone seed would shrink away before it could grow.
    grown = parts_touching((speed > 0) & ndimage.maximum_filter(seeds, size + 2), seeds)
    return grown | ndimage.maximum_filter(parts_touching(wide, grown), size)


def _evolve(
    inside: Mask, speed: Singles, spacing: NDArray[np.float64], curvature: float
) -> tuple[Singles, bool]:
    thick = [axis for axis, size in enumerate(inside.shape) if size > 1]
    if len(thick) < 2:
        raise InputError(
            "The level set has a single row of voxels to grow in. Give a slice or a volume, and a "
            "reach of several voxels."
        )

    def to_itk(values: Singles) -> sitk.Image:
        image = sitk.GetImageFromArray(values.squeeze())
        image.SetSpacing(spacing[thick][::-1].tolist())
        return image

    solver = sitk.ThresholdSegmentationLevelSetImageFilter()
    solver.SetLowerThreshold(0)  # with the next line, ITK's speed is the feature itself
    solver.SetUpperThreshold(2)
    solver.SetPropagationScaling(1 - curvature)
    solver.SetCurvatureScaling(curvature)
    solver.SetMaximumRMSError(0)
    # Curvature slows the front, which must not be taken for rest.
    solver.SetNumberOfIterations(round(_STEPS_A_ROUND * max(1, curvature / _BRISK_CURVATURE)))
    solver.SetNumberOfThreads(thread_count())
    feature, field = to_itk(speed), np.where(inside, np.float32(0.5), np.float32(-0.5))
    for _ in range(_ROUNDS):
        before = field > 0
        if before.all() or not before.any():
            return field, True
        field = -sitk.GetArrayFromImage(solver.Execute(to_itk(-field), feature)).reshape(
            field.shape
        )
        boundary = sum(np.count_nonzero(np.diff(before, axis=axis)) for axis in thick)
        if np.count_nonzero(before != (field > 0)) <= _AT_REST * boundary:
            return field, True
    return field, False
