"""Edge-preserving smoothing by gradient anisotropic diffusion."""

import math

import numpy as np
import xarray as xr
from numba import njit
from numpy.typing import NDArray

from silversmith.grid import Grid
from silversmith.image import check_image
from silversmith.progress import Progress, silent
from silversmith.segmentation.padded import Layout, Singles
from silversmith.segmentation.settings import CONDUCTANCE, ITERATIONS, TIME_STEP
from silversmith.threads import run_slabs

_BLOCK = 1024  # voxels at a time, so that temporaries stay in the first-level cache


def diffuse(
    image: xr.DataArray,
    *,
    iterations: int = ITERATIONS.default,
    conductance: float = CONDUCTANCE.default,
    time_step: float = TIME_STEP.default,
    progress: Progress = silent,
) -> xr.DataArray:
    """Smooth an image within its regions but not across their edges.

    The flux across a voxel's face falls with the gradient there, which colour channels share.
    Lengths count in units of the finest spacing, and no value leaves the image's range.

    Parameters
    ----------
    image
        Grey or colour, in up to four dimensions.
    iterations
        The number of steps.
    conductance
        The edge strength that slows diffusion, as a share of the root mean square gradient.
    time_step
        The length of a step. One that would be unstable is taken as several shorter ones.
    progress
        Told of each step.

    Returns
    -------
    xarray.DataArray
        The smoothed image, as float32.

    References
    ----------
    J. E. Cates, R. T. Whitaker and G. M. Jones, "Case study: an evaluation of user-assisted
    hierarchical watershed segmentation", University of Utah, UUCS-04-006, section 3.1.

    Examples
    --------
    >>> import silversmith as ss
    >>> diffuse(ss.as_image([1, 0, 1, 0, 9, 9], "x")).values.round(1)
    array([0.6, 0.5, 0.5, 0.4, 9. , 9. ], dtype=float32)
    """
    image = check_image(image)
    iterations, time_step = ITERATIONS.check(iterations), TIME_STEP.check(time_step)
    conductance = CONDUCTANCE.check(conductance)
    layout = Layout.of(Grid.of(image))
    rows = layout.pad(image.values)
    low, high = float(rows.min()), float(rows.max())
    # A voxel must not give away more than it differs from its neighbours.
    splits = math.ceil(time_step * 2 * (layout.weights**2).sum())
    steps = iterations * splits if high > low else 0
    spare = np.zeros_like(rows)
    for step in range(steps):
        progress(step, steps)
        scale = 1 / (high - low)  # keeps the squares of any image within float32
        mean = layout.mean_squared_gradient(rows, scale)
        sharpness = scale / (conductance * math.sqrt(2 * mean))
        _step(layout, rows, spare, sharpness, time_step / splits)
        rows, spare = spare, rows
    del spare
    smooth = np.clip(layout.interior(rows), low, high, order="C")  # rounding only
    return image.copy(deep=False, data=smooth.reshape(image.shape))


def _step(layout: Layout, rows: Singles, out: Singles, sharpness: float, time_step: float) -> None:
    first, last = layout.span
    weights = (layout.weights * sharpness).astype(np.float32)
    rates = (layout.weights**2 * time_step).astype(np.float32)

    def work(start: int, stop: int) -> None:
        span = first + start * _BLOCK, min(first + stop * _BLOCK, last)
        _exchange(rows, out, layout.strides, weights, rates, first, *span)

    run_slabs(work, len(range(first, last, _BLOCK)), grain=32)
    layout.repeat_border(out)


@njit(cache=True, nogil=True, fastmath={"contract"}, inline="always")
def _decay(value: np.float32) -> np.float32:
    """Return exp(-value) within 2e-6, in a form that vectorises as the library's does not."""
    single = np.float32
    x = min(value, single(24)) * single(-1 / 16)
    result = single(1 / 120) + x * single(1 / 720)
    result = single(1 / 6) + x * (single(1 / 24) + x * result)
    result = single(1) + x * (single(1) + x * (single(1 / 2) + x * result))
    result *= result
    result *= result
    result *= result
    return result * result


@njit(cache=True, nogil=True, fastmath={"contract"})
def _conductances(
    rows: Singles, strides: NDArray[np.int64], weights: Singles, axis: int, at: int, out: Singles
) -> None:
    """Write the conductance of the faces ahead of a block of voxels along one axis."""
    out[:] = 0
    ahead = at + strides[axis]
    for channel in range(len(rows)):
        row = rows[channel]
        for other in range(strides.size):
            if other == axis:
                here, there, weight = row[at:], row[ahead:], weights[axis]
                for x in range(out.size):
                    slope = (there[x] - here[x]) * weight
                    out[x] += slope * slope
            else:
                side, weight = strides[other], weights[other] * np.float32(0.25)
                a, b, c, d = (
                    row[at + side :],
                    row[at - side :],
                    row[ahead + side :],
                    row[ahead - side :],
                )
                for x in range(out.size):
                    slope = ((a[x] - b[x]) + (c[x] - d[x])) * weight
                    out[x] += slope * slope
    for x in range(out.size):
        out[x] = _decay(out[x])


@njit(cache=True, nogil=True, fastmath={"contract"})
def _flow(target: Singles, high: Singles, low: Singles, conductance: Singles, rate: float) -> None:
    for x in range(target.size):
        target[x] += (high[x] - low[x]) * conductance[x] * rate


@njit(cache=True, nogil=True)
def _exchange(
    rows: Singles,
    out: Singles,
    strides: NDArray[np.int64],
    weights: Singles,
    rates: Singles,
    first: int,
    start: int,
    stop: int,
) -> None:
    """Compute each face's flux once, and book it on whichever sides lie from `start` to `stop`.

    Blocks count from `first` in every slab, so sums run in one order on any number of threads.
    """
    buffer = np.empty(_BLOCK, np.float32)
    copied = start
    for at in range(first + max(0, start - strides[0] - first) // _BLOCK * _BLOCK, stop, _BLOCK):
        size = min(_BLOCK, stop - at)
        needed = min(at + size + strides[0], stop)
        for channel in range(len(rows)):
            source, target = rows[channel, copied:needed], out[channel, copied:needed]
            for x in range(target.size):
                target[x] = source[x]
        copied = max(copied, needed)
        for axis in range(strides.size):
            ahead = at + strides[axis]
            if ahead + size <= start:
                continue
            _conductances(rows, strides, weights, axis, at, buffer[:size])
            skip, end = max(0, start - ahead), min(ahead + size, stop)
            for channel in range(len(rows)):
                here, there = rows[channel, at:], rows[channel, ahead:]
                if at >= start:
                    _flow(out[channel, at : at + size], there, here, buffer, rates[axis])
                beyond = out[channel, ahead + skip : end]
                _flow(beyond, here[skip:], there[skip:], buffer[skip:], rates[axis])
