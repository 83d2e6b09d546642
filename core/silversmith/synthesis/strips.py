"""The contour zone: a band along an outline, unrolled (eq. 2, 3) and wrapped round another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.contour.outline import to_indices
from silversmith.contour.polygon import Polygon
from silversmith.contour.trace import trace_phase
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.image import subject
from silversmith.synthesis.distance import planar_distance
from silversmith.synthesis.patches import Piece, position_on
from silversmith.synthesis.planes import (
    evenly_chosen,
    image_planes,
    outlined_planes,
    pixel_grid,
    slice_index,
)
from silversmith.synthesis.settings import H_IN, H_OUT, STRIP_LENGTH


@dataclass(frozen=True, eq=False)
class Strip(Piece):
    """A piece of the contour zone. Its columns follow the outline, and row 0 is its outer edge."""

    h_in: int

    mirror_axes: ClassVar[tuple[int, ...]] = (1,)

    def __post_init__(self) -> None:
        super().__post_init__()
        H_IN.check(self.h_in)
        H_OUT.check(self.h_out)

    @property
    def h_out(self) -> int:
        return len(self.pixels) - self.h_in


def collect_strips(
    image: xr.DataArray,
    outline: Polygon | xr.DataArray,
    *,
    position: Mapping[str, int] | None = None,
    h_in: int = H_IN.default,
    h_out: int = H_OUT.default,
    length: int = STRIP_LENGTH.default,
    source: str | None = None,
) -> list[Strip]:
    """Unroll the band along an outline, and cut it into strips.

    Parameters
    ----------
    image
        The scan.
    outline
        A polygon in the scan's (y, x) coordinates, or a mask on its grid.
    position
        The indices of the slice, where the scan has several.
    h_in, h_out
        How many pixels the band reaches inwards and outwards.
    length
        The length of each strip. A shorter ring is walked round more than once.
    source
        What the library calls the scan, by default the image's name.

    Examples
    --------
    >>> from silversmith import as_image
    >>> scan = as_image(np.pad(np.full((16, 16), 9.0), 8), "yx")
    >>> square = Polygon([[(7.5, 7.5), (7.5, 23.5), (23.5, 23.5), (23.5, 7.5)]])
    >>> collect_strips(scan, square, h_in=3, h_out=1)[0].pixels[:, 8, 0]
    array([0., 9., 9., 9.], dtype=float32)
    """
    planes, grid = image_planes(image), Grid.of(image)
    t, z = slice_index(grid, position or {})
    if isinstance(outline, Polygon):
        polygon = in_pixels(outline, grid)
    else:
        polygon = smooth_outline(outlined_planes(image, outline)[1][t, z])
    depths = H_IN.check(h_in), H_OUT.check(h_out), STRIP_LENGTH.check(length)
    strips = _cut(planes, grid, (t, z), polygon, depths, source or subject(image, ""))
    if not strips:
        raise InputError(
            f"No strip of {length} pixels fits along the outline on this slice of "
            f"{subject(image, 'the image')}: it is empty, or too close to the image's border. "
            "Choose another slice, or shorter or shallower strips."
        )
    return strips


def strips_around(
    image: xr.DataArray, mask: xr.DataArray, *, h_in: int, h_out: int, length: int, most: int
) -> list[Strip]:
    """Take up to `most` strips from all over a mask's outline, leaving out what does not fit."""
    planes, inside, drawn = outlined_planes(image, mask)
    grid, name = Grid.of(image), subject(image, "")
    strips = [
        strip
        for t, z in evenly_chosen(np.argwhere(drawn & inside.any(axis=(2, 3))), most)
        for strip in _cut(
            planes, grid, (t, z), smooth_outline(inside[t, z]), (h_in, h_out, length), name
        )
    ]
    return evenly_chosen(strips, most)


def in_pixels(polygon: Polygon, grid: Grid) -> Polygon:
    """Convert a polygon on any slice of a grid into (y, x) indices."""
    plane = grid.plane
    return polygon.moved(lambda vertices: to_indices(vertices, plane))


def smooth_outline(mask: NDArray[np.bool_]) -> Polygon:
    """Trace a slice's outline in (y, x) indices, without the staircase of its pixels."""
    polygon = trace_phase(-planar_distance(mask, 4), pixel_grid(mask.shape))
    assert isinstance(polygon, Polygon)
    return polygon


@dataclass(frozen=True)
class Wrapping:
    """The inverse of eq. 3: for each pixel near a polygon, its place in a strip."""

    pixels: tuple[NDArray[np.intp], ...]
    distance: NDArray[np.float32]
    turn: NDArray[np.float64]
    """How far round its ring the pixel lies, from 0 to 1."""
    perimeter: NDArray[np.float64]

    @classmethod
    def of(cls, polygon: Polygon, distance: NDArray[np.float32], limit: float) -> "Wrapping":
        """Locate the pixels whose signed distance is within the limit."""
        pixels = np.nonzero(np.abs(distance) < limit)
        _, ring, arc = polygon.locate(np.transpose(pixels))
        return cls(pixels, distance[pixels], arc / polygon.lengths[ring], polygon.lengths[ring])

    def sample(self, band: NDArray[np.float32], h_out: int, start: float) -> NDArray[np.float32]:
        """Read a mirrored strip, stretched so that it closes without a seam round each ring."""
        period = band.shape[1]
        laps = np.round(self.perimeter / period)
        # A ring much shorter than a period goes part of the way along the strip, and back.
        there_and_back = np.minimum(self.turn, 1 - self.turn) * self.perimeter
        columns = start + np.where(laps > 0, self.turn * laps * period, there_and_back)
        rows = np.clip(h_out - 0.5 - self.distance, 0, len(band) - 1)
        return _interpolate(band, np.stack([rows, columns]), "grid-wrap")


def _cut(
    planes: NDArray[Any],
    grid: Grid,
    index: tuple[int, int],
    polygon: Polygon,
    size: tuple[int, int, int],
    source: str,
) -> list[Strip]:
    h_in, h_out, length = size
    plane = planes[index].astype(np.float32)
    heights = h_out - 0.5 - np.arange(h_in + h_out)
    strips = []
    for ring, perimeter in enumerate(polygon.lengths):
        # Specks and pinholes have no band of their own: their normals cross.
        if perimeter < min(4 * (h_in + h_out), polygon.lengths.max()):
            continue
        for start in np.arange(max(round(perimeter / length), 1)) * length:
            points, normals = _frame(polygon, ring, start + np.arange(length) + 0.5)
            where = points + heights[:, None, None] * normals
            if (where >= -0.5).all() and (where <= np.array(plane.shape[:2]) - 0.5).all():
                pixels = _interpolate(plane, np.moveaxis(where, -1, 0), "nearest")
                position = position_on(grid, *index, *np.round(points[0]))
                strips.append(Strip(pixels, h_in, source=source, position=position))
    return strips


def _frame(
    polygon: Polygon, ring: int, arcs: NDArray[Any]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return points and normals that fan round corners, where eq. 2's mitres could diverge."""
    points, own = polygon.along(ring, arcs)
    around = polygon.along(ring, arcs + np.linspace(-2, 2, 9)[:, None])[1]
    normals = around.sum(axis=0) + own / 2
    return points, normals / np.linalg.norm(normals, axis=1, keepdims=True)


def _interpolate(plane: NDArray[np.float32], where: NDArray[Any], mode: Any) -> NDArray[np.float32]:
    channels = np.moveaxis(plane, -1, 0)
    return np.stack([ndimage.map_coordinates(c, where, order=1, mode=mode) for c in channels], -1)
