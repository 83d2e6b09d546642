"""The part of a scan that people drew on. What they left out is unknown, not background."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.image import LABELLED, labelled_part, subject, with_labelled
from silversmith.metrics.settings import DRAWN

Part = NDArray[np.bool_]
"""Where masks were drawn, as an array that broadcasts against them."""

_INFERRED_DIMS = {"phases": ("t",), "slices": ("t", "z"), "all": ()}
_LISTED_AT_MOST = 12


def mark_drawn(mask: xr.DataArray, drawn: str = DRAWN.default) -> xr.DataArray:
    """Mark the time points or slices that hold something as drawn, unless the mask says itself.

    A mask that is empty throughout is an answer ("nothing there"), so it stays as it is.
    """
    kept = [dim for dim in _INFERRED_DIMS[DRAWN.check(drawn)] if dim in mask.dims]
    if not kept or LABELLED in mask.coords:
        return mask
    occupied = mask.values.max(axis=tuple(range(len(kept), mask.ndim))) > 0
    if occupied.all() or not occupied.any():
        return mask
    return with_labelled(mask, xr.DataArray(occupied, dims=kept))


def drawn_by_all(masks: Sequence[xr.DataArray]) -> Part | None:
    """Return the part that all masks on one grid have drawn; None if that is everything."""
    parts = [(mask, part) for mask in masks if (part := labelled_part(mask)) is not None]
    if not parts:
        return None
    shared: Part = reduce(np.logical_and, [part for _, part in parts])
    if not shared.any():
        found = "; ".join(
            f"{subject(mask, 'one')} on {describe_part(part, mask.dims)}" for mask, part in parts
        )
        raise InputError(
            f"The masks have no drawn part in common: {found}. "
            "If empty means background, set drawn to 'all' (--drawn all)."
        )
    return shared


def describe_part(part: Part, dims: Sequence[object]) -> str:
    """Put a drawn part into words, as in "2 of 20 time points (t = 6, 19)"."""
    phrases = []
    for axis, dim in enumerate(dims):
        indices = np.flatnonzero(np.moveaxis(part, axis, 0).reshape(part.shape[axis], -1).any(1))
        if len(indices) < part.shape[axis]:
            noun = "time points" if dim == "t" else "slices"
            listed = ", ".join(map(str, indices[:_LISTED_AT_MOST]))
            more = ", …" if len(indices) > _LISTED_AT_MOST else ""
            phrases.append(f"{len(indices)} of {part.shape[axis]} {noun} ({dim} = {listed}{more})")
    return " and ".join(phrases) or f"{np.count_nonzero(part)} of {part.size} slices"
