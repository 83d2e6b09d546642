"""The one long table in which every part of Silversmith reports its scores."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, SupportsFloat

import pandas as pd

OK = "ok"
MISSED = "missed"
SPURIOUS = "spurious"
BOTH_EMPTY = "both empty"
UNDEFINED = "undefined"
MISSING = "missing"
FAILED = "failed"
STATUSES = (OK, MISSED, SPURIOUS, BOTH_EMPTY, UNDEFINED, MISSING, FAILED)

FAILURE = "failure"
"""The metric of a row that stands for scores that could not be computed."""

USUAL_KEYS = ("case", "rater", "structure", "method")
VALUE_COLUMNS = ("metric", "value", "unit", "status")


@dataclass(frozen=True)
class Metric:
    """How a metric is named for people, and the range that it can take."""

    label: str
    lowest: float = -math.inf
    highest: float = math.inf


def _share(label: str) -> Metric:
    return Metric(label, 0, 1)


def _error(label: str) -> Metric:
    return Metric(label, 0)


METRICS = {
    "dice": _share("Dice"),
    "jaccard": _share("Jaccard"),
    "recall": _share("Recall"),
    "positive_predictive_value": _share("Positive predictive value"),
    "hausdorff": _error("Hausdorff distance"),
    "hd95": _error("HD95"),
    "hd95_pooled": _error("Pooled HD95"),
    "assd": _error("Average surface distance"),
    "masd": _error("Mean of directed distances"),
    "surface_dice": _share("Surface Dice"),
    "volume": Metric("Volume", lowest=0),
    "reference_volume": Metric("Reference volume", lowest=0),
    "lesions_found": Metric("Lesions found", 0),
    "lesions_missed": _error("Lesions missed"),
    "lesions_spurious": _error("Spurious lesions"),
    "sensitivity": _share("Sensitivity"),
    "specificity": _share("Specificity"),
    "correct_fraction": _share("Correct fraction"),
    "sensitivity_loo": _share("Sensitivity, left out"),
    "specificity_loo": _share("Specificity, left out"),
    "correct_fraction_loo": _share("Correct fraction, left out"),
    "dice_loo": _share("Dice, left out"),
    "dice_vote": _share("Dice with the majority vote"),
    "pairwise_dice": _share("Pairwise Dice"),
}


def describe(metric: str) -> Metric:
    """Look up a metric; one that is not listed is named after its key and has no bounds."""
    return METRICS.get(metric) or Metric(metric.replace("_", " ").capitalize())


@dataclass(frozen=True, slots=True)
class Score:
    """One row of the table.

    Attributes
    ----------
    keys : mapping of str to str
        What was scored: `case`, `rater`, `structure`, `method`, or any other key that applies.
    metric, value, unit
        The measurement.
    status : str
        One of `STATUSES`; after "failed" come a colon and the cause.
    """

    keys: Mapping[str, str]
    metric: str
    value: float
    unit: str = ""
    status: str = OK

    def to_dict(self) -> dict[str, Any]:
        """Return the row by column name; `from_dict` reverses it."""
        return {**self.keys, **{column: getattr(self, column) for column in VALUE_COLUMNS}}

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> "Score":
        """Rebuild a row from `to_dict`."""
        keys = {name: value for name, value in row.items() if name not in VALUE_COLUMNS}
        return cls(keys, *(row[column] for column in VALUE_COLUMNS))


def ratio(part: SupportsFloat, whole: SupportsFloat) -> float:
    """Divide, with NaN for a share of nothing."""
    return float(part) / float(whole) if whole else math.nan


def measured(
    keys: Mapping[str, str], metric: str, value: float, unit: str = "", status: str = OK
) -> Score:
    """Make the row of a measurement; a NaN that its status does not explain is "undefined"."""
    unexplained = math.isnan(value) and status == OK
    return Score(keys, metric, float(value), unit, UNDEFINED if unexplained else status)


def failure(cause: str, **keys: str) -> Score:
    """Make the row that stands for scores that could not be computed."""
    return Score(keys, FAILURE, math.nan, status=f"{FAILED}: {cause}")


def missing(**keys: str) -> Score:
    """Make the row that stands for the scores of a file that is not there."""
    return Score(keys, FAILURE, math.nan, status=MISSING)


def score_table(scores: Iterable[Score]) -> pd.DataFrame:
    """Lay scores out as a table: the keys that occur, then metric, value, unit and status.

    Keys are text, so case "007" stays "007", and a key that does not apply to a row is "".

    Examples
    --------
    >>> score_table([Score({"case": "007"}, "dice", 0.9)]).columns.tolist()
    ['case', 'metric', 'value', 'unit', 'status']
    """
    rows = list(scores)
    used = dict.fromkeys(key for row in rows for key in row.keys)
    keys = list(dict.fromkeys([*(key for key in USUAL_KEYS if key in used), *used]))
    columns = ScoreColumns(*keys)
    for row in rows:
        values = (row.metric, row.value, row.unit, row.status)
        columns.add([str(row.keys.get(key, "")) for key in keys], [values])
    return columns.table()


class ScoreColumns:
    """Builds a score table with known keys in little memory, however many rows it gets."""

    def __init__(self, *keys: str) -> None:
        self._columns: dict[str, list[Any]] = {name: [] for name in (*keys, *VALUE_COLUMNS)}

    def add(self, keys: Sequence[str], rows: Sequence[tuple[str, float, str, str]]) -> None:
        """Add rows of metric, value, unit and status that share their keys."""
        repeated = ([key] * len(rows) for key in keys)
        for (name, column), cells in zip(
            self._columns.items(), [*repeated, *zip(*rows, strict=True)], strict=True
        ):
            column += cells if name == "value" else map(sys.intern, cells)

    def table(self) -> pd.DataFrame:
        """Hand over all rows, and start afresh."""
        table = {}
        for name, column in self._columns.items():
            table[name] = pd.Series(column, dtype="float64" if name == "value" else "str")
            column.clear()
        return pd.DataFrame(table, copy=False)
