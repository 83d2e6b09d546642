"""What a file holds, before it is taken as an image, a mask or labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from silversmith.grid import WORLD_ORDER, Grid
from silversmith.image import DIMS
from silversmith.io.request import Request

RAS_TO_LPS = np.array([-1.0, -1.0, 1.0])

MILLIMETRES = {"m": 1e3, "meter": 1e3, "cm": 10.0, "mm": 1.0, "nm": 1e-6} | dict.fromkeys(
    ("um", "µm", "μm", "\\u00B5m", "micron", "microns", "micrometer"), 1e-3
)
SECONDS = {"h": 3600.0, "min": 60.0, "ms": 1e-3, "msec": 1e-3, "us": 1e-6, "µs": 1e-6, "usec": 1e-6}

_AXES_IN_WORDS = {
    "yx": "one grey picture",
    "zyx": "slices, rows, columns",
    "xyz": "columns, rows, slices",
    "tyx": "time, rows, columns",
    "yxc": "rows, columns, colour",
    "cyx": "colour, rows, columns",
    "tzyx": "time, slices, rows, columns",
    "ztyx": "slices, time, rows, columns",
    "xyzt": "columns, rows, slices, time",
    "zyxc": "slices, rows, columns, colour",
    "zcyx": "slices, colour, rows, columns",
    "czyx": "colour, slices, rows, columns",
    "tzyxc": "time, slices, rows, columns, colour",
    "tzcyx": "time, slices, colour, rows, columns",
}


@dataclass(frozen=True)
class Segment:
    """A named structure: the voxels of one layer that have one value."""

    name: str
    layer: int
    value: int
    color: str | None = None


@dataclass(frozen=True)
class Stored:
    """A file's values on their grid.

    Attributes
    ----------
    values
        In the grid's order. One more axis at the end holds channels, or the layers of `segments`.
    picture
        Whether it may come from a paint program, where an object can be black on white.
    palette
        The RGB colour that each value stands for.
    alpha
        Whether the last channel is opacity.
    clear_ground
        Whether zero is transparent, and so the background whatever its colour.
    inverted
        Whether zero is displayed as white.
    segments
        The structures of a segmentation file; None for any other file.
    drawn
        Which slices or phases of a partly drawn mask were drawn.
    notes
        What a user should know about how the file was read.
    """

    values: NDArray[Any]
    grid: Grid
    picture: bool = False
    palette: NDArray[Any] | None = None
    alpha: bool = False
    clear_ground: bool = False
    inverted: bool = False
    segments: tuple[Segment, ...] | None = None
    drawn: xr.DataArray | None = None
    notes: tuple[str, ...] = ()

    @property
    def has_channels(self) -> bool:
        return self.values.ndim > len(self.grid.dims)


def arrange(values: NDArray[Any], axes: Sequence[str], **geometry: Any) -> Stored:
    """Put values whose axes are named from ``tzyxc`` in order, on `Grid.create`'s `geometry`."""
    dims = [dim for dim in DIMS if dim in axes]
    values = values.transpose([axes.index(dim) for dim in dims])
    if not values.dtype.isnative:
        values = values.byteswap(inplace=values.flags.writeable).view(values.dtype.newbyteorder())
    sizes = dict(zip(dims, values.shape, strict=True))
    if sizes.pop("c", None) == 1:
        values = values[..., 0]
    return Stored(values, Grid.create(list(sizes), list(sizes.values()), **geometry))


def placement(
    steps: ArrayLike, origin: ArrayLike, *, time_step: float = 1.0, start: float = 0.0
) -> dict[str, Any]:
    """Geometry for `arrange`, from a row for each of x, y and z: the move (LPS) of one index.

    A picture may have two rows, or two columns; the rest is completed at right angles.
    """
    given = np.atleast_2d(np.array(steps, dtype=float))
    rows = np.eye(3)
    rows[: len(given)] = np.pad(given, [(0, 0), (0, 3 - given.shape[1])])
    if not rows[2].any() or (len(given) < 3 and rows[:2, 2].any()):
        normal = np.cross(rows[0], rows[1])
        rows[2] = normal / (np.linalg.norm(normal) or 1)
    point = np.array(origin, dtype=float)
    spacing = dict(zip(WORLD_ORDER, np.linalg.norm(rows, axis=1), strict=True))
    return {
        "spacing": spacing | known_steps({"t": time_step}),
        "origin": np.pad(point, (0, 3 - len(point))),
        "direction": rows.T,
        "start": start,
    }


