"""Raters' masks on one grid, reduced to counted patterns of votes within a region."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.consensus.estimate import Floats, Indices
from silversmith.consensus.settings import REGION
from silversmith.consensus.tally import Tally, tally
from silversmith.errors import InputError
from silversmith.image import LABELLED, check_labels, check_mask, with_labelled
from silversmith.metrics.compare import align
from silversmith.metrics.drawn import Part, describe_part, drawn_by_all, mark_drawn
from silversmith.threads import cached_property

Raters = Sequence[xr.DataArray] | Mapping[str, xr.DataArray]
"""Each rater's mask or label map, in a list or by the rater's name."""

MAX_LABELS = 1200
MAX_LABEL_VALUE = 2**31 - 1
MAX_POSTERIORS = 500_000_000
"""The most patterns times labels, which is 4 GB of probabilities."""


@dataclass(frozen=True, eq=False)
class Ballot:
    """Everything that STAPLE and voting need to know of the masks.

    Attributes
    ----------
    raters : tuple of str
    masks : tuple of DataArray
        The raters' arrays on their common grid.
    labels : ndarray
        The labels, ascending from background.
    patterns : ndarray of shape (patterns, raters)
        Positions in `labels`.
    counts, region_counts : ndarray
        The voxels of each pattern in the drawn part of the image, and in the region.
    part : ndarray or None
        The part that all raters drew, unless that is everything.
    """

    raters: tuple[str, ...]
    masks: tuple[xr.DataArray, ...]
    region: str
    labels: NDArray[np.uint32]
    patterns: Indices
    counts: Floats
    region_counts: Floats
    part: Part | None
    tally: Tally
    notes: tuple[str, ...]

    @classmethod
    def of(cls, given: Raters, *, binary: bool, region: str, drawn: str, resample: bool) -> Self:
        """Check, align and tally users' masks, or their label maps unless `binary`."""
        region = REGION.check(region)
        raters, arrays = _named(given)
        check = check_mask if binary else check_labels
        checked = [
            mark_drawn(check(array, name), drawn)
            for name, array in zip(raters, arrays, strict=True)
        ]
        masks, notes = align(checked, resample=resample)
        part = drawn_by_all(masks)
        votes = [mask.values if part is None else mask.values * part for mask in masks]
        if part is not None:
            notes.append(
                f"Only the part that all drew counts: {describe_part(part, masks[0].dims)}."
            )
        if any(each.itemsize > 2 and each.max() > MAX_LABEL_VALUE for each in votes):
            raise InputError(f"A label exceeds {MAX_LABEL_VALUE}. Number the structures from 1.")

        counted = tally(votes)
        labels, patterns = _number_labels(counted.patterns, binary)
        marked = counted.counts[1:].sum()
        counts = counted.counts.astype(float)
        counts[0] = _drawn_voxels(part, counted.shape, ()) - marked
        region_counts = counts.copy()
        if region == "box":
            region_counts[0] = _drawn_voxels(part, counted.shape, counted.box) - marked
        elif region == "disputed":
            region_counts[_unanimous(patterns)] = 0
        return cls(
            raters, tuple(masks), region, labels, patterns, counts, region_counts, part, counted,
            tuple(notes),
        )  # fmt: skip

    @cached_property
    def settled(self) -> NDArray[np.bool_]:
        """The patterns that lie outside the region, and keep the label that all raters gave."""
        return np.asarray(_unanimous(self.patterns) & (self.region_counts == 0))

    @cached_property
    def sizes(self) -> Floats:
        """The number of voxels by (rater, label)."""
        return np.array([np.bincount(v, self.counts, len(self.labels)) for v in self.patterns.T])

    def position(self, rater: str) -> int:
        if rater not in self.raters:
            raise InputError(f"There is no rater {rater!r}. Choose from {', '.join(self.raters)}.")
        return self.raters.index(rater)

    def identical_raters(self) -> list[tuple[str, ...]]:
        """Group the raters whose masks are the same, voxel for voxel, and not empty."""
        groups: dict[bytes, list[str]] = {}
        for rater, votes in zip(self.raters, self.patterns.T, strict=True):
            if votes.any():
                groups.setdefault(votes.tobytes(), []).append(rater)
        return [tuple(group) for group in groups.values() if len(group) > 1]

    def paint(self, values: NDArray[Any], name: str, *, certain: int = 0) -> xr.DataArray:
        """Make the image that has each pattern's value, and 0 where not all raters drew.

        `certain` is the value of the background beyond the region.
        """
        outside = values[0] if self.region == "image" else certain
        painted = self.tally.paint(values, outside=outside)
        image = self.masks[0].copy(deep=False, data=painted)
        image.name, image.attrs = name, {}
        if self.part is None:
            return image
        painted *= self.part
        drawn = xr.DataArray(self.part, dims=image.dims).squeeze()
        return with_labelled(image.drop_vars(LABELLED, errors="ignore"), drawn)


def _named(given: Raters) -> tuple[tuple[str, ...], list[xr.DataArray]]:
    if isinstance(given, xr.DataArray | np.ndarray):
        raise InputError("The masks are one array. Give a list, or a dict, with one per rater.")
    if isinstance(given, Mapping):
        names, arrays = [str(name) for name in given], list(given.values())
    else:
        arrays = list(given)
        names = [str(getattr(array, "name", None) or "") for array in arrays]
        if "" in names or len(set(names)) < len(names):
            names = [f"rater {number}" for number in range(1, len(arrays) + 1)]
    if len(arrays) < 2:
        raise InputError(f"A consensus needs at least two masks, and got {len(arrays)}. Add more.")
    return tuple(names), arrays


def _number_labels(
    patterns: NDArray[np.uint32], binary: bool
) -> tuple[NDArray[np.uint32], Indices]:
    if binary:
        return np.array([0, 1], np.uint32), patterns.view(np.int32)
    labels = np.unique(patterns)
    if len(labels) > MAX_LABELS or len(labels) * len(patterns) > MAX_POSTERIORS:
        raise InputError(
            f"The label maps have {len(labels)} labels in {len(patterns)} combinations, and the "
            f"limits are {MAX_LABELS} labels and {MAX_POSTERIORS:,} labels times combinations. "
            "Check that they are not grey images, and that labels name structures, not instances."
        )
    return labels, np.searchsorted(labels, patterns).astype(np.int32)


def _unanimous(patterns: Indices) -> NDArray[np.bool_]:
    return np.asarray((patterns == patterns[:, :1]).all(axis=1))


def _drawn_voxels(part: Part | None, shape: tuple[int, ...], box: tuple[slice, ...]) -> int:
    inside = np.broadcast_to(True if part is None else part, shape)[box]
    return inside.size if part is None else int(np.count_nonzero(inside))
