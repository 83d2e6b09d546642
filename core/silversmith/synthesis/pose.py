"""How a sample is laid over a new shape: turned, mirrored, scaled and gently warped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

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
    path
        The (z, y, x) of its centre on each slice that shows it, smoothed along z.
    spread
        The covariance of (y, x) about that path.
    """

    middle: float
    depth: float
    path: NDArray[np.float64]
    spread: NDArray[np.float64]

    @classmethod
    def of(cls, mask: NDArray[np.bool_], corner: Sequence[int] = (0, 0, 0)) -> Self:
        """Measure a mask over all its time points. `corner` is where it lies in its image."""
        volumes = mask.reshape(-1, *mask.shape[-3:])
        y, x = (np.arange(size, dtype=float) for size in mask.shape[-2:])
        moments = np.zeros((volumes.shape[1], 3, 3))
        for z, planes in enumerate(volumes.swapaxes(0, 1)):
            counts = planes.sum(axis=0, dtype=np.float32)
            rows, columns = counts.sum(axis=1, dtype=float), counts.sum(axis=0, dtype=float)
            mixed = np.einsum("y,yx,x", y, counts, x)
            moments[z] = [
                [rows.sum(), rows @ y, columns @ x],
                [rows @ y, rows @ y**2, mixed],
                [columns @ x, mixed, columns @ x**2],
            ]
        shown = np.flatnonzero(moments[:, 0, 0])
        middle = np.average(shown, weights=moments[shown, 0, 0])
        depth = np.sqrt(np.average((shown - middle) ** 2, weights=moments[shown, 0, 0]) + 1 / 12)
        sums = ndimage.gaussian_filter1d(moments[:, 0], depth / 4, axis=0, mode="constant")[shown]
        centres = sums[:, 1:] / sums[:, :1]
        about = np.concatenate([-centres[..., None], np.tile(np.eye(2), (len(shown), 1, 1))], 2)
        spread = (about @ moments[shown] @ about.swapaxes(1, 2)).sum(0) / moments[:, 0, 0].sum()
        path = np.column_stack([shown, centres]) + corner
        return cls(float(middle + corner[0]), float(depth), path, spread + np.eye(2) / 12)

    def centre_at(self, z: float) -> NDArray[np.float64]:
        return np.array([np.interp(z, self.path[:, 0], self.path[:, axis]) for axis in (1, 2)])

    @property
    def radius(self) -> float:
        """The radius of a disc that is as spread out."""
        return float(2 * np.linalg.det(self.spread) ** 0.25)


class Overlay:
    """A random map from the voxels of a new shape to those of a sample.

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
        travelled, centre = (z - self._target.middle) * self._step, self._target.centre_at(z)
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
        terms[0] += self._source.centre_at(depth) + travelled * self._drift
        # Blending two slices doubles their edges, so it is kept for when they would repeat.
        depth = round(depth) if self._pace > 0.5 else depth
        return View(depth, terms[0].astype(np.float32), terms[1].astype(np.float32), overshoot)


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
