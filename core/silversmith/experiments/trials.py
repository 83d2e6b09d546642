"""The finished trials of a plan as one table, with the failure rule applied."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from silversmith.experiments.images import Origin
from silversmith.experiments.outcomes import EMPTY, METRICS, UNCONVERGED, Outcome, unpack_mask
from silversmith.experiments.plan import Plan, Trial
from silversmith.experiments.rules import Start
from silversmith.experiments.tuning import Tuning
from silversmith.extent import padded_box
from silversmith.image import labelled_part
from silversmith.reports import palette
from silversmith.reports.pictures import Outline, Picture, busiest_slice, picture
from silversmith.threads import cached_property

LOW_OVERLAP = "low overlap"

_LEAST_MARGIN = 20


@dataclass(frozen=True, eq=False)
class Inspection:
    """One trial, to be looked at. `at` is the slice in which result and truth differ most."""

    image: xr.DataArray
    truth: xr.DataArray
    result: xr.DataArray
    start: Start | None
    at: dict[str, int]
    variant: str
    outcome: str

    @property
    def caption(self) -> str:
        return f"{self.variant}. {self.outcome}"

    def _repr_png_(self) -> bytes:
        return self.picture().png

    def picture(self, *, size: int = 320) -> Picture:
        """Draw the slice, cut to the surroundings of truth and result."""
        both = self.truth.isel(self.at).values | self.result.isel(self.at).values
        margin = max(_LEAST_MARGIN, math.isqrt(int(both.sum())))
        view = self.at | dict(zip("yx", padded_box(both, [margin] * 2), strict=True))
        outlines = [
            Outline(self.truth.isel(view), "Truth", palette.TRUTH),
            Outline(self.result.isel(view), "Result", palette.RESULT),
        ]
        return picture(self.image.isel(view), outlines, size=size, caption=self.outcome)


class Trials:
    """What has been run of a plan so far.

    Attributes
    ----------
    table
        A row for each trial: the fields of `Trial` and `Origin`, the metrics, `score` (the plan's
        metric, or 0 where there was no mask), and `failure` with its `message`. `failure` is ""
        or one of error, crash, timeout, empty, unconverged and low overlap.
    """

    def __init__(
        self,
        plan: Plan,
        outcomes: Iterable[tuple[Trial, Outcome]],
        mask_of: Callable[[Trial], str],
    ) -> None:
        self.plan, self._mask_of = plan, mask_of
        self.origins = [plan.images.origin(index) for index in range(plan.images.count)]
        rows = (
            (
                *trial,
                *self.origins[trial.image],
                *(outcome.values.get(metric, math.nan) for metric in METRICS),
                outcome.values.get(plan.metric, 0.0),
                self._failure(outcome),
                outcome.message,
            )
            for trial, outcome in outcomes
        )
        columns = [*Trial._fields, *Origin._fields, *METRICS, "score", "failure", "message"]
        table = pd.DataFrame.from_records(list(rows), columns=columns)
        self.table = table.sort_values(["condition", "variant", "image"], ignore_index=True)

    @property
    def unit(self) -> str:
        return self.plan.images.grids[0].unit

    @property
    def size_unit(self) -> str:
        return self.unit + {2: "²", 3: "³"}.get(len(self.plan.images.grids[0].spatial_dims), "")

    def of(self, variant: int, condition: int = 0) -> pd.DataFrame:
        """The rows of one variant, in the order of the images."""
        return self.table.take(self._rows.get((condition, variant), []))

    @cached_property
    def tunings(self) -> list[Tuning]:
        """The segmenters whose variants have all seen some image."""
        planned = self.table[self.table["condition"] == 0]
        scores = np.full((len(self.plan.variants), self.plan.images.count), np.nan)
        scores[planned["variant"].to_numpy(int), planned["image"].to_numpy(int)] = planned["score"]
        tunings = []
        for segmenter in self.plan.segmenters:
            own = scores[self.plan.variants_of(segmenter)]
            images = np.flatnonzero(~np.isnan(own).any(axis=0))
            if images.size:
                origins = [self.origins[image] for image in images]
                tunings.append(Tuning(self.plan, segmenter, images, origins, own[:, images]))
        return tunings

    @property
    def held_out_by(self) -> str:
        """As in `Tuning`, for the segmenters that are tuned."""
        return next((tuning.held_out_by for tuning in self.tunings if tuning.held_out_by), "")

    def mask(self, trial: Trial) -> xr.DataArray:
        grids = self.plan.images.grids
        return unpack_mask(self._mask_of(trial), grids[trial.image % len(grids)])

    def inspect(self, trial: Trial) -> Inspection:
        """Draw a trial's image again, and fetch the mask that the segmenter gave for it."""
        condition = self.plan.conditions[trial.condition]
        case = self.plan.images.case(trial.image, condition)
        rows = self.of(trial.variant, trial.condition)
        row = rows[rows["image"] == trial.image].iloc[0]
        where = ", ".join(filter(None, [f"Image {row['case']}", str(condition)]))
        verdicts = [
            f"Dice {row['dice']:.3f}" if pd.notna(row["dice"]) else "",
            f"failed ({cause(row['failure'], row['message'])})" if row["failure"] else "",
        ]
        return Inspection(
            case.image,
            case.truth,
            result := self.mask(trial),
            self.plan.task(trial.image, trial.condition, case).start,
            _telling_slice(case.truth, result),
            str(self.plan.variants[trial.variant]),
            f"{where}: {', '.join(filter(None, verdicts))}",
        )

    @cached_property
    def _rows(self) -> dict[Any, Any]:
        return dict(self.table.groupby(["condition", "variant"]).indices)

    def _failure(self, outcome: Outcome) -> str:
        rule = self.plan.failure
        if outcome.problem and (outcome.problem != UNCONVERGED or rule.unconverged):
            return outcome.problem
        return LOW_OVERLAP if outcome.values["dice"] < rule.dice_below else ""


def _telling_slice(truth: xr.DataArray, result: xr.DataArray) -> dict[str, int]:
    """Find the drawn slice with most wrong voxels, among those that show the object."""
    shown = truth.values.any(axis=(-2, -1), keepdims=True)
    drawn = labelled_part(truth)
    wrong = (truth.values ^ result.values) & (shown if drawn is None else shown & drawn)
    return busiest_slice(truth.copy(data=wrong) if wrong.any() else truth)


def trials_in(rows: pd.DataFrame) -> list[Trial]:
    return [Trial(*row) for row in rows[list(Trial._fields)].to_numpy().tolist()]


def cause(failure: str, message: str) -> str:
    """Put a failure into words."""
    return f"{failure}: {message}" if message else "empty result" if failure == EMPTY else failure
