"""How a sample is laid over a new shape: turned, mirrored, scaled and gently warped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from silversmith.synthesis.layout import View

_SCALES = 1 / 3, 2
"""The least and most pixels of a sample to one new pixel. Beyond, structures would not be real."""
_WARP = 0.1
"""The slope of each wave of the warp."""
_SHORTEST_WAVE = 16.0
"""The radius below which waves get no shorter, so that even a small object's draws differ."""


@dataclass(frozen=True)
class Pose:
    """Where a (z, y, x) shape lies, and how far it spreads.

    Attributes
    ----------
    middle, depth
        The mean and standard deviation of z.
    centre, spread
        The mean and covariance of (y, x).
    """

    middle: float
    depth: float
    centre: NDArray[np.float64]
    spread: NDArray[np.float64]

    @classmethod
    def of(cls, mask: NDArray[np.bool_], corner: Sequence[int] = (0, 0, 0)) -> Self:
        """Measure a mask over all its time points. `corner` is where it lies in its image."""
        volumes = mask.reshape(-1, *mask.shape[-3:])
        middle, depth = _moments(np.count_nonzero(volumes, axis=(0, 2, 3)))
        centre, spread = _moments(volumes.sum(axis=(0, 1), dtype=np.float32))
        return cls(middle.item() + corner[0], depth.item() ** 0.5, centre + corner[1:], spread)

    @property
    def radius(self) -> float:
        """The radius of a disc that is as spread out."""
        return float(2 * np.linalg.det(self.spread) ** 0.25)


class Overlay:
    """A random map from the voxels of a new shape to those of a sample.

    All slices share one turn about one centre. Following the object from slice to slice would make
    its surroundings swing about.

    Parameters
    ----------
    source, slices
        The sample's pose, and how many slices it has to lend.
    target, shape, step
        The new shape's pose, its (z, y, x) size, and its pixels from slice to slice.
    """

    def __init__(
        self,
        source: Pose,
        slices: int,
        target: Pose,
        shape: tuple[int, ...],
        step: float,
        rng: np.random.Generator,
    ) -> None:
        self._source, self._last, self._target, self._shape = source, slices - 1, target, shape
        self._radius = target.radius
        self._matrix = _similar_turn(source, target, rng)
        self.magnification = float(abs(np.linalg.det(self._matrix)) ** -0.5)
        self._pace = float(np.clip(source.depth / target.depth, 0.05, 4))
        # One slice has no depth to lend. Let it drift, or its structures would form columns.
        heading, self._step = rng.uniform(0, 2 * np.pi), min(step, 4)
        self._drift = (slices == 1) * 0.3 * np.array([np.cos(heading), np.sin(heading)])
        self._waves = rng.uniform([1, 2], [2, 4], (2, 2)) / max(target.radius, _SHORTEST_WAVE)
        self._phases = rng.uniform(0, 2 * np.pi, (2, 2))

    def view(self, z: int) -> View:
        """Place one slice. Each row is shifted along x by a few waves, and each column along y."""
        travelled, centre = (z - self._target.middle) * self._step, self._target.centre
        terms = []
        for axis, waves in enumerate(self._waves):
            along = np.arange(self._shape[axis + 1]) - centre[axis]
            phases = travelled / 2 * waves + self._phases[axis]
            # Without their mean over the object, the waves bend it but do not shift it.
            mean = np.sin(phases) * np.exp(-0.5 * (waves * self._radius / 2) ** 2)
            across = (np.sin(along[:, None] * waves + phases) - mean) @ (_WARP / waves)
            terms.append(np.stack([across, along] if axis else [along, across], 1) @ self._matrix.T)
        depth = self._source.middle + (z - self._target.middle) * self._pace
        overshoot = max(-depth, depth - self._last, 0) / self._pace * self._step * (self._last > 0)
        depth = abs(depth - 2 * self._last * round(depth / 2 / self._last)) if self._last else 0
        terms[0] += self._source.centre + travelled * self._drift
        # Blending two slices doubles their edges, so it is kept for when they would repeat.
        depth = round(depth) if self._pace > 0.5 else depth
        return View(depth, terms[0].astype(np.float32), terms[1].astype(np.float32), overshoot)


def _moments(counts: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean and covariance of the places in an array of counts, each an element wide."""
    places, weights = np.argwhere(counts), counts[counts > 0].astype(float)
    spread = np.cov(places.T, aweights=weights, bias=True) + np.eye(counts.ndim) / 12
    return np.average(places, axis=0, weights=weights), spread


def _similar_turn(source: Pose, target: Pose, rng: np.random.Generator) -> NDArray[np.float64]:
    """Turn round objects freely, but keep the long axes of long ones nearly together."""
    (own, own_axes), (new, new_axes) = (np.linalg.eigh(pose.spread) for pose in (source, target))
    elongation = np.sqrt(max(own[1] / own[0], new[1] / new[0]))
    angle = rng.normal(0, 0.15 / max(elongation - 1, 0.05))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix = (own_axes * own**0.5) @ (turn * rng.choice([-1, 1], 2)) @ (new_axes / new**0.5).T
    left, scales, right = np.linalg.svd(matrix)
    # A sample that lay nearly as it was found would give its own shape its own image back.
    if np.trace(left @ right) > 1:
        left = -left
    # Stretching all the way to the new proportions would streak the structures.
    scales = np.sqrt(scales * np.sqrt(scales.prod()))
    return np.asarray((left * scales.clip(*_SCALES)) @ right)
