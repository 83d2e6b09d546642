"""Polygons from tables of points."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from silversmith.contour.outline import checked_points, from_indices
from silversmith.contour.polygon import Polygon
from silversmith.errors import InputError
from silversmith.grid import Grid


def polygon_from_points(table: Mapping[str, Any], grid: Grid) -> Polygon:
    """Make a polygon from a table of pixel positions, such as a CSV file exported by ImageJ.

    Parameters
    ----------
    table
        Columns ``x`` and ``y``, in pixels from the centre of the first, in either case. An
        optional column ``ring`` tells parts and holes apart.
    grid
        The slice that they were drawn on.

    Examples
    --------
    >>> grid = Grid.create("yx", (8, 8), spacing={"y": 0.5, "x": 0.5})
    >>> polygon_from_points({"X": [0, 4, 4], "Y": [0, 0, 4]}, grid).area
    2.0
    """
    columns = {str(name).strip().casefold(): values for name, values in table.items()}
    if not {"x", "y"} <= columns.keys():
        raise InputError(f"The table has the columns {list(table)}. Name two of them x and y.")
    if len(grid.spatial_dims) != 2:
        raise InputError(f"The image has the axes {grid.dims}. Choose the slice of the points.")
    rows = list(zip(columns["y"], columns["x"], strict=True))
    points = from_indices(checked_points(rows, 2, "The table's x and y"), grid)
    rings: dict[str, list[NDArray[np.float64]]] = {}
    for name, point in zip(columns.get("ring", [""] * len(points)), points, strict=True):
        rings.setdefault(str(name), []).append(point)
    return Polygon(rings.values())
