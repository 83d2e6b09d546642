"""The true shape of a silver standard: a mask, an exact outline, or a built-in form."""

import base64
import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.contour.mesh import Mesh
from silversmith.contour.polygon import Polygon
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.image import LABELLED, check_mask, on_grid, subject
from silversmith.synthesis.distance import planar_distance
from silversmith.synthesis.planes import drawn_slices, sliced_grid
from silversmith.synthesis.settings import SHAPE


@dataclass(frozen=True, eq=False)
class Shape:
    """A mask, with the polygon or mesh that it was filled from where there is one."""

    mask: xr.DataArray
    contour: Polygon | Mesh | None = None

    @classmethod
    def of(cls, shape: "Shape | xr.DataArray") -> "Shape":
        """Check a shape. Slices and time points that were not drawn are interpolated."""
        if isinstance(shape, Polygon | Mesh):
            raise InputError("The outline has no grid. Use Shape.from_contour(outline, image).")
        contour = shape.contour if isinstance(shape, Shape) else None
        mask = check_mask(shape.mask if isinstance(shape, Shape) else shape, "The shape")
        grid, name = sliced_grid(mask, "The shape"), subject(mask, "The shape")
        if not mask.values.any():
            raise InputError(f"{name} is empty. Give a mask or outline with an object in it.")
        if mask.values.all():
            raise InputError(f"{name} fills its image. It needs an outside too.")
        if LABELLED in mask.coords:
            filled = _interpolated(mask.values.reshape(grid.full_shape), drawn_slices(mask))
            mask = on_grid(filled.reshape(grid.shape), grid)
        return cls(mask, contour)

    @classmethod
    def from_contour(cls, contour: Polygon | Mesh, like: Grid | xr.DataArray) -> Self:
        """Fill a polygon on a slice's grid, or a mesh on a volume's."""
        return cls(contour.rasterize(like if isinstance(like, Grid) else Grid.of(like)), contour)

    def to_dict(self) -> dict[str, Any]:
        """The shape as JSON values."""
        packed = base64.b64encode(zlib.compress(np.packbits(self.mask.values).data, 3))
        values: dict[str, Any] = {"grid": Grid.of(self.mask).to_dict(), "mask": packed.decode()}
        if isinstance(self.contour, Polygon):
            values["polygon"] = {"rings": [ring.tolist() for ring in self.contour.rings]}
        elif isinstance(self.contour, Mesh):
            vertices, faces = self.contour.vertices.tolist(), self.contour.faces.tolist()
            values["mesh"] = {"vertices": vertices, "faces": faces}
        return values

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        grid = Grid.from_dict(values["grid"])
        size = math.prod(grid.shape)
        packed = zlib.decompressobj().decompress(base64.b64decode(values["mask"]), size // 8 + 1)
        bits = np.unpackbits(np.frombuffer(packed, np.uint8))[:size].view(bool)
        mask = on_grid(bits.reshape(grid.shape), grid)
        if "polygon" in values:
            return cls(mask, Polygon(**values["polygon"], oriented=True))
        return cls(mask, Mesh(**values["mesh"]) if "mesh" in values else None)


def builtin_shape(name: str, like: Grid | xr.DataArray) -> xr.DataArray:
    """Make a mask in the middle of a 2D, 3D or 4D grid. Over time it beats once.

    Parameters
    ----------
    name
        ``"blob"``, ``"ellipse"``, ``"star"``, ``"ring"`` or ``"pair"``.
    like
        A grid, or an image whose grid to take.

    Examples
    --------
    >>> builtin_shape("ring", Grid.create("zyx", (12, 64, 64))).shape
    (12, 64, 64)
    """
    name = SHAPE.check(name)
    grid = like if isinstance(like, Grid) else sliced_grid(like, "The image")
    phases, slices, height, width = grid.full_shape
    if min(height, width) < 16:
        raise InputError(f"The slices are {height} x {width} pixels. Use at least 16 x 16.")
    radius = 0.27 * min(height, width)
    y, x = ((axis - axis.mean()) / radius for axis in np.ogrid[0.0:height, 0.0:width])
    size = _size_that_reaches(name, y, x)
    depth = (np.arange(slices) - (slices - 1) / 2) / (0.4 * slices + 0.2)
    beat = 0.88 + 0.12 * np.cos(2 * np.pi * np.arange(phases) / phases)
    squared = (beat[:, None] ** 2 - depth**2)[..., None, None]
    mask = size**2 < squared
    if name == "ring":
        mask &= size**2 > 0.3 * beat[:, None, None, None] ** 2
    return on_grid(mask.reshape(grid.shape), grid)


def _size_that_reaches(
    name: str, y: NDArray[np.float64], x: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The scale at which the shape's outline passes through each point."""
    angle, distance = np.arctan2(y, x), np.hypot(y, x)
    match name:
        case "blob":
            outline = 0.95 + 0.13 * np.sin(2 * angle + 0.6) + 0.1 * np.cos(3 * angle)
            return np.asarray(distance / (outline + 0.04 * np.sin(5 * angle)))
        case "star":
            return np.asarray(distance / (0.85 + 0.3 * np.cos(5 * angle)))
        case "pair":
            larger, smaller = np.hypot(y + 0.1, x + 0.45), np.hypot(y - 0.25, x - 0.75)
            return np.asarray(np.minimum(larger / 0.65, smaller / 0.4))
    return np.asarray(np.hypot(y / 0.85, x / 1.1))


def _interpolated(mask: NDArray[np.bool_], drawn: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Fill in what was not drawn: slices between drawn ones, then time points round the cycle."""
    filled, phases = mask & drawn[..., None, None], np.flatnonzero(drawn.any(axis=1)).tolist()
    for t in phases:
        slices = np.flatnonzero(drawn[t]).tolist()
        for first, last in pairwise(slices):
            _blend(filled[t], first, last)
    for first, last in zip(phases, [*phases[1:], phases[0] + len(mask)], strict=True):
        _blend(filled, first, last)
    return filled


def _blend(masks: NDArray[np.bool_], first: int, last: int) -> None:
    if last - first > 1:
        start, end = (planar_distance(masks[at % len(masks)], 32) for at in (first, last))
        for at in range(first + 1, last):
            masks[at % len(masks)] = (last - at) * start + (at - first) * end < 0
