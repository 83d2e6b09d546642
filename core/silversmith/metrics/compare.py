"""Overlap and surface distances between a prediction and a reference."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith import alignment
from silversmith.grid import Grid
from silversmith.image import LABELLED, check_mask, subject
from silversmith.metrics.drawn import describe_part, drawn_by_all, mark_drawn
from silversmith.metrics.scores import BOTH_EMPTY, MISSED, OK, SPURIOUS, Score, measured, ratio
from silversmith.metrics.settings import DRAWN, TOLERANCE
from silversmith.metrics.silhouette import Phase, Silhouette
from silversmith.metrics.surface import Points, nearest_distances
from silversmith.threads import map_threads

Distances = NDArray[np.float64]

OVERLAPS = ("dice", "jaccard", "recall", "positive_predictive_value", "surface_dice")
DISTANCES = ("hausdorff", "hd95", "assd", "hd95_pooled", "masd")
VOLUMES = ("volume", "reference_volume")
USUAL_METRICS = ("dice", "jaccard", "hausdorff", "hd95", "assd", "surface_dice", "volume")

# A spacing stored in single precision must not push a neighbour just past the tolerance.
_TOLERANCE_SLACK = 1 + 1e-6
_VOXELS_WORTH_A_THREAD = 100_000


@dataclass(frozen=True)
class Comparison:
    """How a prediction agrees with a reference. A ratio of nothing to nothing is NaN.

    Attributes
    ----------
    dice, jaccard, recall, positive_predictive_value : float
        Overlap, by voxel counts.
    hausdorff, hd95 : float
        The larger of the two directed maxima, and of the two directed 95th percentiles.
    assd, hd95_pooled : float
        The mean and the 95th percentile of both directions' distances together.
    masd : float
        The mean of the two directed means.
    surface_dice : float
        The share of both surfaces' voxels within `tolerance` of the other surface.
    volume, reference_volume : float
        In `volume_unit`; for a series, the mean over the scored time points.
    status : str
        "ok"; "missed" or "spurious" where only the reference or only the prediction holds
        something, so that distances are infinite; or "both empty".
    time_points : mapping of int to Comparison
        For a series, each scored time point by its index.
    notes : tuple of str
        What a reader of the numbers must know, such as that only some slices were scored.
    """

    dice: float
    jaccard: float
    recall: float
    positive_predictive_value: float
    hausdorff: float
    hd95: float
    assd: float
    hd95_pooled: float
    masd: float
    surface_dice: float
    volume: float
    reference_volume: float
    status: str
    tolerance: float
    unit: str
    volume_unit: str
    time_points: Mapping[int, "Comparison"] = field(default_factory=dict, repr=False)
    notes: tuple[str, ...] = ()

    def scores(self, metrics: Sequence[str] = USUAL_METRICS, /, **keys: str) -> list[Score]:
        """Return rows for the score table, as in ``scores(case="007", method="watershed")``."""
        units = dict.fromkeys(DISTANCES, self.unit) | dict.fromkeys(VOLUMES, self.volume_unit)
        return [
            measured(keys, metric, getattr(self, metric), units.get(metric, ""), self.status)
            for metric in metrics
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as strict JSON values: what is infinite or undefined is None."""
        numbers = {
            name: value if math.isfinite(value := getattr(self, name)) else None
            for name in (*OVERLAPS, *DISTANCES, *VOLUMES)
        }
        series = [{"t": t} | each.to_dict() for t, each in self.time_points.items()]
        return vars(self) | numbers | {"time_points": series, "notes": list(self.notes)}


def compare(
    prediction: xr.DataArray,
    reference: xr.DataArray,
    *,
    tolerance: float = TOLERANCE.default,
    drawn: str = DRAWN.default,
    resample: bool = False,
) -> Comparison:
    """Measure overlap and surface distances between two masks, in 2D, 3D or over time.

    A surface is the voxels that have background, or the outside, across a face. Distances run
    between voxel centres, in mm (px for pictures), and never from one time point to another: a
    series pools its time points' voxels and distances.

    Parameters
    ----------
    prediction, reference : DataArray
        Masks of one scan. They may be flipped, permuted or cropped against each other.
    tolerance : float
        The distance up to which surface Dice counts a surface voxel as matched.
    drawn : {"phases", "slices", "all"}
        The part of the reference that is scored, unless it says so itself (`with_labelled`):
        the time points that hold something, the slices that do, or all of it.
    resample : bool
        Resample a prediction on another grid onto the reference's, instead of refusing it.

    References
    ----------
    Maier-Hein et al., "Metrics reloaded", Nature Methods 21:195-212, 2024.

    Examples
    --------
    >>> from silversmith.image import as_mask
    >>> square = np.zeros((20, 20), bool)
    >>> square[5:15, 5:15] = True
    >>> result = compare(as_mask(np.roll(square, 2, 1), "yx"), as_mask(square, "yx"))
    >>> result.dice, result.hausdorff, result.status
    (0.8, 2.0, 'ok')
    """
    tolerance = TOLERANCE.check(tolerance)
    prediction, reference, notes = pair_up(prediction, reference, drawn=drawn, resample=resample)
    grid = Grid.of(reference)
    part = drawn_by_all([prediction, reference])
    if part is not None:
        notes.append(f"Scored on the drawn part only: {describe_part(part, grid.dims)}.")
    silhouettes = (Silhouette(mask.values, grid, part) for mask in (prediction, reference))
    result = compare_silhouettes(*silhouettes, tolerance=tolerance)
    return replace(result, notes=tuple(notes)) if notes else result


