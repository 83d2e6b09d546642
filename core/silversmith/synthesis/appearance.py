"""What the profile model learns from one outlined sample."""

from dataclasses import dataclass
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from silversmith.synthesis.distance import extend_distance
from silversmith.synthesis.edges import settle_on_edge
from silversmith.synthesis.layout import KNOBS, REACH, Layout, Pose
from silversmith.synthesis.planes import evenly_chosen
from silversmith.synthesis.quilting import Swatches
from silversmith.synthesis.samples import Sample, correlation

_MOST_CELLS = 48
_MOST_SLICES = 16

_fitted: WeakKeyDictionary[Sample, dict[bool, "Appearance"]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Appearance:
    """A sample, split into a layout and the fine texture that is left over.

    Attributes
    ----------
    layout
        The local mean of each channel, and then its local spread.
    swatches
        The texture inside and outside, divided by the local spread.
    slice_correlation
        How that texture correlates from slice to slice, if the sample has several.
    """

    layout: Layout
    swatches: tuple[Swatches, Swatches]
    slice_correlation: float | None
    pose: Pose

    @classmethod
    def of(cls, sample: Sample, *, across_slices: bool) -> "Appearance":
        """Fit a sample, once for as long as it lives."""
        fits = _fitted.setdefault(sample, {})
        across_slices = across_slices and len(sample.mask) > 1
        if across_slices not in fits:
            fits[across_slices] = cls._fit(sample, across_slices)
        return fits[across_slices]

    @classmethod
    def _fit(cls, sample: Sample, across_slices: bool) -> Self:
        pixels, pose = sample.pixels.astype(np.float32), Pose.of(sample.mask)
        if KNOBS.get("snap", 1):
            level = settle_on_edge(pixels, sample.mask, REACH)
        else:
            from silversmith.synthesis.distance import planar_distance

            level = planar_distance(sample.mask, REACH)
        if across_slices:
            level = extend_distance(level, REACH, axis=0, step=sample.slice_step)
        side = max(3.0, KNOBS["cell"] * pose.radius, max(level.shape[1:]) / _MOST_CELLS)
        cell = np.array([max(1.0, side / sample.slice_step), side, side])
        means = Layout.fit(pixels, level, cell)
        detail = pixels - means.at_own_voxels(level)
        spreads = Layout(np.sqrt(Layout.fit(detail**2, level, cell).table), cell)
        texture = detail / (spreads.at_own_voxels(level) + np.float32(1e-20))
        shown = evenly_chosen(np.flatnonzero((level < 0).any(axis=(1, 2))), _MOST_SLICES)
        inside, outside = (
            _swatches(texture[shown], region) for region in (level[shown] < 0, level[shown] >= 0)
        )
        return cls(
            Layout(np.concatenate([means.table, spreads.table], axis=-1), cell),
            (inside, outside),
            correlation(texture[1:], texture[:-1]) if len(texture) > 1 else None,
            pose,
        )


def _swatches(texture: NDArray[np.float32], region: NDArray[np.bool_]) -> Swatches:
    region = region if region.any() else ~region
    return Swatches.within(texture, region, largest=16)
