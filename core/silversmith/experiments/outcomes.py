"""A worker's job: draw one image, let variants segment it, and score what they find."""

import base64
import math
import time
import zlib
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import xarray as xr

from silversmith.batches.failures import Failure, attempt, time_limit
from silversmith.contour.trace import Contour, phases, trace
from silversmith.experiments.images import Case
from silversmith.experiments.methods import Task
from silversmith.experiments.plan import Plan, Trial
from silversmith.grid import Grid
from silversmith.image import labelled_part, on_grid
from silversmith.metrics.compare import USUAL_METRICS, compare
from silversmith.metrics.contour import Distances, cartesian_distances
from silversmith.metrics.scores import MISSED
from silversmith.segmentation.result import Segmentation
from silversmith.threads import cached_property

VOXEL_METRICS = (*USUAL_METRICS, "reference_volume")
METRICS = (*VOXEL_METRICS, "contour_mean", "contour_hausdorff", "seconds")

EMPTY = "empty"
UNCONVERGED = "unconverged"


@dataclass(frozen=True)
class Outcome:
    """What came of a trial, as JSON values.

    Attributes
    ----------
    values
        The `METRICS`, unless the segmenter gave no mask.
    problem, message
        The kind of a `Failure` with its cause, or `EMPTY` or `UNCONVERGED`.
    mask
        The result, for `unpack_mask`.
    """

    values: dict[str, float] = field(default_factory=dict)
    problem: str = ""
    message: str = ""
    mask: str = ""

    @classmethod
    def failed(cls, failure: Failure) -> "Outcome":
        return cls(problem=failure.kind, message=failure.message)


class Round(NamedTuple):
    """Several variants on one image, which is drawn only once for them."""

    image: int
    condition: int
    variants: tuple[int, ...]

    @property
    def trials(self) -> list[Trial]:
        return [Trial(self.image, self.condition, variant) for variant in self.variants]


def play(plan: Plan, round_: Round) -> list[Outcome]:
    """Run a round. One variant's error leaves the others unharmed."""
    for variant in round_.variants:
        plan.variants[variant].segmenter.method.load()
    case = plan.images.case(round_.image, plan.conditions[round_.condition])
    task = plan.task(round_.image, round_.condition, case)
    one = partial(_trial, plan, Judge(case, tolerance=plan.tolerance), task)
    results = [attempt(one, variant) for variant in round_.variants]
    return [Outcome.failed(each) if isinstance(each, Failure) else each for each in results]


def _trial(plan: Plan, judge: "Judge", task: Task, number: int) -> Outcome:
    variant = plan.variants[number]
    # A segmenter may change what it is given.
    own = replace(task, image=task.image.copy(), start=task.start and dict(task.start))
    with time_limit(plan.failure.time_limit):
        began = time.perf_counter() + task.memo.seconds_saved
        result = variant.segmenter.method.segment(own, variant.settings)
        seconds = time.perf_counter() + task.memo.seconds_saved - began
    values, missed = judge.score(result)
    problem = EMPTY if missed else "" if result.converged else UNCONVERGED
    return Outcome(values | {"seconds": seconds}, problem, mask=_pack_mask(result.mask))


class Judge:
    """Scores results against one truth."""

    def __init__(self, case: Case, *, tolerance: float) -> None:
        self._case, self._tolerance = case, tolerance

    def score(self, result: Segmentation) -> tuple[dict[str, float], bool]:
        """Return the scores, and whether nothing was found in the image or at some time point."""
        comparison = compare(result.mask, self._case.truth, tolerance=self._tolerance, drawn="all")
        values = {name: float(getattr(comparison, name)) for name in VOXEL_METRICS}
        distances = self._distances(result, list(comparison.time_points) or [0])
        values |= {"contour_mean": distances.mean, "contour_hausdorff": distances.hausdorff}
        return values, comparison.status == MISSED

    @cached_property
    def _outline(self) -> Contour:
        return trace(self._case.truth) if self._case.contour is None else self._case.contour

    def _distances(self, result: Segmentation, times: list[int]) -> Distances:
        truth = self._case.truth
        drawn = labelled_part(truth)
        if drawn is not None and ("t" not in truth.dims or not drawn[times].all()):
            return Distances(math.nan, math.nan)  # single slices have no surface between them
        found = phases(trace(result.mask) if result.contour is None else result.contour)
        true = phases(self._outline)
        pair = (tuple(outlines[t] for t in times) for outlines in (found, true))
        return cartesian_distances(*pair, grid=Grid.of(truth))


def _pack_mask(mask: xr.DataArray) -> str:
    return base64.b64encode(zlib.compress(np.packbits(mask.values).data, 3)).decode()


def unpack_mask(packed: str, grid: Grid) -> xr.DataArray:
    """Return the mask of an `Outcome`; an empty one where the segmenter gave none."""
    if not packed:
        return on_grid(np.zeros(grid.shape, bool), grid)
    bits = np.frombuffer(zlib.decompress(base64.b64decode(packed)), np.uint8)
    values = np.unpackbits(bits, count=math.prod(grid.shape)).view(bool)
    return on_grid(values.reshape(grid.shape), grid)
