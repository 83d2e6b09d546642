"""What is fixed before an experiment runs: where segmenters start, and what counts as failure."""

from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy import ndimage

from silversmith.experiments.mistakes import check_fields
from silversmith.experiments.settings import (
    DICE_BELOW,
    JITTER,
    START_RULE,
    TIME_LIMIT,
    UNCONVERGED,
)
from silversmith.extent import bounding_box
from silversmith.grid import Grid

Start = dict[str, int]
"""The indices of one voxel, by dim."""


@dataclass(frozen=True, kw_only=True)
class StartRule:
    """How the starting point is drawn. It stands for a user's click, so it is one voxel only.

    Attributes
    ----------
    rule
        ``"inside"`` for a voxel well within the object, ``"center"`` for one near the image's
        centre, wherever the object lies, or ``"none"``.
    jitter
        The share of the way from the object's deepest point to its border, or from the image's
        centre halfway to its border, that the point may stray.

    Examples
    --------
    >>> from silversmith import as_mask
    >>> truth = as_mask(np.pad(np.ones((9, 9)), 5), "yx")
    >>> bool(truth.isel(StartRule().draw(truth, rng=0)))
    True
    """

    rule: str = START_RULE.default
    jitter: float = JITTER.default

    def __post_init__(self) -> None:
        check_fields(self, [START_RULE, JITTER])

    def draw(self, truth: xr.DataArray, *, rng: int | np.random.Generator) -> Start | None:
        generator, grid = np.random.default_rng(rng), Grid.of(truth)
        if self.rule == "none":
            return None
        if self.rule == "center":
            shares = 0.5 + generator.uniform(-1, 1, len(grid.shape)) * self.jitter / 4
            return dict(zip(grid.dims, (shares * grid.shape).astype(int).tolist(), strict=True))
        phases = truth.values if "t" in grid.dims else truth.values[None]
        shown = np.flatnonzero(phases.reshape(len(phases), -1).any(axis=1))
        phase = int(generator.choice(shown))
        box = bounding_box(phases[phase])
        assert box is not None
        # The two sides of a single slice are no border of the object.
        margins = np.array([size > 1 for size in phases.shape[1:]], int)
        depth = ndimage.distance_transform_edt(
            np.pad(phases[phase][box], np.column_stack([margins, margins])),
            sampling=[grid.spacing[dim] for dim in grid.spatial_dims],
        )
        deep = np.argwhere(depth > (1 - self.jitter) * depth.max())
        voxel = generator.choice(deep) - margins + [side.start for side in box]
        start = dict(zip(grid.spatial_dims, voxel.tolist(), strict=True))
        return {"t": phase} | start if "t" in grid.dims else start

    def __str__(self) -> str:
        if self.rule == "none":
            return "Segmenters were given no starting point."
        where = (
            f"among the object's voxels deeper than {1 - self.jitter:.0%} of its greatest depth"
            if self.rule == "inside"
            else f"within {self.jitter / 4:.0%} of the image's size from its centre"
        )
        return f"Segmenters were given the image and one voxel, drawn uniformly {where}."


@dataclass(frozen=True, kw_only=True)
class FailureRule:
    """What counts as failure, besides an error, a crash and an empty result.

    Attributes
    ----------
    time_limit
        Seconds for one image.
    dice_below
        The least overlap of a result that has found the object.
    unconverged
        Whether a segmenter that reports that it did not converge has failed.
    """

    time_limit: float = TIME_LIMIT.default
    dice_below: float = DICE_BELOW.default
    unconverged: bool = UNCONVERGED.default

    def __post_init__(self) -> None:
        check_fields(self, [TIME_LIMIT, DICE_BELOW, UNCONVERGED])

    def __str__(self) -> str:
        causes = [
            "raised an error",
            "crashed",
            f"took more than {self.time_limit:g} s",
            *["reported that it had not converged"] * self.unconverged,
            *[f"reached a Dice below {self.dice_below:g}"] * (self.dice_below > 0),
        ]
        return (
            f"By a rule set beforehand, a segmenter failed on an image if it {', '.join(causes)} "
            "or found nothing."
        )
