"""What the profile model learns from one outlined sample."""

from dataclasses import dataclass
from threading import Lock
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.synthesis.distance import Field, extend_distance
from silversmith.synthesis.edges import settle_on_edge
from silversmith.synthesis.layout import REACH, Layout
from silversmith.synthesis.planes import blurred, evenly_chosen
from silversmith.synthesis.pose import Pose
from silversmith.synthesis.quilting import Swatches
from silversmith.synthesis.samples import Sample, correlation

Values = NDArray[np.float32]

_CELL = 0.3
"""The side of a layout's cell, as a share of the object's radius."""
_MOST_CELLS = 48
_MOST_SLICES = 8
_BOLDEST = 6
"""How far a quilted structure may stand out from the grain. Bolder ones are anatomy."""
_ROOM = 2**29
_TINY = np.float32(1e-20)

_fitted: WeakKeyDictionary[Sample, dict[bool, "Appearance"]] = WeakKeyDictionary()
_fitted_lock = Lock()


@dataclass(frozen=True, eq=False)
class Appearance:
    """A sample, split into a layout, the structures that stand out from it, and grain.

    Attributes
    ----------
    layout
        The local mean of each channel, and then the local spread of its grain.
    scene
        For each voxel: its signed distance, the two slopes of that, and each channel's structure.
    inside, outside
        The grain and then the structures of each channel, divided by the spread of the grain.
    slice_correlation
        How the grain correlates from slice to slice, if the sample has several.
    """

    layout: Layout
    scene: Values
    inside: Swatches
    outside: Swatches
    slice_correlation: float | None
    pose: Pose

    @classmethod
    def of(cls, sample: Sample, *, across_slices: bool) -> "Appearance":
        """Fit a sample. The fit is kept for as long as the sample lives, if there is room."""
        across_slices = across_slices and len(sample.mask) > 1
        fit = _fitted.get(sample, {}).get(across_slices)
        if fit is None:
            fit = cls._fit(sample, across_slices)
            with _fitted_lock:
                # A batch visits all samples in turn, so dropping the oldest would keep none.
                while _bytes_kept() > _ROOM:
                    _fitted.popitem()
                _fitted.setdefault(sample, {})[across_slices] = fit
        return fit

    @classmethod
    def _fit(cls, sample: Sample, across_slices: bool) -> Self:
        pixels, pose = sample.pixels.astype(np.float32), Pose.of(sample.mask)
        level = settle_on_edge(pixels, sample.mask, REACH, radius=pose.radius)
        if across_slices:
            level = extend_distance(level, REACH, axis=0, step=sample.slice_step)
        side = max(3.0, _CELL * pose.radius, max(level.shape[1:]) / _MOST_CELLS)
        cell = np.array([max(1.0, side / sample.slice_step), side, side])
        means = Layout.fit(pixels, level, cell)
        detail = pixels - means.at_own_voxels(level)
        structure, grain = _separated(detail, level)
        squares = Layout.fit(grain**2, level, cell)
        spread = np.sqrt(squares.at_own_voxels(level).clip(0)) + _TINY
        grain /= spread
        shown = evenly_chosen(np.flatnonzero((level < 0).any(axis=(1, 2))), _MOST_SLICES)
        stand_in = np.clip(detail[shown] / spread[shown] - grain[shown], -_BOLDEST, _BOLDEST)
        both = np.concatenate([grain[shown], stand_in], axis=-1)
        slopes = np.gradient(blurred(level, 2), axis=(1, 2))
        # This makes up for the blur of reading between pixels.
        structure -= ndimage.laplace(structure, axes=(1, 2)) / 6
        return cls(
            means.with_spreads(squares),
            np.concatenate([np.stack([level, *slopes], axis=-1), structure], axis=-1),
            _swatches(both, -level[shown]),
            _swatches(both, level[shown]),
            correlation(grain[1:], grain[:-1]) if len(grain) > 1 else None,
            pose,
        )


def _bytes_kept() -> int:
    kept = [fit for fits in _fitted.values() for fit in fits.values()]
    return sum(fit.scene.nbytes + fit.layout.table.nbytes for fit in kept)


def _separated(detail: Values, level: Field) -> tuple[Values, Values]:
    """Split off the grain by a local Wiener filter, so that the two parts keep the whole power."""
    smooth = blurred(detail, 1.0)
    fine = detail - smooth
    power = blurred(np.square(fine).sum(axis=-1, keepdims=True), 1.5)
    noise = np.median(power[level < REACH / 2])
    kept = np.clip(1 - noise / (power + _TINY), 0, 1)
    # Once independent, the parts would lack the middle frequencies in which they now add up.
    grain = fine * np.sqrt(1 - kept**2)
    return smooth + kept * fine, grain + blurred(grain, 1.0)


def _swatches(texture: Values, depth: Field) -> Swatches:
    """Take one side's texture, clear of the edge where there is room."""
    region = next(part for part in (depth > 1.5, depth > 0, depth <= 0) if part.any())
    return Swatches.within(texture, region, largest=16)
