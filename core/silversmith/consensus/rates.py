"""Sensitivity, specificity and correct fraction against a soft reference."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import xarray as xr

from silversmith.alignment import match
from silversmith.consensus.estimate import Floats
from silversmith.errors import InputError
from silversmith.image import check_image, check_mask, subject
from silversmith.metrics.drawn import drawn_by_all


@dataclass(frozen=True, eq=False)
class Rates:
    """How well some masks match a reference: one value for each mask, NaN where undefined.

    Attributes
    ----------
    sensitivity, specificity, correct_fraction : ndarray
        p, q and c of Cates et al. (eq. 3 and 4), against the probabilities within the region.
    dice : ndarray
        Against the reference's mask, whatever the region.
    """

    sensitivity: Floats
    specificity: Floats
    correct_fraction: Floats
    dice: Floats

    @classmethod
    def of(cls, confusion: Floats, *, shared: Floats, sizes: Floats) -> Self:
        """Derive rates from expected voxels by (mask, marked or not, true or not)."""
        right = confusion.diagonal(axis1=1, axis2=2)
        truths = confusion.sum(axis=1)
        with np.errstate(invalid="ignore"):
            specificity, sensitivity = (right / truths).T
            correct_fraction = right.sum(axis=1) / truths.sum(axis=1)
            return cls(sensitivity, specificity, correct_fraction, 2 * shared / sizes)

    @classmethod
    def diagonal(cls, folds: Sequence[Self]) -> Self:
        """Take the first mask's rates from the first fold, the second's from the second, …."""
        return cls(
            *(
                np.array([getattr(fold, rate.name)[at] for at, fold in enumerate(folds)])
                for rate in fields(cls)
            )
        )


def rate(
    masks: Sequence[xr.DataArray], probability: xr.DataArray, *, within: xr.DataArray | None = None
) -> Rates:
    """Score any masks against a probability map, such as the STAPLE of other raters.

    Parameters
    ----------
    masks : sequence of DataArray
    probability : DataArray
        The soft reference, from 0 to 1. A mask will do. Only its drawn part counts.
    within : DataArray, optional
        A mask of the voxels that count. The more background, the nearer specificity is to 1.

    References
    ----------
    Cates, Whitaker and Jones, Medical Image Analysis 9:566-578, 2005, eq. 3 and 4.

    Examples
    --------
    >>> from silversmith.image import as_image, as_mask
    >>> rate([as_mask([[1, 0, 0]], "yx")], as_image([[1, 0.25, 0]], "yx")).sensitivity
    array([0.8])
    """
    probability = check_image(probability, "The reference")
    chances = probability.values
    if "c" in probability.dims or chances.min() < 0 or chances.max() > 1:
        raise InputError(
            f"{subject(probability, 'The reference')} runs from {chances.min():g} to "
            f"{chances.max():g}. Give one channel of probabilities, from 0 to 1."
        )
    placed = [match(check_mask(mask), probability) for mask in masks]
    part = drawn_by_all([probability, *placed])
    drawn = np.broadcast_to(True if part is None else part, chances.shape)
    region = drawn if within is None else drawn & match(check_mask(within), probability).values
    fused = (chances > 0.5) & drawn
    truth = chances.sum(where=region, dtype=float)
    totals = np.array([np.count_nonzero(region) - truth, truth])

    confusion, shared, sizes = np.empty((len(placed), 2, 2)), [], []
    for counts, mask in zip(confusion, placed, strict=True):
        marked = chances[mask.values & region]
        counts[1, 1] = marked.sum(dtype=float)
        counts[1, 0] = marked.size - counts[1, 1]
        counts[0] = np.maximum(totals - counts[1], 0)
        shared.append(np.count_nonzero(mask.values & fused))
        sizes.append(np.count_nonzero(mask.values & drawn) + np.count_nonzero(fused))
    return Rates.of(confusion, shared=np.array(shared, float), sizes=np.array(sizes, float))
