"""Labelled cases, and the Dice score of each segmenter on one."""

from collections.abc import Iterable, Mapping

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.errors import InputError
from silversmith.extent import padded_box
from silversmith.grid import Grid
from silversmith.image import check_image, on_grid, subject
from silversmith.synthesis.library import Outlined
from silversmith.synthesis.planes import evenly_chosen, outlined_planes
from silversmith.synthesis.samples import drawn_runs, sample_box
from silversmith.validity.segmenters import INSIDE, OUTSIDE, Segmenter

LARGEST_CASE = 2**24
"""Voxels round one object, beyond which scikit-image would need many minutes for each image."""

_MOST_PER_IMAGE = 8
_SMALLEST_SHARE = 0.15
"""Of an image's largest cross-section. Smaller ones graze the object, and show no real edge."""


def cases_of(outlines: Iterable[Outlined], *, volumes: bool) -> list[list[Outlined]]:
    """Cut each labelled image into cases round its object: drawn volumes, or some drawn slices."""
    return [_cases(image, mask, volumes) for image, mask in outlines]


def dice_scores(
    image: xr.DataArray, truth: xr.DataArray, segmenters: Mapping[str, Segmenter]
) -> NDArray[np.float64]:
    """Prompt each segmenter as a user would, with a loose box and a scribble, and score it."""
    grid = Grid.of(truth)
    sides = [span.stop - span.start for span in padded_box(truth.values, [0] * truth.ndim)]
    margin = max(8, max(sides[-2:]) // 4)
    box = padded_box(truth.values, [2, margin, margin][-truth.ndim :])
    inside, pixels = truth.values[box], image.values[box].astype(np.float32)
    low, high = np.percentile(pixels, [1, 99]).astype(np.float32)
    first = {dim: span.start for dim, span in zip(grid.dims, box, strict=True)}
    window = grid.window(first, dict(zip(grid.dims, inside.shape, strict=True)))
    scaled = on_grid((pixels - low) / ((high - low) or 1), window)
    markers = on_grid(_markers(inside), window)
    scores = []
    for name, segment in segmenters.items():
        found = np.asarray(segment(scaled.copy(), markers.copy()), bool)
        if found.shape != inside.shape:
            raise InputError(
                f"The segmenter {name!r} gave the shape {found.shape} for an image of "
                f"{inside.shape}. Return one value for each marker."
            )
        scores.append(2 * np.count_nonzero(found & inside) / (found.sum() + inside.sum()))
    return np.array(scores)


def _markers(inside: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Mark the deepest part of the object on each slice, and the sides of the box."""
    markers = np.zeros(inside.shape, np.uint8)
    markers[..., [0, -1], :] = markers[..., [0, -1]] = OUTSIDE
    markers[inside] = 0
    markers[~inside.any(axis=(-2, -1))] = OUTSIDE
    if not markers.any():
        markers[~inside] = OUTSIDE
    for z in np.ndindex(inside.shape[:-2]):
        depth = ndimage.distance_transform_edt(np.pad(inside[z], 1))[1:-1, 1:-1]
        markers[z][depth > 0.6 * depth.max()] = INSIDE
    return markers


def _cases(image: xr.DataArray, mask: xr.DataArray, volumes: bool) -> list[Outlined]:
    _, inside, drawn = outlined_planes(image, mask)
    image = check_image(image)
    mask = image.isel(c=0, drop=True, missing_dims="ignore").rename(mask.name)
    mask = mask.copy(deep=False, data=inside.reshape(mask.shape))
    grid, areas = Grid.of(image), inside.sum(axis=(2, 3))
    usable = drawn & (areas < inside[0, 0].size)
    runs = drawn_runs(inside, drawn)
    if not volumes:
        usable &= areas > _SMALLEST_SHARE * areas.max(initial=0, where=usable)
        runs = [(t, slice(z, z + 1)) for t, z in np.argwhere(usable)]
    cases = []
    for t, run in evenly_chosen(runs, _MOST_PER_IMAGE):
        depth, y, x = sample_box(inside[t, run], grid)
        z = slice(run.start + depth.start, run.start + depth.stop)
        at = {"t": t, "z": z if z.stop > z.start + 1 else z.start, "y": y, "x": x}
        cases.append((image.isel(at, missing_dims="ignore"), mask.isel(at, missing_dims="ignore")))
        if cases[-1][1].size > LARGEST_CASE:
            raise InputError(
                f"The object in {subject(image, 'the image')} spans {cases[-1][1].size:,} voxels, "
                f"and the test takes up to {LARGEST_CASE:,}. Test on slices, or crop the image."
            )
    return cases
