"""Random shift, rotation, scale and smooth deformation of a shape, within its slices."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.contour.mesh import Mesh
from silversmith.contour.outline import Floats, from_indices, to_indices
from silversmith.contour.polygon import Polygon
from silversmith.errors import InputError
from silversmith.extent import padded_box
from silversmith.grid import Grid
from silversmith.image import on_grid
from silversmith.synthesis.distance import planar_distance
from silversmith.synthesis.settings import (
    DEFORMATION,
    PLACEMENT_SETTINGS,
    ROTATION,
    SCALE_MAX,
    SCALE_MIN,
    SHIFT,
)
from silversmith.synthesis.shapes import Shape
from silversmith.threads import map_threads

_ATTEMPTS = 50
_WAVES = 4


@dataclass(frozen=True, kw_only=True)
class Placement:
    """The ranges of a random move. The defaults are those of §3.4 of Lehmann et al.

    Attributes
    ----------
    shift
        Along x and y, in pixels either way.
    rotation
        In degrees either way.
    scale_min, scale_max
        The range of the scale.
    deformation
        How far a smooth warp moves the outline, as a share of the shape's radius.

    Examples
    --------
    >>> from silversmith.synthesis.shapes import builtin_shape
    >>> star = builtin_shape("star", Grid.create("yx", (96, 96)))
    >>> Placement(deformation=0.1).apply(star, rng=0).mask.shape
    (96, 96)
    """

    shift: float = SHIFT.default
    rotation: float = ROTATION.default
    scale_min: float = SCALE_MIN.default
    scale_max: float = SCALE_MAX.default
    deformation: float = DEFORMATION.default

    def __post_init__(self) -> None:
        for setting in PLACEMENT_SETTINGS:
            object.__setattr__(self, setting.name, setting.check(getattr(self, setting.name)))

    def apply(
        self, shape: Shape | xr.DataArray, *, rng: int | np.random.Generator | None = None
    ) -> Shape:
        """Move a shape at random. A move that would push it out of the image is drawn again."""
        shape, generator = Shape.of(shape), np.random.default_rng(rng)
        footprint = _footprint(shape)
        rim, slices = _rim(footprint), shape.mask.sizes.get("z", 1)
        centre, radius = np.argwhere(footprint).mean(axis=0), np.sqrt(footprint.sum() / np.pi)
        moves, lost = [], []
        for _ in range(_ATTEMPTS):
            moves.append(_Move.draw(self, centre, radius, slices, generator))
            moved = moves[-1].forward(rim, slices / 2)
            lost.append(np.count_nonzero((moved < 0) | (moved > np.array(footprint.shape) - 1)))
            if not lost[-1]:
                break
        return moves[int(np.argmin(lost))].of_shape(shape, rim)


def scaled(shape: Shape | xr.DataArray, factor: float) -> Shape:
    """Scale a shape within its slices, about its centre. What leaves the image is cut off."""
    if not SCALE_MIN.minimum <= factor <= SCALE_MAX.maximum:
        raise InputError(
            f"The scale is {factor}. Use {SCALE_MIN.minimum:g} to {SCALE_MAX.maximum:g}."
        )
    shape = Shape.of(shape)
    footprint, no_waves = _footprint(shape), (np.zeros((0, 3)), np.zeros(0), np.zeros((0, 2)))
    move = _Move(np.argwhere(footprint).mean(axis=0), factor * np.eye(2), np.zeros(2), *no_waves)
    return move.of_shape(shape, _rim(footprint))


def _footprint(shape: Shape) -> NDArray[np.bool_]:
    return np.asarray(shape.mask.values.reshape(-1, *shape.mask.shape[-2:]).any(axis=0))


def _rim(footprint: NDArray[np.bool_]) -> NDArray[np.intp]:
    return np.argwhere(footprint & ~ndimage.minimum_filter(footprint, 3, mode="constant"))


@dataclass(frozen=True)
class _Move:
    """A warp made of a few long waves, then a similarity, on (y, x) indices."""

    centre: Floats
    matrix: Floats
    shift: Floats
    frequencies: Floats
    phases: Floats
    amplitudes: Floats

    @classmethod
    def draw(
        cls, ranges: Placement, centre: Floats, radius: float, slices: int, rng: np.random.Generator
    ) -> Self:
        angle = np.radians(rng.uniform(-ranges.rotation, ranges.rotation))
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        headings = rng.uniform(0, 2 * np.pi, _WAVES)
        ways = np.stack([np.sin(headings), np.cos(headings)], axis=1)
        # These bounds keep the warp's slope below 1, so that it never folds.
        in_plane = ways * rng.uniform(1, 2, (_WAVES, 1)) / radius
        return cls(
            centre,
            turn * rng.uniform(ranges.scale_min, ranges.scale_max),
            rng.uniform(-ranges.shift, ranges.shift, 2),
            np.column_stack([rng.uniform(-3, 3, _WAVES) / slices, in_plane]),
            rng.uniform(0, 2 * np.pi, _WAVES),
            ways * ranges.deformation * radius * 1.9 / _WAVES,
        )

    def forward(self, points: NDArray[np.float64 | np.intp], z: float | Floats) -> Floats:
        warped = points + self._warp(points, z)
        return np.asarray((warped - self.centre) @ self.matrix.T + self.centre + self.shift)

    def of_shape(self, shape: Shape, rim: NDArray[np.intp]) -> Shape:
        grid = Grid.of(shape.mask)
        if shape.contour is None:
            mask = self._of_mask(shape.mask.values.reshape(grid.full_shape), rim)
            placed = Shape(on_grid(mask.reshape(grid.shape), grid))
        else:
            placed = Shape.from_contour(self._of_contour(shape.contour, grid), grid)
        if not placed.mask.values.any():
            raise InputError(
                "The shape vanished when it was moved. Use a smaller shift or a larger scale."
            )
        return placed

    def _of_contour(self, contour: Polygon | Mesh, grid: Grid) -> Polygon | Mesh:
        def transform(vertices: Floats) -> Floats:
            indices = to_indices(vertices, grid)
            z = indices[:, 0] if isinstance(contour, Mesh) else 0.0
            indices[:, -2:] = self.forward(indices[:, -2:], z)
            return from_indices(indices, grid)

        if isinstance(contour, Polygon) and self.amplitudes.any():
            contour = _subdivided(contour, 2 * grid.spacing["x"])
        return contour.moved(transform)

    def _of_mask(self, mask: NDArray[np.bool_], rim: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Move each slice's signed distance, which keeps the outline smooth."""
        source = padded_box(mask, (0, 0, 4, 4))[2:]
        slack = 2 + 3 * np.abs(self.amplitudes).sum()
        reached = self.forward(rim, 0.0)
        low = np.clip(reached.min(axis=0) - slack, 0, np.array(mask.shape[2:]) - 1).astype(int)
        high = np.clip(reached.max(axis=0) + slack, low + 1, mask.shape[2:]).astype(int)
        points = np.moveaxis(np.indices(high - low), 0, -1) + low
        straight = (points - self.centre - self.shift) @ np.linalg.inv(self.matrix).T + self.centre
        straight = straight.astype(np.float32)
        placed = np.zeros_like(mask)

        def move_slices(z: int) -> None:
            origins = straight
            for _ in range(4 if self.amplitudes.any() else 0):
                origins = straight - self._warp(origins, z)
            where = np.moveaxis(origins, -1, 0) - np.array([s.start for s in source])[:, None, None]
            for t in np.flatnonzero(mask[:, z].any(axis=(1, 2))):
                level = planar_distance(mask[t, z][source], 3)
                moved = ndimage.map_coordinates(level, where, order=1, mode="grid-constant", cval=1)
                placed[t, z, low[0] : high[0], low[1] : high[1]] = moved < 0

        map_threads(move_slices, np.flatnonzero(mask.any(axis=(0, 2, 3))).tolist())
        return placed

    def _warp(self, points: NDArray[np.float64 | np.intp], z: float | Floats) -> Floats:
        angles = (points - self.centre) @ self.frequencies[:, 1:].T + self.phases
        angles += np.multiply.outer(z, self.frequencies[:, 0])
        return np.asarray(np.sin(angles.astype(np.float32)) @ self.amplitudes)


def _subdivided(polygon: Polygon, longest: float) -> Polygon:
    """Split long edges, so that a warp can bend them."""
    rings = []
    for ring in polygon.rings:
        edges = zip(ring, np.roll(ring, -1, axis=0), strict=True)
        parts = [
            np.linspace(start, end, 1 + int(np.hypot(*(end - start)) / longest), endpoint=False)
            for start, end in edges
        ]
        rings.append(np.concatenate(parts))
    return Polygon(rings, oriented=True)
