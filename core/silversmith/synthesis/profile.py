"""The profile model: a sample's layout and structures fitted to a new shape, under new grain."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from silversmith.synthesis.appearance import Appearance
from silversmith.synthesis.canvas import Canvas, Index
from silversmith.synthesis.distance import Field
from silversmith.synthesis.fourier import spectrum_of, texture_of
from silversmith.synthesis.layout import between_slices
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.pose import Overlay, Pose
from silversmith.synthesis.quilting import Swatches
from silversmith.synthesis.samples import correlation
from silversmith.synthesis.tiling import Plane, tiled
from silversmith.threads import map_threads

_TAPS = 3
"""How many slices or time points away grain is still shared."""
_USUAL_PERSISTENCE = 0.7
_UNNOTICED = 1.3
"""How far structures can be enlarged and still look real."""


class ProfilePainter:
    """Paints the slices of one draw, in any order and on any thread."""

    def __init__(
        self,
        library: TextureLibrary,
        canvas: Canvas,
        options: Options,
        seed: int,
        only: Index | None,
    ) -> None:
        rng = np.random.default_rng(seed)
        self._canvas, self._options = canvas, options
        self._distances = canvas.shell_distances(options.neighborhood or 8, only)
        self._sample = library.samples[seed % len(library.samples)]
        self._look = Appearance.of(self._sample, across_slices=options.neighborhood != 8)
        self._overlay = self._draw_overlay(rng)
        extents = [span.stop - span.start for span in canvas.box[2:]], canvas.mask.shape[2:]
        jobs = zip((self._look.inside, self._look.outside), extents, rng.spawn(2), strict=True)
        self._inner, self._outer = map_threads(lambda job: self._draw_tile(*job), jobs)
        phases, slices = canvas.mask.shape[:2]
        self._offsets = rng.integers(2**20, size=(2, phases + 2 * _TAPS, slices + 2 * _TAPS, 2))
        self._taps, self._weights = self._mixture()

    def paint(self, index: Index) -> tuple[Plane, Plane]:
        """Return the grey map and the texture map of a slice."""
        canvas, (t, z) = self._canvas, index
        view = self._overlay.view(z)
        scene = between_slices(self._look.scene, view.depth)
        grey, spread, trusted = self._look.layout.read(
            view, scene, *self._distances.on(index), self._options.w
        )
        inner, outer = self._offsets[:, t + self._taps[0], z + self._taps[1]]
        texture = tiled(self._outer, trusted.shape, outer, self._weights)
        window = canvas.box[2:]
        inside = canvas.mask[index][window]
        if inside.any():
            within = tiled(self._inner, inside.shape, inner, self._weights)
            np.copyto(texture[window], within, where=inside[..., None])
        # Enlarged structures have lost their fine detail, and so count for less.
        trusted *= np.float32(min(1.0, _UNNOTICED / self._overlay.magnification))
        _blend_in(texture, trusted, spread)
        return grey, spread

    def _draw_overlay(self, rng: np.random.Generator) -> Overlay:
        canvas, source, mask = self._canvas, self._look.pose, self._sample.mask
        if canvas.mask.shape[1] == 1 < len(mask):
            areas = mask.sum(axis=(1, 2))
            z = rng.choice(len(mask), p=areas / areas.sum())
            source = Pose.of(mask[z : z + 1], (z, 0, 0))
        return Overlay(source, len(mask), canvas.pose, canvas.mask.shape[1:], canvas.step, rng)

    def _draw_tile(
        self, swatches: Swatches, extent: Sequence[int], rng: np.random.Generator
    ) -> Plane:
        tile = swatches.quilt(max(extent), rng)
        if self._options.texture == "fourier":
            tile = texture_of(spectrum_of(tile), self._options.sigma, rng)
        return tile

    def _mixture(self) -> tuple[tuple[NDArray[np.intp], ...], NDArray[np.float32]]:
        """Choose which shifted copies of the tile neighbouring slices share, and how strongly."""
        phases, slices = self._canvas.mask.shape[:2]
        in_time, in_depth = self._sample.persistence, self._look.slice_correlation
        if in_time is None:
            in_time = _USUAL_PERSISTENCE
        if slices == 1:
            in_depth = 0.0
        elif in_depth is None or self._sample.slice_step > 2 * self._canvas.step:
            # The sample cannot tell, so take the grain to be as coarse across slices as within.
            lag = max(round(self._canvas.step), 1)
            grain = self._outer[..., : self._sample.pixels.shape[-1]]
            in_depth = max(correlation(grain, np.roll(grain, lag, axis=1)), 0.3)
        else:
            in_depth = max(in_depth, 0.0) ** (self._canvas.step / self._sample.slice_step)
        weights = np.outer(_kernel(in_time * (phases > 1)), _kernel(in_depth))
        taps = np.nonzero(weights > 0.1)
        return taps, (weights[taps] / np.linalg.norm(weights[taps])).astype(np.float32)


def _kernel(wanted: float) -> NDArray[np.float64]:
    """Geometric weights, which give independent textures about this correlation to the next."""
    wanted = float(np.clip(wanted, 0, 0.95))
    ratio = wanted / (1 + (1 - wanted**2) ** 0.5)
    return np.array([ratio ** abs(tap) for tap in range(-_TAPS, _TAPS + 1)])


@njit(cache=True, nogil=True, fastmath=True)
def _blend_in(quilted: Plane, trusted: Field, spread: Plane) -> None:
    """Multiply the spread by the grain, and by quilted structures where real ones are missing."""
    channels = spread.shape[2]
    for y in range(len(spread)):
        for c in range(channels):
            for x in range(spread.shape[1]):
                missing = np.sqrt(max(np.float32(1) - trusted[y, x] ** 2, np.float32(0)))
                spread[y, x, c] *= quilted[y, x, c] + missing * quilted[y, x, channels + c]
