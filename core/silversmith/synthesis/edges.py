"""Find where the real edge lies, near an outline that may be a pixel or two off."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.synthesis.distance import Field, planar_distance

SHELL = 0.25
DISTANCES = np.arange(-6, 6 + SHELL, SHELL)
"""Where `mean_profile` is measured, in pixels from the outline."""

_SEARCH = 2.0
"""The standard deviation of how far an outline is believed to be off."""
_ALONG = 3.0
_SHIFTS = np.arange(-3, 3.1, 0.5, dtype=np.float32)


def mean_profile(
    pixels: NDArray[Any], level: Field, distances: NDArray[Any] = DISTANCES
) -> NDArray[np.float64]:
    """Average (..., channel) pixels at evenly spaced signed distances. Gaps are interpolated."""
    step = distances[1] - distances[0]
    near = (level > distances[0] - step / 2) & (level < distances[-1] + step / 2)
    shells = np.rint((level[near] - distances[0]) / step).astype(int).clip(0, len(distances) - 1)
    counts = np.bincount(shells, minlength=len(distances))
    if not near.any():
        return np.zeros((len(distances), pixels.shape[-1]))
    seen = counts > 0
    # Each shell stands at the mean distance of its pixels, which a lattice makes uneven.
    at, *means = (
        np.bincount(shells, values, len(distances))[seen] / counts[seen]
        for values in (level[near], *pixels[near].T)
    )
    return np.stack([np.interp(distances, at, mean) for mean in means], axis=-1)


def edge_offset(pixels: NDArray[Any], level: Field) -> float:
    """Measure how far outside the outline the mean profile is steepest, in pixels."""
    return _steepest(mean_profile(pixels, level))[0]


def settle_on_edge(pixels: NDArray[np.float32], mask: NDArray[np.bool_], limit: float) -> Field:
    """Return each slice's signed distance to the real edge near the outline of a mask.

    The outline first moves to the edge locally, wherever one is clear, and then as a whole.
    """
    level = planar_distance(mask, limit)
    offset, contrast = _steepest(mean_profile(pixels, level))
    if not contrast.any():
        return level
    grey = pixels @ (contrast / np.linalg.norm(contrast)).astype(np.float32)
    level = _moved(level, _local_offsets(grey, level, offset), limit)
    for _ in range(2):
        level = _moved(level, np.float32(edge_offset(pixels, level)), limit)
    return level


def _steepest(profile: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    """Return the centre of the slope's peak nearest the outline, and the slope there."""
    slope = ndimage.gaussian_filter1d(profile, 0.6 / SHELL, axis=0, order=1, mode="nearest")
    steepness = np.linalg.norm(slope, axis=1)
    peak = int(np.argmax(steepness * np.exp(-0.5 * (DISTANCES / _SEARCH) ** 2)))
    if steepness[peak] <= 1e-6 * np.abs(profile).max():
        return 0.0, np.zeros(profile.shape[1])
    along = slope @ slope[peak] / steepness[peak]
    parts = ndimage.label(along > 0.6 * along[peak])[0]
    weights = np.where(parts == parts[peak], along - 0.6 * along[peak], 0)
    return float(np.clip(weights @ DISTANCES / weights.sum(), -3, 3)), slope[peak]


def _local_offsets(grey: NDArray[np.float32], level: Field, overall: float) -> Field:
    """Find at each point of the outline the shift at which the image rises most steeply."""
    slopes = [ndimage.gaussian_filter(grey, 0.8, order=o, axes=(1, 2)) for o in ((1, 0), (0, 1))]
    normals = [ndimage.gaussian_filter(level, 1, order=o, axes=(1, 2)) for o in ((1, 0), (0, 1))]
    rise = slopes[0] * normals[0] + slopes[1] * normals[1]

    def along_outline(values: NDArray[np.float32]) -> NDArray[np.float32]:
        return ndimage.gaussian_filter(values, _ALONG, axes=(1, 2), truncate=3)

    evidence = []
    for shift in _SHIFTS:
        shell = np.maximum(1 - np.abs(level - shift), 0)
        steepness = along_outline(shell * rise) / (along_outline(shell) + np.float32(1e-3))
        evidence.append(np.maximum(steepness, 0))
    steep = np.stack(evidence, axis=-1)
    on_outline = np.abs(level) < 1
    typical = steep[on_outline].max(axis=-1).mean() + np.float32(1e-20)
    belief = np.exp(-0.5 * ((_SHIFTS - overall) / (1.5 * _SEARCH)) ** 2).astype(np.float32)
    weights = (steep * belief / typical) ** 6
    doubt = np.float32(0.4**6)
    return np.asarray((weights @ _SHIFTS + doubt * overall) / (weights.sum(-1) + doubt), np.float32)


def _moved(level: Field, offsets: Field | np.float32, limit: float) -> Field:
    """Move the zero level outwards, and measure the distances beyond it anew."""
    moved = np.where(np.abs(level) < limit / 2, level - offsets, level)
    if (moved < 0).all() or (moved >= 0).all():
        return level
    anew = planar_distance(moved < 0, limit)
    trust = np.clip(3 - np.abs(moved), 0, 1)
    return np.asarray(anew + trust * (moved - anew), np.float32)
