"""The holes in a mask, and its lesser parts. Voxels are connected through their faces."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.segmentation.editing.patch import Patch
from silversmith.segmentation.starts import face_neighbors


def holes(patch: Patch, axes: list[int]) -> Patch:
    """Return the background that cannot reach the outside by steps along `axes`."""
    if not patch.inside.size or not axes:
        return Patch.empty(len(patch.box))
    labels, count = _parts(~patch.inside, axes)
    enclosed = np.ones(count + 1, bool)
    enclosed[0] = False
    for axis in axes:
        enclosed[labels.take([0, -1], axis)] = False
    return Patch(patch.box, enclosed[labels])


def lesser_parts(patch: Patch, axes: list[int]) -> Patch:
    """Return all but the largest part, separately for each time point."""
    lesser = np.zeros_like(patch.inside)
    for phase in np.ndindex(patch.inside.shape[: axes[0]] if patch.inside.size else (0,)):
        inside = patch.inside[phase]
        labels, count = _parts(inside, list(range(inside.ndim)))
        if count > 1:
            lesser[phase] = inside & (labels != np.bincount(labels[inside]).argmax())
    return Patch(patch.box, lesser)


def _parts(mask: NDArray[np.bool_], axes: list[int]) -> tuple[NDArray[np.int32], int]:
    labels = np.empty(mask.shape, np.int32)
    return labels, int(ndimage.label(mask, face_neighbors(mask.ndim, axes), output=labels))
