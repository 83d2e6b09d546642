"""How the object at a start differs from what lies next to it.

A scan's strongest contrast, such as bone against air, says little about the object that is meant.
Rays from the start find the contrast that matters.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]

_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_LEVELS = 2 ** np.linspace(-6.75, 0, 28)
_OCTAVE = 4
_MAY_ESCAPE = 0.15
_EDGE = 3  # how far an edge reaches to either side, in pixels


@dataclass(frozen=True)
class Surroundings:
    """Rays in the slice of a start, each with the place at which it leaves the object.

    Attributes
    ----------
    pixels
        The indices into the image of each step of each ray. A ray stays at its last pixel.
    ends
        For each ray, the first step beyond the object.
    """

    pixels: tuple[NDArray[np.intp], ...]
    ends: NDArray[np.intp]

    @classmethod
    def of(cls, values: Singles, seeds: NDArray[np.bool_]) -> Self:
        """Survey blurred values, with channels last.

        The rays end where they first differ from the start by some level. That level is the one
        that encloses much, and whose doubling lets the rays go little further.
        """
        pixels, lengths = _rays(seeds)
        along = values[pixels]
        differences = np.linalg.norm(along - along[:, :2].mean(axis=(0, 1)), axis=-1)
        climbed = np.maximum.accumulate(differences, axis=1)
        levels = _LEVELS * np.quantile(climbed[:, -1], _MAY_ESCAPE)
        ends = np.minimum((climbed < levels[:, None, None]).sum(axis=-1), lengths)
        sizes = np.log(ends + 2).mean(axis=1)
        best = int(np.argmax(2 * sizes[:-_OCTAVE] - sizes[_OCTAVE:]))
        return cls(pixels, ends[best + _OCTAVE // 2])

    def inner(self, values: Singles) -> Singles:
        """Return the object's typical value."""
        within = self._steps < np.maximum(self.ends[:, None] - 1, 1)
        return np.asarray(np.median(values[self.pixels][within], axis=0))

    def outer(self, values: Singles) -> Singles:
        """Return the value of each ray just beyond the edge."""
        beyond = np.minimum(self.ends + _EDGE, self._steps[-1])
        return np.asarray(values[self.pixels][np.arange(len(beyond)), beyond])

    def crest(self, edges: Singles) -> float:
        """Return the typical strength of the object's edge."""
        near = np.abs(self._steps - self.ends[:, None]) <= _EDGE
        return float(np.median(edges[self.pixels].max(axis=1, where=near, initial=0)))

    @property
    def _steps(self) -> NDArray[np.intp]:
        return np.arange(self.pixels[0].shape[1])


def _rays(seeds: NDArray[np.bool_]) -> tuple[tuple[NDArray[np.intp], ...], NDArray[np.intp]]:
    """Return the pixels of rays from the middlemost seed, and each ray's length."""
    indices = np.transpose(np.unravel_index(np.flatnonzero(seeds), seeds.shape))
    origin = indices[np.abs(indices - indices.mean(axis=0)).sum(axis=1).argmin()]
    axes = [axis for axis, size in enumerate(seeds.shape) if size > 1][-2:]
    ways = np.zeros((len(_ANGLES), seeds.ndim))
    ways[:, axes] = np.column_stack([np.sin(_ANGLES), np.cos(_ANGLES)])[:, : len(axes)]
    steps = np.arange(max(seeds.shape[-2:]))
    points = np.rint(origin + ways[:, None] * steps[:, None]).astype(np.intp)
    lengths = ((points >= 0) & (points < seeds.shape)).all(axis=-1).sum(axis=1)
    # Rays that leave the image at once would only see the object itself.
    kept = lengths >= min(2 * _EDGE, lengths.max())
    points = np.take_along_axis(points, np.minimum(steps, lengths[:, None] - 1)[..., None], axis=1)
    return tuple(np.moveaxis(points[kept], -1, 0)), lengths[kept]
