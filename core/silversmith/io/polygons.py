"""Polygons that were drawn in other tools."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.contour.outline import Floats, from_indices
from silversmith.contour.polygon import Polygon
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.io.limits import MAX_TABLE_BYTES
from silversmith.io.load import PathLike
from silversmith.io.tables import read_table

_GEOJSON = (".geojson", ".json")
POLYGON_SUFFIXES = (*_GEOJSON, ".csv", ".tsv", ".txt", ".xlsx")

_ALIASES = {
    "column": "x",
    "col": "x",
    "row": "y",
    "x (px)": "x",
    "y (px)": "y",
    "part": "ring",
    "contour": "ring",
}


def read_polygon(path: PathLike, *, like: xr.DataArray | Grid | None = None) -> Polygon:
    """Read an outline on one slice. A ring inside another is a hole.

    Parameters
    ----------
    path
        A table with the columns ``x``, ``y`` and optionally ``ring``, in which the first pixel's
        centre is (0, 0). Or GeoJSON, in which its corner is (0, 0), as QuPath writes it.
    like
        The image that it was drawn on, to whose coordinates the pixels are converted.
    """
    path = Path(path)
    is_json = path.suffix.lower() in _GEOJSON
    rings = _geojson_rings(path) if is_json else _table_rings(path)
    if not rings:
        raise InputError(f"{path.name} holds no polygon. Export the outline again.")
    try:
        polygon = Polygon(rings)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    if like is None:
        return polygon
    plane = (like if isinstance(like, Grid) else Grid.of(like)).plane
    return polygon.moved(lambda vertices: from_indices(vertices, plane))


def _table_rings(path: Path) -> list[Floats]:
    table = read_table(path, required=("x", "y"), numbers=("x", "y"), aliases=_ALIASES)
    incomplete = table.index[~(np.isfinite(table["x"]) & np.isfinite(table["y"]))]
    if len(incomplete):
        raise InputError(
            f"{path.name} lacks a number for x or y on line {incomplete[0]}. "
            "Fill it in, or remove the line."
        )
    if "ring" not in table:
        _check_one_ring(table.index.to_numpy(), path.name)
    keys = table["ring"] if "ring" in table else np.zeros(len(table))
    return [ring[["y", "x"]].to_numpy(float) for _, ring in table.groupby(keys, sort=False)]


def _check_one_ring(lines: NDArray[np.intp], name: str) -> None:
    """Some programs part rings by an empty line, and joining those would give another shape."""
    blocks = np.split(lines, np.flatnonzero(np.diff(lines) > 1) + 1)
    if len(blocks) > 1 and min(map(len, blocks)) >= 3:
        raise InputError(
            f"{name} is empty on line {blocks[0][-1] + 1}, which may begin another ring. Remove "
            "that line, or number the rings in a column called ring."
        )


def _geojson_rings(path: Path) -> list[Floats]:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path.name} is over {MAX_TABLE_BYTES >> 20} MB. Export fewer outlines.")
    try:
        rings = _rings_in(json.loads(path.read_bytes()))
        return [np.array(ring, float)[:, 1::-1] - 0.5 for ring in rings]
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path.name} is not GeoJSON: it breaks off on line {error.lineno}, column "
            f"{error.colno}. Export the outline again."
        ) from error
    except (IndexError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path.name} is not GeoJSON. Export the outline again.") from error


def _rings_in(node: Any) -> Iterator[Any]:
    match node:
        case {"type": "Polygon"}:
            yield from node["coordinates"]
        case {"type": "MultiPolygon"}:
            yield from (ring for part in node["coordinates"] for ring in part)
        case {"geometry": child}:
            yield from _rings_in(child)
        case {"features": children} | {"geometries": children} | [*children]:
            for child in children:
                yield from _rings_in(child)
