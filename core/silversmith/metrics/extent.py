"""Bounding boxes, which let every measure skip the empty bulk of a scan."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

Box = tuple[slice, ...]


def bounding_box(values: NDArray[Any]) -> Box | None:
    """Return the slices that hold every non-zero mask or label value, or None if there is none."""
    box = []
    while values.ndim:
        occupied = values.max(axis=tuple(range(1, values.ndim))).nonzero()[0]
        if not occupied.size:
            return None
        box.append(slice(int(occupied[0]), int(occupied[-1]) + 1))
        values = values[box[-1]].max(axis=0)
    return tuple(box)


def joint_box(boxes: Iterable[Box | None]) -> Box | None:
    """Return the smallest box round all the boxes, or None if all are None."""
    present = [box for box in boxes if box is not None]
    if not present:
        return None
    return tuple(
        slice(min(side.start for side in sides), max(side.stop for side in sides))
        for sides in zip(*present, strict=True)
    )
