"""Each method against the baseline: differences, ratios and non-inferiority."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from silversmith.metrics.summary import CONFIDENCE
from silversmith.studies.analysis.jackknife import Estimate
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.studies.analysis.measurements import RATES, metric_of
from silversmith.studies.analysis.samples import Sample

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
    return table.assign(p_corrected=table.groupby("family")["p"].transform(holm_sidak))


def non_inferiority(study: MeasuredStudy) -> pd.DataFrame:
    margin = study.options.margin
    rows = [
        (*_contrast(study, method, metric, estimate, count), margin, estimate.p_above(-margin))
        for metric in _WITH_MARGIN
        for method, estimate, count in contrasts(study, metric)
    ]
    table = pd.DataFrame(rows, columns=[*_CONTRAST, "margin", "p"])
    # Bonferroni's correction, since Šidák's inequality holds only for two-sided tests.
    corrected = (table["p"] * table["p"].count()).clip(upper=1)
    return table.assign(p_corrected=corrected, non_inferior=corrected < (1 - CONFIDENCE) / 2)


def comparable(study: MeasuredStudy, metric: str) -> Iterator[tuple[str, Sample, Sample]]:
    """Yield each other method with its values and the baseline's: logarithms, for a ratio."""
    samples = study.by_method(metric)
    if metric in _RATIOS:
        samples = {method: sample.logarithms() for method, sample in samples.items()}
    if (baseline := samples.pop(study.baseline, None)) is not None:
        yield from ((method, sample, baseline) for method, sample in samples.items())


def contrasts(study: MeasuredStudy, metric: str) -> Iterator[tuple[str, Estimate, int]]:
    """Yield each method, its lead over the baseline (a logarithm for a ratio), and the matches."""
    for method, sample, baseline in comparable(study, metric):
        estimate, count = sample.minus(baseline)
        if count:
            yield method, estimate, count


def reported(metric: str, lead: Estimate) -> list[float]:
    """Return a lead and its interval: as a ratio, or as a difference that the metric allows."""
    values = np.array([lead.value, *lead.interval()])
    reach = metric_of(metric).highest - metric_of(metric).lowest
    return list(np.exp(values) if metric in _RATIOS else values.clip(-reach, reach))


def _contrast(
    study: MeasuredStudy, method: str, metric: str, estimate: Estimate, count: int
) -> tuple[object, ...]:
    return method, study.baseline, metric, count, *reported(metric, estimate), estimate.freedom


def holm_sidak(p: "pd.Series[float]") -> "pd.Series[float]":
    """Correct p values for their number, step by step. NaN stands for no test."""
    ascending = p.dropna().astype(float).sort_values()
    with np.errstate(divide="ignore"):  # at p = 1
        single = -np.expm1(np.arange(len(ascending), 0, -1) * np.log1p(-ascending.to_numpy()))
    return pd.Series(np.maximum.accumulate(single), ascending.index).reindex(p.index)
