"""An image's geometry and content in words, for the command line and the app."""

from collections import Counter
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.grid import WORLD_ORDER, Grid
from silversmith.phrases import sized

_WAYS = (("right", "left"), ("anterior", "posterior"), ("inferior", "superior"))
_NOTICEABLE_DEGREES = 0.05
_VOXELS_AT_A_TIME = 2**22


def geometry_in_words(grid: Grid) -> dict[str, str]:
    """Short facts about a grid, by their headings. Lengths are in the order of its dims.

    Examples
    --------
    >>> facts = geometry_in_words(Grid.create("yx", (4, 6), spacing={"y": 0.5, "x": 0.5}))
    >>> facts["Size"], facts["Extent"]
    ('4 × 6 (y, x)', '2 × 3 mm')
    """
    facts = {"Size": sized(grid.sizes)}
    if grid.unit == "px":
        facts["Spacing"] = "not stated, so lengths are in px"
    else:
        steps = [grid.spacing[dim] for dim in grid.spatial_dims]
        lengths = [grid.spacing[dim] * grid.sizes[dim] for dim in grid.spatial_dims]
        facts |= {"Spacing": f"{_product(steps)} mm", "Extent": f"{_product(lengths)} mm"}
    if "t" in grid.dims:
        facts["Time step"] = f"{grid.spacing['t']:.4g} s"
    if grid.unit == "mm" and grid.positioned:
        facts["Origin"] = f"{', '.join(f'{each + 0:.5g}' for each in grid.origin)} mm (LPS)"
        facts |= _directions(grid)
    return facts


def values_in_words(image: xr.DataArray) -> str:
    """The type and range of an image's values."""
    low, high = value_range(image.values)
    channels = f", {image.sizes['c']} channels" if "c" in image.dims else ""
    return f"{low:.6g} to {high:.6g} ({image.dtype}{channels})"


def value_range(values: NDArray[Any]) -> tuple[float, float]:
    """The lowest and highest value, leaving out NaN."""
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def count_labels(labels: NDArray[Any]) -> dict[int, int]:
    """The number of voxels of each label that occurs, without the background."""
    if labels.dtype == bool:
        return {1: count} if (count := int(np.count_nonzero(labels))) else {}
    found: Counter[int] = Counter()
    for part in np.array_split(labels, 1 + labels.size // _VOXELS_AT_A_TIME):
        numbers, counts = np.unique(part[part != 0], return_counts=True)
        found.update(dict(zip(numbers.tolist(), counts.tolist(), strict=True)))
    return dict(sorted(found.items()))


def amount_in_words(voxels: int, grid: Grid) -> str:
    """A structure's area or volume. Over time, only the count of its voxels means anything."""
    flat = len(grid.spatial_dims) < 3
    if grid.unit == "px" or "t" in grid.dims:
        return f"{voxels:,} {'pixels' if flat else 'voxels'}"
    amount = voxels * grid.voxel_size
    if amount >= 1000 and not flat:
        return f"{amount / 1000:,.1f} mL"
    return f"{amount:{',.0f' if amount >= 100 else '.3g'}} mm{'²' if flat else '³'}"


def _directions(grid: Grid) -> dict[str, str]:
    runs = dict(zip(WORLD_ORDER, grid.direction.T, strict=True))
    nearest = {dim: int(np.abs(runs[dim]).argmax()) for dim in grid.spatial_dims}
    ways = [f"{dim} {_WAYS[axis][int(runs[dim][axis] > 0)]}" for dim, axis in nearest.items()]
    normal = np.cross(runs["x"], runs["y"])
    cosines = {
        "Oblique by": min(np.abs(runs[dim]).max() for dim in "xy"),
        "Slices tilted by": abs(normal @ runs["z"]) / np.linalg.norm(normal),
    }
    angles = {name: np.degrees(np.arccos(min(1, cosine))) for name, cosine in cosines.items()}
    shown = {name: f"{a:.3g}°" for name, a in angles.items() if a >= _NOTICEABLE_DEGREES}
    return {"Axes run": ", ".join(ways), **shown}


def _product(numbers: Any) -> str:
    return " × ".join(f"{number:.4g}" for number in numbers)
