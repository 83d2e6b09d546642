"""Agreement on size: each rater's bias, and the intraclass correlation of volumes."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np
import pandas as pd

from silversmith.metrics.agreement import ICC_FORMS, bland_altman, icc
from silversmith.metrics.summary import mean_interval

_DIFFERENCE = ("mean", "low", "high", "lower_limit", "upper_limit")
_PERCENT = ("percent", "percent_low", "percent_high")


def size_bias(scores: pd.DataFrame, key: str) -> pd.DataFrame:
    """Tabulate each rater's volume minus the reference's, with limits of agreement."""
    rows = []
    for structure, unit, volumes, references in _volumes(scores, key):
        for rater in volumes:
            own, reference = volumes[rater].to_numpy(), references[rater].to_numpy()
            result = bland_altman(own, reference)
            percent = mean_interval(100 * (own[reference > 0] / reference[reference > 0] - 1))
            *bias, count = astuple(result.bias)
            limits = result.lower_limit, result.upper_limit
            rows.append([rater, structure, unit, count, *bias, *limits, *percent])
    return pd.DataFrame(rows, columns=[key, "structure", "unit", "n", *_DIFFERENCE, *_PERCENT])


def volume_agreement(scores: pd.DataFrame, key: str) -> pd.DataFrame:
    """Tabulate the ICC of all raters together, or of each method with the reference."""
    rows = []
    sampled = key == "rater"  # raters stand for others, but a method and its reference do not
    for structure, unit, volumes, references in _volumes(scores, key):
        tables = {"all": volumes.to_numpy()}
        if key == "method":
            tables = {str(m): np.column_stack([volumes[m], references[m]]) for m in volumes}
        rows += [
            [
                who,
                structure,
                unit,
                f"ICC({form})",
                *astuple(icc(table, form=form, large_sample=sampled)),
            ]
            for who, table in tables.items()
            for form in ICC_FORMS
        ]
    return pd.DataFrame(
        rows, columns=[key, "structure", "unit", "form", "value", "low", "high", "n"]
    )


def _volumes(
    scores: pd.DataFrame, key: str
) -> Iterator[tuple[str, str, pd.DataFrame, pd.DataFrame]]:
    """Yield for each structure and unit the volumes, and their references, by case and rater."""
    sized = scores[scores["metric"].isin(["volume", "reference_volume"]) & scores["value"].notna()]
    for (structure, unit), rows in sized.groupby(["structure", "unit"], sort=False):
        wide = rows.pivot(index="case", columns=["metric", key], values="value")
        yield (
            str(structure),
            str(unit),
            pd.DataFrame(wide["volume"]),
            pd.DataFrame(wide["reference_volume"]),
        )