def compare_silhouettes(
    prediction: Silhouette, reference: Silhouette, *, tolerance: float
) -> Comparison:
    """Measure as `compare` does, between masks that are ready."""
    grid, times = reference.grid, list(reference.phases)
    steps = grid.affine[:3, 2::-1]
    pairs = map_threads(lambda t: _measure(prediction.phases[t], reference.phases[t], steps), times)
    whole = _summarize(pairs, grid, tolerance)
    if "t" not in grid.dims:
        return whole
    each = (_summarize([pair], grid, tolerance) for pair in pairs)
    return replace(whole, time_points=dict(zip(times, each, strict=True)))


def pair_up(
    prediction: xr.DataArray, reference: xr.DataArray, *, drawn: str, resample: bool = False
) -> tuple[xr.DataArray, xr.DataArray, list[str]]:
    """Check a user's two masks, bring them onto one grid, and note any resampling."""
    prediction = check_mask(prediction, "The prediction")
    reference = mark_drawn(check_mask(reference, "The reference"), drawn)
    (reference, prediction), notes = align([reference, prediction], resample=resample)
    return prediction, reference, notes


def align(
    masks: Sequence[xr.DataArray], *, resample: bool = False
) -> tuple[list[xr.DataArray], list[str]]:
    """Bring masks onto one grid, and say which had to be resampled onto the first one's."""
    if all(_same_coordinates(mask, masks[0]) for mask in masks[1:]):
        return list(masks), []
    try:
        return alignment.common_grid(masks), []
    except alignment.GridMismatchError:
        if not resample:
            raise
    aligned, notes = [masks[0]], []
    for mask in masks[1:]:
        try:
            alignment.common_grid([masks[0], mask])
            aligned.append(mask)
        except alignment.GridMismatchError:
            aligned.append(alignment.resample(mask, masks[0]))
            names = subject(mask, "A mask"), subject(masks[0], "the reference")
            notes.append(f"{names[0]} was resampled onto {names[1]} (nearest neighbour).")
    return alignment.common_grid(aligned), notes


def _same_coordinates(one: xr.DataArray, other: xr.DataArray) -> bool:
    """Recognise the usual case, which for small masks takes longer to align than to measure."""
    ours, theirs = one.coords.variables, other.coords.variables
    return (one.dims, one.shape) == (other.dims, other.shape) and all(
        name in ours and name in theirs and np.array_equal(ours[name].values, theirs[name].values)
        for name in {*ours, *theirs} - {LABELLED}
    )


@dataclass(frozen=True)
class _Pair:
    """Voxel counts and the two directions' surface distances at one time point."""

    predicted: int
    referenced: int
    shared: int
    outward: Distances
    inward: Distances

    @property
    def status(self) -> str:
        if self.predicted:
            return OK if self.referenced else SPURIOUS
        return MISSED if self.referenced else BOTH_EMPTY


def _measure(prediction: Phase, reference: Phase, steps: NDArray[np.float64]) -> _Pair:
    def directed(surfaces: tuple[Points, Points]) -> Distances:
        if not len(surfaces[0]) or not len(surfaces[1]):
            return np.full(len(surfaces[0]), np.inf)
        return nearest_distances(*surfaces, steps)

    spread = map_threads if prediction.size + reference.size > _VOXELS_WORTH_A_THREAD else map
    ours, theirs = spread(lambda phase: phase.surface, [prediction, reference])
    outward, inward = spread(directed, [(ours, theirs), (theirs, ours)])
    box = min(prediction, reference, key=lambda phase: phase.size).box
    shared = np.count_nonzero(prediction.values[box] & reference.values[box]) if box else 0
    return _Pair(prediction.size, reference.size, int(shared), outward, inward)


def _summarize(pairs: Sequence[_Pair], grid: Grid, tolerance: float) -> Comparison:
    predicted = sum(pair.predicted for pair in pairs)
    referenced = sum(pair.referenced for pair in pairs)
    shared = sum(pair.shared for pair in pairs)
    pooled = np.concatenate([pair.outward for pair in pairs] + [pair.inward for pair in pairs])
    turn = sum(len(pair.outward) for pair in pairs)
    directions = [each for each in (pooled[:turn], pooled[turn:]) if each.size]
    sums = [float(each.sum()) for each in directions]
    means = [total / each.size for total, each in zip(sums, directions, strict=True)]
    statuses = {pair.status for pair in pairs}
    voxel_size = grid.voxel_size
    return Comparison(
        dice=ratio(2 * shared, predicted + referenced),
        jaccard=ratio(shared, predicted + referenced - shared),
        recall=ratio(shared, referenced),
        positive_predictive_value=ratio(shared, predicted),
        hausdorff=float(pooled.max()) if directions else math.nan,
        hd95=max(map(_percentile_95, directions), default=math.nan),
        assd=ratio(sum(sums), pooled.size),
        hd95_pooled=_percentile_95(pooled) if directions else math.nan,
        masd=ratio(sum(means), len(means)),
        surface_dice=ratio(np.count_nonzero(pooled <= tolerance * _TOLERANCE_SLACK), pooled.size),
        volume=predicted * voxel_size / len(pairs),
        reference_volume=referenced * voxel_size / len(pairs),
        status=next(each for each in (MISSED, SPURIOUS, OK, BOTH_EMPTY) if each in statuses),
        tolerance=tolerance,
        unit=grid.unit,
        volume_unit=f"{grid.unit}^{len(grid.spatial_dims)}",
    )


def _percentile_95(distances: Distances) -> float:
    """As `numpy.percentile`, which is slower and turns infinite distances into NaN."""
    rank, fraction = divmod(95 * (distances.size - 1), 100)
    split = np.partition(distances, rank)
    low = float(split[rank])
    if not fraction or math.isinf(low):
        return low
    return low + (float(split[rank + 1 :].min()) - low) * fraction / 100