def known_steps(steps: Mapping[str, float]) -> dict[str, float]:
    """Leave out the steps that a header gives as 0 or NaN, which means that it does not know."""
    return {dim: abs(float(step)) for dim, step in steps.items() if 0 < abs(step) < np.inf}


def stated_axes(request: Request, shape: Sequence[int], default: str | None = None) -> str:
    """The axes that the user stated, or else `default`. Without either, ask."""
    axes = (request.axes or default or "").lower()
    if len(axes) == len(set(axes) & set(DIMS)) == len(shape) and {"y", "x"} <= set(axes):
        return axes
    choices = {
        words: letters
        for letters, words in _AXES_IN_WORDS.items()
        if len(letters) == len(shape) and ("c" not in letters or shape[letters.index("c")] <= 4)
    }
    found = f"holds {' x '.join(map(str, shape))} values"
    if not choices:
        raise request.refusal(f"{found}, but an image has 2 to 5 axes. Export one image.")
    problem = f"which axes {axes!r} do not fit" if request.axes else "on axes that it does not name"
    raise request.question(f"{found}, {problem}.", "axes", choices)


def pack_layers(
    shape: Sequence[int], structures: Mapping[int, tuple[str, Iterable[tuple[Any, NDArray[Any]]]]]
) -> tuple[NDArray[Any], tuple[Segment, ...]]:
    """Paint structures into as few layers as their overlaps need, along a last axis.

    `structures` maps a value to a name and its parts, each an index and the mask at that index.
    """
    dtype = np.min_scalar_type(max(structures, default=1))
    layers = [np.zeros(shape, dtype)]
    segments = []
    for value, (name, pieces) in structures.items():
        parts = list(pieces)
        free = (
            number
            for number, layer in enumerate(layers)
            if not any(layer[index][mask].any() for index, mask in parts)
        )
        number = next(free, len(layers))
        if number == len(layers):
            layers.append(np.zeros(shape, dtype))
        for index, mask in parts:
            layers[number][index][mask] = value
        segments.append(Segment(name, number, value))
    return np.moveaxis(np.stack(layers), 0, -1), tuple(segments)


def volume_layout(values: NDArray[Any], grid: Grid) -> tuple[NDArray[Any], str]:
    """Values and their axes for a format whose axes are x, y, z, t: only the last may be absent."""
    flat = np.array_equal(grid.affine[2], [0, 0, 1, 0]) and not grid.affine[:2, 2].any()
    axes = "tzyx" if "t" in grid.dims else "yx" if flat and "z" not in grid.dims else "zyx"
    channels = values.shape[len(grid.dims) :]
    return values.reshape(*grid.full_shape[-len(axes) :], *channels), axes + "c" * len(channels)


def signature(grid: Grid) -> str:
    """A header comment with what volume formats cannot say: absent dims, and a unit of px."""
    return f"silversmith {''.join(grid.dims)} {grid.unit}"


def honour_signature(stored: Stored, comment: str) -> Stored:
    """Undo `volume_layout`, unless another program has changed the shape and kept the comment."""
    match comment.split():
        case ["silversmith", dims, ("mm" | "px") as unit]:
            sizes = {dim: n for dim, n in stored.grid.sizes.items() if dim in dims or n > 1}
            grid = replace(stored.grid, dims=tuple(sizes), shape=tuple(sizes.values()), unit=unit)
            channels = stored.values.shape[len(stored.grid.dims) :]
            return replace(stored, values=stored.values.reshape(*grid.shape, *channels), grid=grid)
    return stored


def upright(stored: Stored, orientation: int) -> Stored:
    """Turn a picture as its EXIF or TIFF orientation says, which is how people saw and drew it."""
    grid, values = stored.grid, stored.values
    y, x = grid.dims.index("y"), grid.dims.index("x")
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(y, x)
        spacing = {**grid.spacing, "y": grid.spacing["x"], "x": grid.spacing["y"]}
        grid = replace(grid, shape=values.shape[: len(grid.dims)], spacing=spacing)
    flips = {2: [x], 3: [y, x], 4: [y], 6: [x], 7: [y, x], 8: [y]}.get(orientation, [])
    return replace(stored, values=np.flip(values, tuple(flips)), grid=grid)
