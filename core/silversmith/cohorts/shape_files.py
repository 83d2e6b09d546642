"""The shape of a silver standard, as a command or plan names it."""

from pathlib import Path
from typing import Any

import xarray as xr

from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.io.polygons import POLYGON_SUFFIXES, read_polygon
from silversmith.io.read import read_mask
from silversmith.synthesis.settings import SHAPE
from silversmith.synthesis.shapes import Shape, builtin_shape


def read_shape(
    name: str, grid: Grid, *, folder: Path = Path(), **mask_options: Any
) -> Shape | xr.DataArray:
    """Read a mask file; or put a built-in shape, or a polygon's file, on `grid`."""
    path = folder / name
    if name.casefold() in SHAPE.options and not path.is_file():
        return builtin_shape(name, grid).rename(name.casefold())
    if not path.exists():
        raise InputError(
            f"The shape {name!r} is no file. Check the path, or use one of "
            f"{', '.join(SHAPE.options)}."
        )
    if path.suffix.lower() not in POLYGON_SUFFIXES:
        return read_mask(path, **mask_options)
    polygon = read_polygon(path, like=grid)
    return Shape(polygon.rasterize(grid.plane).rename(path.name), polygon)
