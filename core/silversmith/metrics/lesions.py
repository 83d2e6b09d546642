"""Count lesions, since overlap barely notices a small one that was missed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage

from silversmith.metrics.compare import pair_up
from silversmith.metrics.drawn import drawn_by_all
from silversmith.metrics.extent import bounding_box
from silversmith.metrics.scores import Score
from silversmith.metrics.settings import DRAWN


@dataclass(frozen=True)
class Lesions:
    """The reference's lesions that a prediction touches or not, and its own that touch none."""

    found: int
    missed: int
    spurious: int

    def scores(self, **keys: str) -> list[Score]:
        """Return rows for the score table."""
        return [Score(keys, f"lesions_{name}", float(count)) for name, count in vars(self).items()]


def count_lesions(
    prediction: xr.DataArray, reference: xr.DataArray, *, drawn: str = DRAWN.default
) -> Lesions:
    """Count the lesions found, missed and spurious; over time, those of all time points.

    A lesion is a set of voxels joined by faces, edges or corners. One shared voxel finds it.
    `drawn` is as in `compare`.

    Examples
    --------
    >>> from silversmith.image import as_mask
    >>> count_lesions(as_mask([[1, 0, 0, 0, 1]], "yx"), as_mask([[1, 0, 1, 0, 0]], "yx"))
    Lesions(found=1, missed=1, spurious=1)
    """
    prediction, reference, _ = pair_up(prediction, reference, drawn=drawn)
    part = drawn_by_all([prediction, reference])
    ours, theirs = (m.values if part is None else m.values & part for m in (prediction, reference))
    neighbours = np.ones((3,) * reference.ndim, bool)
    if "t" in reference.dims:
        neighbours[[0, 2]] = False
    found, missed = _touched(theirs, ours, neighbours)
    return Lesions(found, missed, spurious=_touched(ours, theirs, neighbours)[1])


def _touched(mask: NDArray[Any], other: NDArray[Any], neighbours: NDArray[Any]) -> tuple[int, int]:
    """Count the mask's lesions that the other mask touches, and those that it does not."""
    box = bounding_box(mask)
    if box is None:
        return 0, 0
    lesions, count = ndimage.label(mask[box], neighbours)
    touched = int(np.count_nonzero(np.bincount(lesions[other[box]])[1:]))
    return touched, count - touched
