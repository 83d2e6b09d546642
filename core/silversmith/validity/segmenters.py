"""The segmenters that the split test ranks: 24 settings of seven methods from scikit-image.

They stand for whatever a lab might try, so some are meant to be poor. None is Silversmith's own.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage
from skimage import filters, segmentation

from silversmith.grid import Grid
from silversmith.synthesis.planes import slice_step

INSIDE, OUTSIDE = 1, 2

Segmenter = Callable[[xr.DataArray, xr.DataArray], xr.DataArray | NDArray[Any]]
"""From an image scaled to about [0, 1], and its `INSIDE` and `OUTSIDE` markers, to a mask."""

Mask = NDArray[np.bool_]


def _threshold(image: xr.DataArray, markers: xr.DataArray, *, rule: Any, sigma: float) -> Mask:
    return _marked_side(_smooth(image, sigma).mean(axis=-1), markers, rule)


def _busyness(image: xr.DataArray, markers: xr.DataArray, *, sigma: float) -> Mask:
    busy = ndimage.gaussian_filter(_edges(image, 0.5), sigma, axes=(-2, -1))
    return _marked_side(busy, markers, filters.threshold_otsu)


def _grow(image: xr.DataArray, markers: xr.DataArray, *, tolerance: float, sigma: float) -> Mask:
    smooth = _smooth(image, sigma)
    seed = smooth[markers.values == INSIDE].mean(axis=0)
    return _marked_parts(np.abs(smooth - seed).mean(axis=-1) < tolerance, markers)


def _watershed(image: xr.DataArray, markers: xr.DataArray, *, sigma: float) -> Mask:
    return np.asarray(segmentation.watershed(_edges(image, sigma), markers.values) == INSIDE)


def _chan_vese(image: xr.DataArray, markers: xr.DataArray, *, smoothing: int) -> Mask:
    start = ndimage.maximum_filter(markers.values == INSIDE, 5, axes=(-2, -1))
    grey = _smooth(image, 0).mean(axis=-1)
    found = segmentation.morphological_chan_vese(grey, 12, start, smoothing=smoothing)
    return _marked_parts(found > 0, markers)


def _superpixels(image: xr.DataArray, markers: xr.DataArray, *, count: int) -> Mask:
    smooth = _smooth(image, 1)
    parts = segmentation.slic(
        smooth, count, 0.15, max_num_iter=5, spacing=_steps(image), convert2lab=False
    )
    sizes = np.bincount(parts.ravel()).clip(1)
    channels = smooth.reshape(parts.size, -1).T
    means = np.transpose([np.bincount(parts.ravel(), values) / sizes for values in channels])
    inner, outer = (
        np.linalg.norm(means - smooth[markers.values == side].mean(axis=0), axis=1)
        for side in (INSIDE, OUTSIDE)
    )
    return _marked_parts((inner < outer)[parts], markers)


def _graph(image: xr.DataArray, markers: xr.DataArray, *, scale: float) -> Mask:
    pixels = _smooth(image, 0)
    planes = pixels.reshape(-1, *pixels.shape[-3:])
    seeds = (markers.values == INSIDE).reshape(planes.shape[:3])
    found = np.zeros(seeds.shape, bool)
    for z in np.flatnonzero(seeds.any(axis=(1, 2))):
        plane = planes[z] if planes.shape[-1] in (1, 3) else planes[z].mean(axis=-1)
        parts = segmentation.felzenszwalb(plane, scale, min_size=10)
        found[z] = np.isin(parts, parts[seeds[z]])
    return found.reshape(markers.shape)


def _steps(image: xr.DataArray) -> list[float]:
    return [slice_step(Grid.of(image)), 1.0, 1.0] if "z" in image.dims else [1.0, 1.0]


def _smooth(image: xr.DataArray, sigma: float) -> NDArray[np.float32]:
    pixels = image.values if "c" in image.dims else image.values[..., None]
    return ndimage.gaussian_filter(pixels, [*(sigma / step for step in _steps(image)), 0])


def _edges(image: xr.DataArray, sigma: float) -> NDArray[np.float32]:
    smooth = _smooth(image, sigma)
    slopes = (np.gradient(smooth, step, axis=axis) for axis, step in enumerate(_steps(image)))
    return np.asarray(np.sqrt(sum(np.square(slope).sum(axis=-1) for slope in slopes)))


def _marked_side(values: NDArray[np.float32], markers: xr.DataArray, rule: Any) -> Mask:
    inner, outer = (values[markers.values == side].mean() for side in (INSIDE, OUTSIDE))
    return _marked_parts((values > rule(values)) == (inner > outer), markers)


def _marked_parts(mask: Mask, markers: xr.DataArray) -> Mask:
    parts = ndimage.label(mask)[0]
    kept = np.zeros(parts.max() + 1, bool)
    kept[parts[mask & (markers.values == INSIDE)]] = True
    return kept[parts]


_OTSU, _LI = filters.threshold_otsu, partial(filters.threshold_li, tolerance=1e-3)

SEGMENTERS: dict[str, Segmenter] = {
    **{f"Otsu, σ {s}": partial(_threshold, rule=_OTSU, sigma=s) for s in (0, 1.5, 4)},
    **{f"Li, σ {s}": partial(_threshold, rule=_LI, sigma=s) for s in (1.5,)},
    **{f"Local contrast, σ {s}": partial(_busyness, sigma=s) for s in (2, 5)},
    **{
        f"Region growing {t}, σ {s}": partial(_grow, tolerance=t, sigma=s)
        for t, s in ((0.1, 0), (0.2, 0), (0.05, 1.5), (0.1, 1.5), (0.2, 1.5), (0.35, 1.5))
    },
    **{f"Watershed, σ {s}": partial(_watershed, sigma=s) for s in (0, 1, 2, 4)},
    **{f"Chan-Vese, smoothing {s}": partial(_chan_vese, smoothing=s) for s in (0, 1)},
    **{f"SLIC, {n} parts": partial(_superpixels, count=n) for n in (15, 60, 240)},
    **{f"Felzenszwalb, scale {s}": partial(_graph, scale=s) for s in (30, 150, 750)},
}
