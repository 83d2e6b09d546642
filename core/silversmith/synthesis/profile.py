"""The profile model: a sample's layout read at the new shape's distances, under new texture."""

import numpy as np
from numpy.typing import NDArray

from silversmith.synthesis.appearance import Appearance
from silversmith.synthesis.canvas import Canvas, Index
from silversmith.synthesis.fourier import spectrum_of, texture_of
from silversmith.synthesis.layout import KNOBS, Pose
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.samples import correlation
from silversmith.synthesis.tiling import Plane, tiled
from silversmith.threads import map_threads

_TAPS = 3
"""How many slices or time points away texture is still shared."""
_USUAL_PERSISTENCE = 0.7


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
        self._distances = canvas.shell_distances(options.neighborhood, only)
        self._sample = library.samples[rng.integers(len(library.samples))]
        self._look = Appearance.of(self._sample, across_slices=options.neighborhood != 8)
        self._mapping = self._draw_mapping(rng)
        self._tiles = map_threads(self._draw_tile, enumerate(rng.spawn(2)))
        phases, slices = canvas.mask.shape[:2]
        self._offsets = rng.integers(2**20, size=(2, phases + 2 * _TAPS, slices + 2 * _TAPS, 2))
        self._taps, self._weights = self._mixture()

    def paint(self, index: Index) -> tuple[Plane, Plane]:
        """Return the grey map and the texture map of a slice."""
        canvas, (t, z) = self._canvas, index
        shape, channels = canvas.mask.shape[2:], self._tiles[0].shape[2]
        depth, *_ = self._mapping @ (z, 0, 0, 1)
        in_plane = np.column_stack([self._mapping[1:, 1:3], self._mapping[1:] @ (z, 0, 0, 1)])
        maps = self._look.layout.read(
            depth, in_plane, shape, *self._distances.on(index), self._options.w
        )
        inner, outer = self._offsets[:, t + self._taps[0], z + self._taps[1]]
        texture = tiled(self._tiles[1], shape, outer, self._weights)
        window = canvas.box[2:]
        inside = canvas.mask[index][window]
        if inside.any():
            within = tiled(self._tiles[0], inside.shape, inner, self._weights)
            np.copyto(texture[window], within, where=inside[..., None])
        texture *= maps[..., channels:]
        return maps[..., :channels], texture

    def _draw_mapping(self, rng: np.random.Generator) -> NDArray[np.float64]:
        """Lay the sample over the shape: the matrix from the shape's (z, y, x, 1) to its voxels."""
        source, target, mask = self._look.pose, self._canvas.pose, self._sample.mask
        mapping = np.zeros((3, 4))
        if self._canvas.mask.shape[1] == 1 < len(mask):
            areas = mask.sum(axis=(1, 2))
            z = rng.choice(len(mask), p=areas / areas.sum())
            source = Pose.of(mask[z : z + 1])
            mapping[0, 3] = z
        elif len(mask) == 1:
            # One slice has no depth to lend. Let it drift, or its layout would form columns.
            mapping[1:, 0] = rng.normal(0, 0.3, 2) * min(self._canvas.step, 4)
        else:
            mapping[0, 0] = np.clip(source.depth / target.depth, 0.25, 4)
        mode = KNOBS.get("turn", "any")
        angle = rng.uniform(0, 2 * np.pi) if mode == "any" else 0
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        if mode != "none":
            turn = turn * rng.choice([-1, 1], 2)
        (source_size, source_axes), (target_size, target_axes) = (
            np.linalg.eigh(pose.spread) for pose in (source, target)
        )
        matrix = (source_axes * source_size**0.5) @ turn @ (target_axes / target_size**0.5).T
        left, stretch, right = np.linalg.svd(matrix)
        mapping[1:, 1:3] = (left * stretch.clip(1 / 3, 2)) @ right
        mapping[:, 3] += source.centre - mapping[:, :3] @ target.centre
        return mapping

    def _draw_tile(self, job: tuple[int, np.random.Generator]) -> Plane:
        side, rng = job
        box = self._canvas.box[2:]
        sizes = self._canvas.mask.shape[2:] if side else [span.stop - span.start for span in box]
        tile = self._look.swatches[side].quilt(max(sizes), rng)
        if self._options.texture == "fourier":
            tile = texture_of(spectrum_of(tile), self._options.sigma, rng)
        tile -= tile.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
        tile /= np.sqrt(np.square(tile).mean(axis=(0, 1), dtype=np.float64)) + 1e-20
        return tile

    def _mixture(self) -> tuple[tuple[NDArray[np.intp], ...], NDArray[np.float32]]:
        """Choose which shifted copies of the tile neighbouring slices share, and how strongly."""
        phases, slices = self._canvas.mask.shape[:2]
        in_time = (
            _USUAL_PERSISTENCE if self._sample.persistence is None else self._sample.persistence
        )
        in_depth = 0.0
        if slices > 1 and self._look.slice_correlation is None:
            tile = self._tiles[1]
            lag = max(round(self._canvas.step), 1)
            in_depth = max(correlation(tile, np.roll(tile, lag, axis=1)), 0.3)
        elif slices > 1:
            steps = self._canvas.step / self._sample.slice_step
            in_depth = max(self._look.slice_correlation or 0.0, 0.0) ** steps
        weights = np.outer(_kernel(in_time * (phases > 1)), _kernel(in_depth))
        taps = np.nonzero(weights > 0.1)
        return taps, (weights[taps] / np.linalg.norm(weights[taps])).astype(np.float32)


def _kernel(wanted: float) -> NDArray[np.float64]:
    """Geometric weights, which give independent textures about this correlation to the next."""
    wanted = float(np.clip(wanted, 0, 0.95))
    return (wanted / (1 + np.sqrt(1 - wanted**2))) ** np.abs(np.arange(-_TAPS, _TAPS + 1.0))
