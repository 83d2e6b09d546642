"""One case as images, to look at: every outline, the probabilities and the worst slice."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import xarray as xr

from silversmith.cohorts.cohort import REFERENCE, Case
from silversmith.cohorts.fusing import fuse, structure_groups
from silversmith.cohorts.gather import gather
from silversmith.cohorts.results import CohortResults
from silversmith.cohorts.settings import Rules
from silversmith.extent import padded_box
from silversmith.reports import palette
from silversmith.reports.pictures import Outline, Picture, picture

CONSENSUS_COLOR = "#ffffff"

_SMALLEST_MARGIN = 6


@dataclass(frozen=True, eq=False)
class CaseView:
    """One structure of one case.

    Attributes
    ----------
    image
        The grey image or, without one, a dim picture of the raters' votes.
    probability, consensus
        None in a comparison with a reference, and where nobody drew the structure.
    worst
        Indices into the slice on which the masks disagree most, at the middle of what they mark.
    box
        What they mark on that slice, along y and x, with a margin.
    """

    image: xr.DataArray
    has_image: bool
    masks: Mapping[str, xr.DataArray]
    probability: xr.DataArray | None
    consensus: xr.DataArray | None
    worst: Mapping[str, int]
    box: Mapping[str, slice]

    @classmethod
    def of(cls, results: CohortResults, case: Case, structure: str) -> Self:
        """Read a case, and fuse one structure again by the rules of the results."""
        rules, has_reference = Rules.of(**results.conventions["settings"]), results.has_reference
        gathering = gather(case, rules, has_reference=has_reference)
        marks, tally = gathering.marks, gathering.tally
        structure = results.as_drawn(structure) or next(iter(marks), "")
        masks = {rater: drawing.mask(structure) for rater, drawing in gathering.drawings.items()}
        votes = (
            marks[structure].sum(axis=0) if structure in marks else np.zeros(len(tally.counts), int)
        )
        probability = consensus = None
        if structure in marks and not has_reference:
            names = next(
                group for group in structure_groups(gathering, rules) if structure in group
            )
            fused = fuse(gathering, names, rules).structure(structure)
            probability, consensus = fused.probability, fused.mask

        dims = gathering.grid.dims
        outer = tuple(axis for axis, dim in enumerate(dims) if dim in "yx")
        # Slices without dispute rank by size, so that masks that agree are still shown.
        weight = ((votes > 0) * 1e-9 + ((votes > 0) & (votes < len(masks)))).astype(np.float32)
        sums = tally.paint(weight, outside=0).sum(axis=outer)
        index = np.unravel_index(sums.argmax(), sums.shape)
        counted = tally.paint(votes.astype(np.min_scalar_type(len(masks))), outside=0)
        plane = counted[index]
        longest = max(side.stop - side.start for side in padded_box(plane, [0] * plane.ndim))
        box = padded_box(plane, [max(_SMALLEST_MARGIN, longest // 5)] * plane.ndim)
        middle = [(side.start + side.stop) // 2 for side in box]
        worst = dict(zip(dims, map(int, [*index, *middle]), strict=True))
        image = gathering.image
        backdrop = gathering.first.copy(deep=False, data=counted) if image is None else image
        sides = dict(zip(dims[len(index) :], box, strict=True))
        return cls(backdrop, image is not None, masks, probability, consensus, worst, sides)

    def picture(self, colors: Mapping[str, str], caption: str) -> Picture:
        """Draw the worst slice, close up, with every outline."""
        at = {dim: index for dim, index in self.worst.items() if dim not in self.box}
        close_up = {**at, **self.box}
        outlines = [
            Outline(mask.isel(close_up), rater, colors[rater]) for rater, mask in self.masks.items()
        ]
        place = "".join(f", {dim} = {index}" for dim, index in at.items())
        window = None if self.has_image else (0, 3 * len(self.masks))
        return picture(self.image.isel(close_up), outlines, window=window, caption=caption + place)


def rater_colors(results: CohortResults) -> dict[str, str]:
    """Give each rater the colour that they have in every picture and chart."""
    colors = {rater: palette.color(index) for index, rater in enumerate(results.raters)}
    return {REFERENCE: CONSENSUS_COLOR} | colors
