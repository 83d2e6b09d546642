"""Take what a file stores as an image, or as a drawing, and put a drawing on its image."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith import alignment
from silversmith.grid import Grid
from silversmith.image import on_grid, with_labelled
from silversmith.io.request import Request
from silversmith.io.settings import FOREGROUND, THRESHOLD
from silversmith.io.stored import Stored
from silversmith.io.structures import Structures

_SAMPLED_PLANES = 12
_CHANGES_IN_A_DRAWING = 0.25


def image_of(request: Request, stored: Stored) -> xr.DataArray:
    """The values as they are meant to be seen: through their palette, without a useless alpha."""
    values = stored.values
    if stored.palette is not None:
        indices = values.view(np.uint8) if values.dtype == bool else values
        used = stored.palette[: int(indices.max()) + 1]
        values = (used[:, 0] if (used == used[:, :1]).all() else used)[indices]
    elif stored.alpha and values[..., -1].min() == values[..., -1].max():
        values = values[..., 0] if values.shape[-1] == 2 else values[..., :-1]
    return _array(request, stored, values)


def looks_drawn(stored: Stored) -> bool:
    """Whether a file holds masks or labels: neighbours in a scan differ, and in a drawing seldom.

    This decides how a file is listed, and never how it is scored.
    """
    if stored.segments is not None or stored.values.dtype == bool:
        return True
    if stored.has_channels and not stored.picture:
        return False
    values = stored.values if stored.has_channels else stored.values[..., None]
    outer = values.shape[:-3]
    places = np.unique(np.linspace(0, np.prod(outer) - 1, _SAMPLED_PLANES).astype(int))
    planes = np.stack([values[np.unravel_index(place, outer)] for place in places])
    if planes.dtype.kind == "f":
        planes = np.nan_to_num(planes)
    if planes.min() < -0.5:
        return False
    inside = (planes != planes[:, :1, :1]).any(axis=-1)  # a corner is background
    pairs = inside[..., 1:] & inside[..., :-1]
    changes = pairs & (planes[..., 1:, :] != planes[..., :-1, :]).any(axis=-1)
    return bool(np.count_nonzero(changes) <= _CHANGES_IN_A_DRAWING * np.count_nonzero(pairs))


class Drawing:
    """A file's structures, as masks or as a label map."""

    def __init__(
        self, request: Request, stored: Stored, *, foreground: str | None, threshold: float | None
    ) -> None:
        self._request, self._stored = request, stored
        self.structures = Structures.of(
            request,
            stored,
            foreground=FOREGROUND.check(foreground),
            threshold=None if threshold is None else THRESHOLD.check(threshold),
        )

    def mask(self, label: int | str | None, like: xr.DataArray | None = None) -> xr.DataArray:
        return self._placed(self.structures.mask(label), like)

    def masks(self, like: xr.DataArray | None = None) -> Mapping[str, xr.DataArray]:
        """Every structure by its name. Each mask is made when it is looked up."""
        numbers = {segment.name: number for number, segment in self.structures.segments.items()}
        return _Masks(numbers, lambda number: self.mask(number, like))

    def labels(self, label: int | str | None, like: xr.DataArray | None = None) -> xr.DataArray:
        labels = self._placed(self.structures.labels(label), like)
        declared = self.structures.declared
        if declared and label is None:
            labels.attrs["names"] = {number: segment.name for number, segment in declared.items()}
        return labels

    def _placed(self, values: NDArray[Any], like: xr.DataArray | None) -> xr.DataArray:
        array = _array(self._request, self._stored, values)
        return array if like is None else place_on(array, like, resample=self._request.resample)


class _Masks(Mapping[str, xr.DataArray]):
    def __init__(self, numbers: dict[str, int], make: Callable[[int], xr.DataArray]) -> None:
        self._numbers = numbers
        self._make = make

    def __getitem__(self, name: str) -> xr.DataArray:
        return self._make(self._numbers[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)


def place_on(drawn: xr.DataArray, like: xr.DataArray, *, resample: bool = False) -> xr.DataArray:
    """Put a mask or labels on the grid of their image: without loss, unless `resample` is set."""
    grid, target = Grid.of(drawn), Grid.of(like)
    if drawn.size == 1 and not drawn.values.any():  # how Slicer saves an empty segmentation
        empty = on_grid(np.zeros(target.shape, drawn.dtype), target)
        return empty.rename(drawn.name).assign_attrs(drawn.attrs)
    if not grid.positioned and grid.full_shape == target.full_shape:
        # Only its spacing can be held against the image's.
        moved = replace(grid, origin=target.origin, direction=target.direction)
        drawn = drawn.assign_coords(moved.coords())
    try:
        return alignment.adopt_grid(drawn, like)
    except alignment.GridMismatchError:
        if not resample:
            raise
    return with_note(
        alignment.resample(drawn, like), "Resampled onto the image's grid by nearest neighbour."
    )


def with_note(array: xr.DataArray, note: str) -> xr.DataArray:
    """Record something that a user should know about how the array came to be."""
    return array.assign_attrs(notes=[*array.attrs.get("notes", []), note])


def _array(request: Request, stored: Stored, values: NDArray[Any]) -> xr.DataArray:
    array = on_grid(np.ascontiguousarray(values), stored.grid, name=request.name)
    if stored.notes:
        array.attrs["notes"] = list(stored.notes)
    return array if stored.drawn is None else with_labelled(array, stored.drawn)
