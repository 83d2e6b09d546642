"""Each method against the baseline: differences, ratios and non-inferiority."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from silversmith.metrics.summary import CONFIDENCE
from silversmith.studies.analysis.jackknife import Estimate
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.studies.analysis.measurements import RATES

PRIMARY = ("dice", "precision", "seconds")
"""Accuracy, precision and efficiency. They are corrected as one family, and the rest as another."""

_SECONDARY = (*RATES[1:], "dice_worst_case", "precision_within", "volume")
_RATIOS = ("seconds", "volume")
_WITH_MARGIN = ("dice", "precision")
_CONTRAST = ["method", "baseline", "metric", "n", "estimate", "low", "high", "df"]


def comparisons(study: MeasuredStudy) -> pd.DataFrame:
    rows = [
        (
            *_contrast(study, method, metric, estimate, count),
            "ratio" if metric in _RATIOS else "difference",
            "primary" if metric in PRIMARY else "secondary",
            estimate.p,
        )
        for metric in (*PRIMARY, *_SECONDARY, *study.scales)
        for method, estimate, count in contrasts(study, metric)
    ]
    table = pd.DataFrame(rows, columns=[*_CONTRAST, "kind", "family", "p"])
    return table.assign(
        p_corrected=table.groupby("family")["p"].transform(_corrected, "holm-sidak")
    )


def non_inferiority(study: MeasuredStudy) -> pd.DataFrame:
    margin = study.options.margin
    rows = [
        (*_contrast(study, method, metric, estimate, count), margin, estimate.p_above(-margin))
        for metric in _WITH_MARGIN
        for method, estimate, count in contrasts(study, metric)
    ]
    table = pd.DataFrame(rows, columns=[*_CONTRAST, "margin", "p"])
    corrected = _corrected(
        table["p"], "bonferroni"
    )  # Šidák's inequality holds for two-sided tests.
    return table.assign(p_corrected=corrected, non_inferior=corrected < (1 - CONFIDENCE) / 2)


def contrasts(study: MeasuredStudy, metric: str) -> Iterator[tuple[str, Estimate, int]]:
    """Yield each method, its lead over the baseline (a logarithm for a ratio), and the matches."""
    samples = study.by_method(metric)
    if metric in _RATIOS:
        samples = {method: sample.logarithms() for method, sample in samples.items()}
    if (baseline := samples.pop(study.baseline, None)) is not None:
        for method, sample in samples.items():
            estimate, count = sample.minus(baseline)
            if count:
                yield method, estimate, count


def _contrast(
    study: MeasuredStudy, method: str, metric: str, estimate: Estimate, count: int
) -> tuple[object, ...]:
    values = np.array([estimate.value, *estimate.interval()])
    shown = np.exp(values) if metric in _RATIOS else values
    return method, study.baseline, metric, count, *shown, estimate.freedom


def _corrected(p: "pd.Series[float]", method: str) -> "pd.Series[float]":
    from statsmodels.stats.multitest import multipletests  # slow to import

    tested = p.dropna().astype(float)
    with np.errstate(divide="ignore"):  # at p = 1
        corrected = multipletests(tested, method=method)[1] if len(tested) > 1 else tested
    return pd.Series(corrected, tested.index).reindex(p.index)
