"""Count lesions, since overlap barely notices a small one that was missed."""

from dataclasses import dataclass

import xarray as xr

from silversmith.grid import Grid
from silversmith.metrics.compare import pair_up
from silversmith.metrics.drawn import drawn_by_all
from silversmith.metrics.scores import Score
from silversmith.metrics.settings import DRAWN
from silversmith.metrics.silhouette import Silhouette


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
    grid, part = Grid.of(reference), drawn_by_all([prediction, reference])
    return match_lesions(*(Silhouette(mask.values, grid, part) for mask in (prediction, reference)))


def match_lesions(prediction: Silhouette, reference: Silhouette) -> Lesions:
    """Count lesions as `count_lesions` does, in masks that are ready."""
    found = missed = spurious = 0
    for t, phase in reference.phases.items():
        ours, theirs = prediction.phases[t].runs, phase.runs
        touched = theirs.pieces_touching(ours)
        found += touched
        missed += theirs.piece_count - touched
        spurious += ours.piece_count - ours.pieces_touching(theirs)
    return Lesions(found, missed, spurious)
