"""Agreement on size: between readers (ICC), and between methods (Bland-Altman)."""

import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from silversmith.metrics.agreement import icc
from silversmith.metrics.summary import CONFIDENCE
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
            rows.append((structure, method, unit, sizes.shape[1], *astuple(icc(sizes))))
    columns = ["structure", "method", "unit", "readers", "icc", "low", "high", "cases"]
    return pd.DataFrame(rows, columns=columns)


def size_differences(study: MeasuredStudy) -> Iterator[SizeDifferences]:
    for structure, unit, samples in _sizes(study):
        baseline = samples.pop(study.baseline, None)
        for method, sample in samples.items() if baseline else ():
            assert baseline is not None
            ours, theirs = sample.matched(baseline)
            if len(ours) < 2:
                continue
            differences = ours.values - theirs.values
            bias, _ = sample.minus(baseline)
            # Points of one reader or case are alike, so their spread lacks the mean's variance.
            spread = math.sqrt(differences.var() + bias.error**2)
            reach = float(ndtri((1 + CONFIDENCE) / 2)) * spread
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
