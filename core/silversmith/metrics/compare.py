"""Overlap and surface distances between a prediction and a reference."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith import alignment
from silversmith.grid import GRID_DIMS, Grid
from silversmith.image import check_mask, subject
from silversmith.metrics.drawn import Part, describe_part, drawn_by_all, mark_drawn
from silversmith.metrics.extent import Box, bounding_box
from silversmith.metrics.scores import BOTH_EMPTY, MISSED, OK, SPURIOUS, Score, measured, ratio
from silversmith.metrics.settings import DRAWN, TOLERANCE
from silversmith.metrics.surface import Points, nearest_distances, surface_points
from silversmith.threads import map_threads

Distances = NDArray[np.float64]

OVERLAPS = ("dice", "jaccard", "recall", "positive_predictive_value", "surface_dice")
DISTANCES = ("hausdorff", "hd95", "assd", "hd95_pooled", "masd")
VOLUMES = ("volume", "reference_volume")
USUAL_METRICS = ("dice", "jaccard", "hausdorff", "hd95", "assd", "surface_dice", "volume")

# A spacing stored in single precision must not push a neighbour just past the tolerance.
_TOLERANCE_SLACK = 1 + 1e-6
_POINTS_WORTH_A_THREAD = 4000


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
    pairs = _measure_series(prediction.values, reference.values, part, grid)
    whole = _summarize(list(pairs.values()), grid, tolerance)
    series = {
        t: _summarize([pair], grid, tolerance) for t, pair in pairs.items() if "t" in grid.dims
    }
    return replace(whole, time_points=series, notes=tuple(notes))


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


def _measure_series(
    prediction: NDArray[np.bool_], reference: NDArray[np.bool_], part: Part | None, grid: Grid
) -> dict[int, _Pair]:
    shape = grid.full_shape
    if part is None:
        part = np.ones((1,) * len(grid.dims), bool)
    sizes = dict(zip(grid.dims, part.shape, strict=True))
    part = part.reshape([sizes.get(dim, 1) for dim in GRID_DIMS])
    steps = grid.affine[:3, 2::-1]
    predictions, references = prediction.reshape(shape), reference.reshape(shape)

    def measure(t: int) -> _Pair:
        drawn = part[t % len(part)]
        if drawn.all():
            return _measure(predictions[t], references[t], _unknown(None, shape[1:]), steps)
        unknown = _unknown(drawn, shape[1:])
        return _measure(predictions[t] & drawn, references[t] & drawn, unknown, steps)

    times = [t for t in range(shape[0]) if part[t % len(part)].any()]
    return dict(zip(times, map_threads(measure, times), strict=True))


def _unknown(drawn: Part | None, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Mark what makes no surface: undrawn slices, and the two sides of a single slice."""
    unknown = np.zeros((1, 1, 1), bool)
    if drawn is not None:
        padding = [(1, 1) if size > 1 else (0, 0) for size in drawn.shape]
        unknown = np.pad(~drawn, padding, constant_values=True)
    if 1 in shape:
        sides = [3 if axis == shape.index(1) else 1 for axis in range(3)]
        unknown = unknown | np.array([True, False, True]).reshape(sides)
    return np.broadcast_to(unknown, [size + 2 for size in shape])


def _measure(
    prediction: NDArray[np.bool_],
    reference: NDArray[np.bool_],
    unknown: NDArray[np.bool_],
    steps: NDArray[np.float64],
) -> _Pair:
    def outline(mask: NDArray[np.bool_]) -> tuple[Box | None, int, Points]:
        box = bounding_box(mask)
        if box is None:
            return None, 0, np.empty((0, 3), np.int32)
        return box, int(np.count_nonzero(mask[box])), surface_points(mask, box, unknown)

    def directed(surfaces: tuple[Points, Points]) -> Distances:
        if not len(surfaces[0]) or not len(surfaces[1]):
            return np.full(len(surfaces[0]), np.inf)
        return nearest_distances(*surfaces, steps)

    (box, predicted, ours), (other_box, referenced, theirs) = map(outline, (prediction, reference))
    shared = 0
    if box and other_box:
        shared = int(np.count_nonzero(prediction[box] & reference[box]))
    spread = map_threads if len(ours) + len(theirs) > _POINTS_WORTH_A_THREAD else map
    outward, inward = spread(directed, [(ours, theirs), (theirs, ours)])
    return _Pair(predicted, referenced, shared, outward, inward)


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
