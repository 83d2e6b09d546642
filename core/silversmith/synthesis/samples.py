"""Outlined samples: the part of a scan round its object, from which the profile model learns."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.errors import InputError
from silversmith.extent import Box, padded_box
from silversmith.grid import Grid
from silversmith.image import subject
from silversmith.synthesis.patches import position_on
from silversmith.synthesis.planes import (
    evenly_chosen,
    frozen_copy,
    outlined_planes,
    slice_step,
)

_MOST_PER_IMAGE = 6
_MARGIN = 64
_MOST_VOXELS = 2**22
_FEWEST_SLICES = 12


@dataclass(frozen=True, eq=False)
class Sample:
    """A crop of a real image with its outline.

    Attributes
    ----------
    pixels, mask
        The values as (z, y, x, channel), and the object as (z, y, x).
    slice_step
        The distance between slices, in pixels.
    persistence
        How well fine texture correlates with the next time point, where there is one.
    source, position
        The name of the image that it came from, and the indices of its first voxel there.
    """

    pixels: NDArray[Any]
    mask: NDArray[np.bool_]
    _: KW_ONLY
    slice_step: float = 1.0
    persistence: float | None = None
    source: str = ""
    position: Mapping[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        name, mask = self.source or "The sample", self.mask
        if mask.ndim != 3 or self.pixels.shape[:-1] != mask.shape or not self.slice_step > 0:
            raise InputError(f"{name} does not match its mask. Make it with cut_samples.")
        if min(mask.shape[1:]) < 2:
            raise InputError(f"{name} is one pixel wide. Outline an object on a whole slice.")
        if mask.all() or not mask.any():
            raise InputError(f"{name} shows only one tissue. Outline an object within it.")
        object.__setattr__(self, "pixels", frozen_copy(self.pixels, name))
        object.__setattr__(self, "mask", frozen_copy(mask.astype(np.uint8), name).view(bool))


def cut_samples(
    image: xr.DataArray, mask: xr.DataArray, *, source: str | None = None
) -> list[Sample]:
    """Cut a sample from each drawn time point, or run of drawn slices; at most six in all."""
    planes, inside, drawn = outlined_planes(image, mask)
    grid = Grid.of(image)
    samples = []
    for t, run in evenly_chosen(drawn_runs(inside, drawn), _MOST_PER_IMAGE):
        shown = inside[t, run]
        box = _thinned(sample_box(shown, grid), shown)
        pixels = planes[t, run][box]
        neighbour = planes[t - 1 if t else 1, run][box] if len(planes) > 1 else None
        sample = Sample(
            pixels,
            shown[box],
            slice_step=slice_step(grid) * box[0].step,
            persistence=None if neighbour is None else _persistence(pixels, neighbour),
            source=source or subject(image, ""),
            position=position_on(grid, t, run.start + box[0].start, box[1].start, box[2].start),
        )
        samples.append(sample)
    return samples


def drawn_runs(inside: NDArray[np.bool_], drawn: NDArray[np.bool_]) -> list[tuple[int, slice]]:
    """List each time point's runs of drawn slices that show both tissues."""
    return [
        (t, run)
        for t in range(len(drawn))
        for (run,) in ndimage.find_objects(ndimage.label(drawn[t])[0])
        if inside[t, run].any() and not inside[t, run].all()
    ]


def sample_box(shown: NDArray[np.bool_], grid: Grid) -> Box:
    """The box round a (z, y, x) object that holds enough of its surroundings."""
    margin = max(_MARGIN, int(np.sqrt(shown.sum(axis=(1, 2)).max())))
    return padded_box(shown, (2 + int(_MARGIN / 2 / slice_step(grid)), margin, margin))


def correlation(first: NDArray[np.float32], second: NDArray[np.float32]) -> float:
    """Correlate two textures of mean zero. Flat ones give 0."""
    energy = np.sqrt(np.square(first).sum(dtype=float) * np.square(second).sum(dtype=float))
    return float((first * second).sum(dtype=float) / energy) if energy > 0 else 0.0


def _thinned(box: Box, shown: NDArray[np.bool_]) -> Box:
    """Skip slices of a large box evenly, but never the one that shows most of the object."""
    areas = shown[box].sum(axis=(1, 2))
    step = math.ceil(min(shown[box].size / _MOST_VOXELS, len(areas) / _FEWEST_SLICES))
    return slice(box[0].start + int(areas.argmax()) % step, box[0].stop, step), *box[1:]


def _persistence(pixels: NDArray[Any], neighbour: NDArray[Any]) -> float:
    both = np.stack([pixels, neighbour]).astype(np.float32)
    return correlation(*(both - ndimage.gaussian_filter(both, 3, axes=(2, 3))))
