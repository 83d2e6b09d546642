"""Everything that is measured in a study, in a form from which intervals follow."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from silversmith.metrics.scores import OK, UNDEFINED, Metric, describe
from silversmith.studies.analysis.jackknife import Replicates
from silversmith.studies.analysis.panel import Panel
from silversmith.studies.reads import Assignment, Read, StudyData
from silversmith.studies.settings import SCALE
from silversmith.studies.timing import Times

RATES: tuple[str, ...] = ("dice", "sensitivity", "specificity", "correct_fraction")
INCLUSIVE = tuple(f"{rate}_inclusive" for rate in RATES)
PRECISIONS = ("precision", "precision_within")
TIME_PARTS = tuple(f"{part}_seconds" for part in ("active", "waiting", "idle", "paused", "hidden"))
COUNTS = ("clicks", "strokes", "undos")
OF_STAPLE = ("staple_dice", "staple_sensitivity_error", "staple_specificity_error")

METRICS = {
    **{rate: describe(rate) for rate in RATES},
    **{
        name: Metric(f"{describe(rate).label}, own masks included", 0, 1)
        for name, rate in zip(INCLUSIVE, RATES, strict=True)
    },
    "dice_worst_case": Metric("Dice, with “cannot do” as 0", 0, 1),
    "precision": Metric("Precision between readers", 0, 1),
    "precision_within": Metric("Precision within readers", 0, 1),
    "volume": Metric("Size", lowest=0),
    "relative_volume": Metric("Size relative to the reference", lowest=0),
    "staple_dice": Metric("Dice of STAPLE itself", 0, 1),
    "staple_sensitivity_error": Metric("Sensitivity by STAPLE, less that by the reference"),
    "staple_specificity_error": Metric("Specificity by STAPLE, less that by the reference"),
    "seconds": Metric("Working time", 0),
    **{name: Metric(f"{name.split('_')[0].capitalize()} time", lowest=0) for name in TIME_PARTS},
    "wall_seconds": Metric("Wall time", lowest=0),
    **{name: Metric(name.capitalize(), lowest=0) for name in COUNTS},
}
"""Any other metric is the answer to a question on a scale."""

OBSERVED = ["reader", "other_reader", "case", "structure"]


class Measurement(NamedTuple):
    """One value. A key that does not apply to it is empty."""

    values: Replicates
    metric: str
    method: str
    reader: str = ""
    case: str = ""
    structure: str = ""
    repeat: int = 0
    unit: str = ""
    status: str = OK
    other_reader: str = ""


def metric_of(name: str) -> Metric:
    return METRICS.get(name) or Metric(describe(name).label, SCALE[0], SCALE[-1])


def of_trial(
    trial: Assignment, metric: str, values: Replicates, unit: str = "", status: str = OK
) -> Measurement:
    keys = trial.method, trial.reader, trial.case, trial.structure, trial.repeat
    return Measurement(values, metric, *keys, unit, status)


def working_time(times: Times) -> float:
    """What a trial cost its reader. Waiting counts, or a slow tool would look quick."""
    return times.active + times.waiting


def recorded(data: StudyData, reads: Sequence[Read], panel: Panel) -> Iterator[Measurement]:
    """Yield the times, counts and answers of these reads, and the answers on whole methods."""
    scales = {
        each.name: f"{each.name} (answer)" if each.name in METRICS else each.name
        for each in data.questions
        if each.kind == "scale"
    }
    for read in reads:
        seconds = {}
        if read.times:
            seconds["seconds"] = working_time(read.times)
        if read.times and data.idle_threshold is not None:
            parts = asdict(read.times) | {"wall": read.times.wall}
            seconds |= {f"{part}_seconds": value for part, value in parts.items()}
        numbers = asdict(read.counts) if read.counts else {}
        numbers |= {scales[name]: given for name, given in read.answers.items() if name in scales}
        for unit, values in (("s", seconds), ("", numbers)):
            for metric, value in values.items():
                yield of_trial(read, metric, panel.own(value, read.reader), unit)
    for form in data.questionnaires:
        for name, given in form.answers.items():
            if form.method and name in scales and form.reader in panel.columns:
                answer = panel.own(float(given), form.reader)
                yield Measurement(answer, scales[name], form.method, form.reader)


def tabulate(measurements: Sequence[Measurement], panel: Panel) -> tuple[pd.DataFrame, Replicates]:
    """Return a row for each measurement, with `value` among its columns, and their replicates."""
    replicates = np.array([each.values for each in measurements]).reshape(-1, len(panel.groups) + 1)
    table = pd.DataFrame([each[1:] for each in measurements], columns=Measurement._fields[1:])
    table["value"] = replicates[:, 0]
    table.loc[table["value"].isna() & (table["status"] == OK), "status"] = UNDEFINED
    return table, replicates
