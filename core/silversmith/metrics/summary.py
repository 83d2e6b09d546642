"""Summaries of a score table that count every case, also the missed and the failed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from silversmith.metrics.scores import FAILURE, OK, STATUSES, describe

CONFIDENCE = 0.95
STATISTICS = ("n", "mean", "sd", "low", "high", "median", "finite_mean")
COUNTS = tuple(status.replace(" ", "_") for status in STATUSES if status != OK)


def mean_interval(values: ArrayLike) -> tuple[float, float, float]:
    """Return the mean of independent values and its 95% t interval, NaN where there is none.

    Examples
    --------
    >>> [round(value, 2) for value in mean_interval([1.0, 2.0, 3.0])]
    [2.0, -0.48, 4.48]
    """
    sample = np.asarray(values, dtype=float)
    mean = float(sample.mean()) if sample.size else np.nan
    if sample.size <= 1 or not np.isfinite(mean):
        return mean, np.nan, np.nan

    from scipy.special import stdtrit  # slow to import, and a single case has no use for it

    error = sample.std(ddof=1) / np.sqrt(sample.size)
    margin = float(stdtrit(sample.size - 1, (1 + CONFIDENCE) / 2) * error)
    return mean, mean - margin, mean + margin


def summarize(table: pd.DataFrame, *, by: Sequence[str] = ()) -> pd.DataFrame:
    """Summarise each metric of a score table, with the case as the independent unit.

    Parameters
    ----------
    table : DataFrame
        From `score_table`.
    by : sequence of str
        The keys that form groups. Within a group, several rows of one case are averaged first.

    Returns
    -------
    DataFrame
        The keys, `metric`, `unit`; `n`, the cases with a value; their `mean`, `sd`, 95% interval
        (`low`, `high`) and `median`; and the number of rows of each status other than "ok".
        One missed object makes a mean distance infinite, and `finite_mean` leaves such cases out.
        A failure is counted in every group that it could have contributed to.

    Examples
    --------
    >>> from silversmith.metrics.scores import Score, score_table
    >>> rows = [Score({"case": "a"}, "dice", 0.8), Score({"case": "b"}, "dice", 0, "", "missed")]
    >>> summarize(score_table(rows))[["n", "mean", "missed"]].to_numpy().tolist()
    [[2.0, 0.4, 1.0]]
    """
    groups = [*by, "metric", "unit"]
    kinds = pd.Index(table["status"].str.split(":", n=1).str[0])
    is_failure = (table["metric"] == FAILURE).to_numpy()
    failure_keys = table.loc[is_failure, list(by)].to_numpy(dtype=object)
    failure_kinds = kinds[is_failure].to_numpy()
    accounted = np.zeros(len(failure_keys), bool)
    values, all_kinds = table["value"].to_numpy(), kinds.to_numpy()
    cases = pd.factorize(table["case"])[0] if "case" in table else np.arange(len(table))

    rows = []
    members = table.groupby(groups, sort=False).indices if len(table) else {}
    # Failures go last, so that only those that no group has counted get a row of their own.
    for key, at in sorted(members.items(), key=lambda item: (is_failure[item[1][0]], item[1][0])):
        row = dict(zip(groups, key, strict=True))  # type: ignore[call-overload]
        wanted = np.array([row[name] for name in by], dtype=object)
        related = ((failure_keys == wanted) | (failure_keys == "")).all(axis=1)
        statuses = all_kinds[at]
        if row["metric"] != FAILURE:
            statuses = np.concatenate([statuses, failure_kinds[related]])
            accounted |= related
        elif accounted[(failure_keys == wanted).all(axis=1)].all():
            continue
        counts = {name: int((statuses == name.replace("_", " ")).sum()) for name in COUNTS}
        rows.append(row | _statistics(row["metric"], values[at], cases[at]) | counts)
    return pd.DataFrame(rows, columns=[*groups, *STATISTICS, *COUNTS])


def _statistics(metric: str, values: ArrayLike, cases: ArrayLike) -> dict[str, float]:
    defined = ~np.isnan(values)
    _, case = np.unique(np.asarray(cases)[defined], return_inverse=True)
    per_case = np.bincount(case, np.asarray(values)[defined]) / np.bincount(case)
    finite = per_case[np.isfinite(per_case)]
    mean, low, high = mean_interval(per_case)
    bounds = describe(metric)
    return {
        "n": per_case.size,
        "mean": mean,
        "sd": np.nan if np.isnan(low) else float(per_case.std(ddof=1)),
        "low": float(np.maximum(low, bounds.lowest)),
        "high": float(np.minimum(high, bounds.highest)),
        "median": float(np.median(per_case)) if per_case.size else np.nan,
        "finite_mean": float(finite.mean()) if finite.size else np.nan,
    }
