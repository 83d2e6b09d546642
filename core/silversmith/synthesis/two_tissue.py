"""The model of Lehmann et al.: two textures, two means, a linear ramp and an optional zone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from silversmith.synthesis.canvas import Canvas, Index
from silversmith.synthesis.fourier import recombine, texture_of
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.patches import Patch, Piece
from silversmith.synthesis.quilting import Swatches
from silversmith.synthesis.tiling import ONCE, Plane, tiled

_NARROWEST = 1e-6


@dataclass(frozen=True)
class _Tissue:
    mean: NDArray[np.float32]
    tile: Plane


class TwoTissuePainter:
    """Paints the slices of one draw, in any order and on any thread."""

    def __init__(
        self,
        library: TextureLibrary,
        canvas: Canvas,
        options: Options,
        seed: int,
        only: Index | None,
    ) -> None:
        self._library, self._canvas, self._options, self._seed = library, canvas, options, seed
        self._limit = math.ceil(options.w) + 1
        self._distances = canvas.ramp_distances(options.neighborhood or 8, self._limit, only)
        self._patches = library.interior, library.exterior
        self._shared = [self._tissue(side) for side in (0, 1)] if options.modality == "ct" else []
        # Shifting the tiles from slice to slice keeps the texture from forming columns.
        self._offsets = self._rng(3).integers(2**20, size=(*canvas.mask.shape[:2], 2, 2))

    def paint(self, index: Index) -> tuple[Plane, Plane]:
        """Return the grey map and the texture map of a slice."""
        window, distance = self._distances.on(index)
        outer = self._shared[1] if self._shared else self._tissue(1, *index)
        texture = tiled(outer.tile, self._canvas.mask.shape[2:], self._offsets[index][1], ONCE)
        grey = np.full_like(texture, outer.mean)
        if not distance.size:
            return grey, texture
        inner = self._shared[0] if self._shared else self._tissue(0, *index)
        offset = self._offsets[index][0] + [span.start for span in window]
        inside = self._canvas.mask[index][window]
        np.copyto(
            texture[window], tiled(inner.tile, inside.shape, offset, ONCE), where=inside[..., None]
        )
        if self._options.zone:
            self._add_zone(grey, texture, inner.mean - outer.mean)
        else:
            grey[window] += self._ramp(distance, inside)[..., None] * (inner.mean - outer.mean)
        return grey, texture

    def _ramp(self, distance: NDArray[np.float32], step: NDArray[np.bool_]) -> NDArray[np.float32]:
        """Fall from 1 to 0 as the distance rises from -w to w. With w = 0, follow the step."""
        if self._options.w < _NARROWEST:
            return step.astype(np.float32)
        return np.clip(np.float32(0.5) - distance * np.float32(0.5 / self._options.w), 0, 1)

    def _add_zone(self, grey: Plane, texture: Plane, contrast: NDArray[np.float32]) -> None:
        strips, rng = self._library.strips, self._rng(2)
        amplitude, phase, mean = _three_of(strips, rng)
        if self._options.texture == "fourier":
            band = texture_of(recombine(amplitude.spectrum, phase.spectrum, rng), 0, rng)
        else:
            band = (phase.pixels - phase.mean).astype(np.float32)
            band = np.concatenate([band, band[:, ::-1]], axis=1)
        h_in, h_out = strips[0].h_in, strips[0].h_out
        wrapping = self._canvas.wrapping(max(h_in, h_out) + self._limit)
        beyond = np.maximum(wrapping.distance - h_out, -h_in - wrapping.distance)
        share, near = self._ramp(beyond, beyond < 0)[:, None], wrapping.pixels
        zone = wrapping.sample(band, h_out, rng.uniform(0, band.shape[1]))
        # The textures fade with the means. A step between them would be an edge that is not real.
        texture[near] += share * (zone - texture[near])
        # The two ramps meet in the middle of the zone, which need not be the outline.
        inner = self._canvas.mask[0, 0].copy()
        inner[near] = wrapping.distance < (h_out - h_in) / 2
        grey[inner] += contrast
        grey[near] += share * (mean.mean.astype(np.float32) - grey[near])

    def _tissue(self, side: int, *index: int) -> _Tissue:
        patches, rng = self._patches[side], self._rng(side, *index)
        amplitude, phase, mean = _three_of(patches, rng)
        if self._options.texture == "fourier":
            spectrum = recombine(amplitude.spectrum, phase.spectrum, rng)
            tile = texture_of(spectrum, self._options.sigma, rng)
        else:
            tile = _swatches(patches).quilt(max(self._canvas.mask.shape[2:]), rng)
        return _Tissue(mean.mean.astype(np.float32), tile)

    def _rng(self, *key: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=key))


def _three_of(pieces: Sequence[Piece], rng: np.random.Generator) -> list[Piece]:
    return [pieces[choice] for choice in rng.integers(len(pieces), size=3)]


@lru_cache(4)
def _swatches(patches: tuple[Patch, ...]) -> Swatches:
    planes = np.stack([patch.pixels - patch.mean for patch in patches]).astype(np.float32)
    return Swatches.within(planes, np.ones(planes.shape[:3], bool))
