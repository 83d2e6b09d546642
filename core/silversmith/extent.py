"""Bounding boxes, which let every measure skip the empty bulk of a scan."""

from collections.abc import Iterable, Sequence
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


def padded_box(mask: NDArray[Any], margins: Sequence[int]) -> Box:
    """Return the box round a mask, with a margin on each axis as far as it fits."""
    box = bounding_box(mask) or (slice(0, 1),) * mask.ndim
    return tuple(
        slice(max(span.start - margin, 0), min(span.stop + margin, size))
        for span, margin, size in zip(box, margins, mask.shape, strict=True)
    )
