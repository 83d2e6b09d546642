"""Shapes for the empty slices between drawn ones, by blending signed distances."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.errors import InputError
from silversmith.extent import bounding_box
from silversmith.segmentation.editing.patch import Patch

Mask = NDArray[np.bool_]


def between_slices(patch: Patch, axis: int, spacing: Sequence[float]) -> Patch:
    """Fill the gaps along an axis of a volume, or of each volume in a series.

    `spacing` is that of the two axes within a slice.
    """
    filled = np.zeros_like(patch.inside)
    for phase in np.ndindex(patch.inside.shape[:-3] if patch.inside.size else (0,)):
        slices = np.moveaxis(patch.inside[phase], axis - len(patch.box), 0)
        target = np.moveaxis(filled[phase], axis - len(patch.box), 0)
        for first, last in pairwise(np.flatnonzero(slices.any(axis=(1, 2)))):
            if last - first > 1:
                for one, two in _pairs(slices[first], slices[last]):
                    _blend(one, two, spacing, target[first + 1 : last])
    if not filled.any():
        raise InputError(
            "There is no empty slice between drawn ones in this direction. Draw two slices "
            "with a gap between them."
        )
    return Patch(patch.box, filled)


def _pairs(one: Mask, two: Mask) -> Iterator[tuple[Mask, Mask]]:
    """Match the parts that overlap, so that each moves on its own, and then all that are left."""
    labels, _ = ndimage.label(one | two)
    matched = np.unique(labels[one & two])
    for label in matched:
        yield one & (labels == label), two & (labels == label)
    left = ~np.isin(labels, matched)
    yield one & left, two & left


def _blend(one: Mask, two: Mask, spacing: Sequence[float], gap: Mask) -> None:
    """Add the shapes between two to `gap`. A shape without a partner tapers away."""
    box = bounding_box(one | two)
    if box is None:
        return
    travel = np.zeros(2)
    if one.any() and two.any():
        travel = np.argwhere(two[box]).mean(axis=0) - np.argwhere(one[box]).mean(axis=0)
    margin = int(np.abs(travel).max()) + 2
    ends = [np.pad(shape[box], margin) for shape in (one, two)]
    depths = [_signed_distance(end, spacing) for end in ends if end.any()]
    if len(depths) == 1:
        depths.insert(int(one.any()), depths[0] - depths[0].max())
    for index, target in enumerate(gap):
        share = (index + 1) / (len(gap) + 1)
        ahead = ndimage.shift(depths[0], share * travel, order=1, mode="nearest")
        behind = ndimage.shift(depths[1], (share - 1) * travel, order=1, mode="nearest")
        target[box] |= ((1 - share) * ahead + share * behind > 0)[margin:-margin, margin:-margin]


def _signed_distance(shape: Mask, spacing: Sequence[float]) -> NDArray[np.float64]:
    """Return the distance to the boundary between voxels, positive inside."""
    inward = ndimage.distance_transform_edt(shape, spacing)
    outward = ndimage.distance_transform_edt(~shape, spacing)
    # The nearest centre lies half a step beyond a straight edge, and almost on a slanted one.
    return np.where(shape, inward - min(spacing) / 4, min(spacing) / 4 - outward)
