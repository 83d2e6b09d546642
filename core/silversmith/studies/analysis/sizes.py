"""Agreement on size: between readers (ICC), and between methods (Bland-Altman)."""

import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from silversmith.metrics.agreement import icc
from silversmith.metrics.summary import CONFIDENCE
from silversmith.studies.analysis.jackknife import Estimate
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.studies.analysis.samples import Sample


@dataclass(frozen=True, eq=False)
class SizeDifferences:
    """A method's sizes less the baseline's, for one structure."""

    structure: str
    method: str
    unit: str
    means: NDArray[np.float64]
    differences: NDArray[np.float64]
    labels: list[str]
    bias: float
    interval: tuple[float, float]
    limits: tuple[float, float]


def volume_agreement(study: MeasuredStudy) -> pd.DataFrame:
    """Tabulate ICC(2,1) between readers, on the cases that all of them read."""
    rows = []
    for structure, unit, samples in _sizes(study):
        for method, sample in samples.items():
            keys = pd.MultiIndex.from_arrays([sample.column("case"), sample.column("reader")])
            sizes = pd.Series(sample.values, keys).unstack()
            # One reader who left early must not cost most of the cases.
            sizes = sizes.loc[:, 2 * sizes.count() >= len(sizes)]
            agreement = astuple(icc(sizes, large_sample=True))
            rows.append((structure, method, unit, sizes.shape[1], *agreement))
    columns = ["structure", "method", "unit", "readers", "icc", "low", "high", "cases"]
    return pd.DataFrame(rows, columns=columns)


def size_differences(study: MeasuredStudy) -> Iterator[SizeDifferences]:
    for structure, unit, samples in _sizes(study):
        if (baseline := samples.pop(study.baseline, None)) is None:
            continue
        for method, sample in samples.items():
            ours, theirs = sample.matched(baseline)
            if len(ours) < 2:
                continue
            differences = ours.values - theirs.values
            bias, _ = sample.minus(baseline)
            reach = limits_reach(differences, bias)
            yield SizeDifferences(
                structure,
                method,
                unit,
                (ours.values + theirs.values) / 2,
                differences,
                list(ours.column("reader") + " " + ours.column("case")),
                bias.value,
                bias.interval(),
                (bias.value - reach, bias.value + reach),
            )


def limits_reach(differences: NDArray[np.float64], bias: Estimate) -> float:
    """How far from the bias the difference lies for 95% of other readers and cases."""
    # Points of one reader or case are alike, so their spread lacks the variance of their mean.
    variance = float(differences.var()) + bias.error**2
    independent = variance / bias.error**2 if bias.error else math.inf
    freedom = max(bias.freedom, independent - 1)
    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * math.sqrt(variance + bias.error**2)


def bland_altman_table(study: MeasuredStudy) -> pd.DataFrame:
    rows = [
        (
            *(each.structure, each.method, study.baseline, each.unit, len(each.means)),
            *(each.bias, *each.interval, *each.limits),
        )
        for each in size_differences(study)
    ]
    numbers = ["n", "bias", "low", "high", "lower_limit", "upper_limit"]
    return pd.DataFrame(rows, columns=["structure", "method", "baseline", "unit", *numbers])


def _sizes(study: MeasuredStudy) -> Iterator[tuple[str, str, dict[str, Sample]]]:
    """Yield for each structure and unit the sizes by method."""
    cases: dict[tuple[str, str], list[str]] = {}
    for (case, structure), unit in study.size_units.items():
        cases.setdefault((structure, unit), []).append(case)
    for (structure, unit), chosen in cases.items():
        samples = {
            method: sample.where(np.isin(sample.column("case"), chosen))
            for method, sample in study.by_method("volume", structure).items()
        }
        yield structure, unit, {method: each for method, each in samples.items() if len(each)}
