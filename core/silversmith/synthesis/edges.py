"""Find where the real edge lies, near an outline that may be a pixel or two off."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.synthesis.distance import Field, planar_distance
from silversmith.synthesis.planes import blurred

SHELL = 0.25
DISTANCES = np.arange(-6, 6 + SHELL, SHELL)
"""Where `mean_profile` is measured, in pixels from the outline."""

_SEARCH = 2.0
"""The standard deviation of how far an outline is believed to be off."""
_BAND = 10
_FARTHEST = 4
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
    """Measure how far outside the outline the mean profile is steepest, in pixels.

    The result is NaN where there is no edge: the profile is flat, or falls over a long way.
    """
    return _steepest(mean_profile(pixels, level))[0]


def settle_on_edge(
    pixels: NDArray[np.float32], mask: NDArray[np.bool_], limit: float, *, radius: float
) -> Field:
    """Return each slice's signed distance to the real edge near the outline of a mask.

    The outline is shifted and grown as a whole, then moved in stretches wherever an edge is clear,
    and last centred on the steepest point of the mean profile. Without an edge it stays as drawn.
    """
    level = planar_distance(mask, limit)
    offset, contrast = _steepest(mean_profile(pixels, level))
    if math.isnan(offset):
        return level
    grey = pixels @ (contrast / np.linalg.norm(contrast)).astype(np.float32)
    near = np.nonzero(np.abs(level) < _BAND)
    slopes, normals = (
        np.array([np.gradient(smooth, axis=axis)[near] for axis in (1, 2)])
        for smooth in (blurred(grey, 0.7), blurred(level, 0.7))
    )
    rise, moved = np.asarray((slopes * normals).sum(axis=0)), np.array(level)
    local, close = _local_offsets(rise, level[near], near, offset, 3), np.abs(level[near]) < 1
    moves = np.vstack([normals, np.ones(len(rise))]).T
    moved[near] -= moves @ np.linalg.lstsq(moves[close], local[close], rcond=0.1)[0]
    # Shorter stretches would also straighten the real irregularities of the edge.
    moved[near] -= _local_offsets(rise, moved[near], near, 0, float(np.clip(0.8 * radius, 3, 20)))
    for _ in range(2):
        moved[near] -= np.nan_to_num(edge_offset(pixels[near], moved[near]))
    moved[near] = moved[near].clip(level[near] - _FARTHEST, level[near] + _FARTHEST)
    if (moved < 0).all() or (moved >= 0).all():
        return level
    # Close to the edge these distances are finer than a mask's. Beyond, they are measured anew.
    anew = planar_distance(moved < 0, limit)
    return np.asarray(anew + np.clip(3 - np.abs(moved), 0, 1) * (moved - anew), np.float32)


def _steepest(profile: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    """Return the centre of the slope's peak nearest the outline, and the slope there."""
    slope = ndimage.gaussian_filter1d(profile, 0.6 / SHELL, axis=0, order=1, mode="nearest")
    steepness = np.linalg.norm(slope, axis=1)
    peak = int(np.argmax(steepness * np.exp(-0.5 * (DISTANCES / _SEARCH) ** 2)))
    if steepness[peak] <= 1e-6 * np.abs(profile).max():
        return math.nan, slope[peak]
    along = slope @ slope[peak] / steepness[peak]
    floor = 0.6 * along[peak]
    parts = ndimage.label(along > floor)[0]
    weights = np.where(parts == parts[peak], along - floor, 0)
    if weights[np.abs(DISTANCES) > 5].any():
        return math.nan, slope[peak]
    return float(np.clip(weights @ DISTANCES / weights.sum(), -3, 3)), slope[peak]


def _local_offsets(
    rise: NDArray[np.float32],
    distance: Field,
    near: tuple[NDArray[np.intp], ...],
    overall: float,
    stretch: float,
) -> NDArray[np.float64]:
    """Find the shift at which the image rises most steeply, over a stretch of the outline."""
    places = np.array(near) / np.array([[1], [stretch / 1.5], [stretch / 1.5]])
    shape = tuple(places.max(axis=1).astype(int) + 2)
    cells = np.ravel_multi_index(np.rint(places).astype(int), shape)

    def along_outline(values: NDArray[np.float32]) -> NDArray[np.float32]:
        sums = np.bincount(cells, values, math.prod(shape))
        return blurred(sums.reshape(shape).astype(np.float32), 1.4)

    shells = (np.maximum(1 - np.abs(distance - shift), 0) for shift in _SHIFTS)
    steep = np.stack([along_outline(s * rise) / (along_outline(s) + 1e-3) for s in shells], -1)
    steep = steep.clip(0).astype(float)
    typical = steep.max(axis=-1).ravel()[cells].mean() + 1e-20
    belief = np.exp(-0.5 * ((_SHIFTS - overall) / (1.5 * _SEARCH)) ** 2)
    weights, doubt = (steep * belief / typical) ** 6, 0.4**6
    offsets = (weights @ _SHIFTS + doubt * overall) / (weights.sum(axis=-1) + doubt)
    return np.asarray(ndimage.map_coordinates(offsets, places, order=1, mode="nearest"))
