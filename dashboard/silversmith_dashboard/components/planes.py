"""How the planes of a grid are laid on the screen, as radiologists expect them."""

from itertools import combinations, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.grid import WORLD_ORDER, Grid

LONGEST_SIDE = 16_384
MOST_PIXELS = 80_000_000

_LEFT, _POSTERIOR, _SUPERIOR = np.eye(3)
_VIEWS = (  # by the patient's axis that the view looks along: its name, right and down
    ("Sagittal", _POSTERIOR, -_SUPERIOR),
    ("Coronal", _LEFT, -_SUPERIOR),
    ("Axial", _LEFT, _POSTERIOR),
)
_LETTERS = ("RL", "AP", "IS")
_OBLIQUE = np.sin(np.radians(20))


def describe_planes(grid: Grid) -> list[dict[str, Any]]:
    """The planes that can be shown, the one in which the image is stored first."""
    pairs = list(combinations(grid.spatial_dims, 2))[::-1]
    if not pairs:
        raise InputError(f"The image has the axes {grid.dims}. Two of z, y and x are needed.")
    for pair in pairs:
        rows, columns = (grid.sizes[dim] for dim in pair)
        if max(rows, columns) > LONGEST_SIDE or rows * columns > MOST_PIXELS:
            raise InputError(
                f"The image's slices are {columns} x {rows}, and a browser can show at most "
                f"{LONGEST_SIDE} along a side and {MOST_PIXELS:,} pixels. Crop the image."
            )
    # A plane that is one voxel thin shows nothing.
    roomy = [pair for pair in pairs if min(grid.sizes[dim] for dim in pair) > 1]
    return [_describe(grid, *pair) for pair in roomy or pairs[:1]]


def is_anatomical(grid: Grid) -> bool:
    """Whether the grid says how the patient lay. A calibrated flat picture does not."""
    placed = "z" in grid.dims or grid.origin.any() or (grid.direction != np.eye(3)).any()
    return bool(grid.unit == "mm" and grid.positioned and placed)


def _describe(grid: Grid, rows: str, columns: str) -> dict[str, Any]:
    [normal] = set(WORLD_ORDER) - {rows, columns}
    anatomical = is_anatomical(grid)
    runs = dict(zip(WORLD_ORDER, grid.direction.T if anatomical else np.eye(3), strict=True))
    if anatomical:
        name, right, down = _anatomical_view(runs, rows, columns, normal)
    else:
        name = f"{columns}{rows}".upper() if len(grid.spatial_dims) > 2 else ""
        right, down = runs[columns], runs[rows]
    steps = np.array([runs[dim] * grid.spacing[dim] for dim in (columns, rows)])
    to_screen = steps @ np.array([right, down]).T
    sides = {"left": -right, "right": right, "top": -down, "bottom": down} if anatomical else {}
    return {
        "name": name,
        "normal": normal,
        "rows": rows,
        "columns": columns,
        "toScreen": to_screen.ravel().tolist(),
        "extent": ([grid.sizes[columns], grid.sizes[rows]] @ np.abs(to_screen)).tolist(),
        "letters": {side: _letters(way) for side, way in sides.items()},
    }


def _anatomical_view(
    runs: dict[str, NDArray[np.float64]], rows: str, columns: str, normal: str
) -> tuple[str, NDArray[np.float64], NDArray[np.float64]]:
    """The plane's name, and the ways in the patient that run right and down on the screen."""
    # Matching all three axes at once gives a double-oblique scan three different views.
    nearest = max(
        permutations(WORLD_ORDER),
        key=lambda dims: sum(abs(runs[dim][axis]) for axis, dim in enumerate(dims)),
    )
    name, ideal_right, ideal_down = _VIEWS[nearest.index(normal)]
    across, along = sorted((rows, columns), key=nearest.index)
    right = runs[across] * np.copysign(1, runs[across] @ ideal_right)
    down = runs[along] * np.copysign(1, runs[along] @ ideal_down)
    down = down - (down @ right) * right  # a tilted gantry shears the plane
    down /= np.linalg.norm(down)
    tilt = np.linalg.norm(np.cross(np.cross(right, down), np.cross(ideal_right, ideal_down)))
    return f"Oblique {name.lower()}" if tilt > _OBLIQUE else name, right, down


def _letters(way: NDArray[np.float64]) -> str:
    axes = [axis for axis in np.argsort(-np.abs(way)) if abs(way[axis]) > _OBLIQUE]
    return "".join(_LETTERS[axis][int(way[axis] > 0)] for axis in axes)
