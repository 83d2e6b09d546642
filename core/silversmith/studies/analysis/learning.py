"""How working time falls with practice."""

from collections import Counter
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from silversmith.studies.analysis.jackknife import Estimate, jackknife
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.studies.analysis.samples import Sample

_SWEEPS = 200
_SETTLED = 1e-10


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """One method's times by how many trials the reader had done with it, practice included.

    Attributes
    ----------
    trials, seconds
        Each place in the order, from 1, and the geometric mean of the times there.
    slope
        Of log time on log place, with an effect of its own for each reader and each target.
    """

    method: str
    trials: NDArray[np.int64]
    seconds: NDArray[np.float64]
    slope: Estimate


def learning_curves(study: MeasuredStudy) -> list[LearningCurve]:
    """Return a curve for each method; none if the order of trials is unknown."""
    reads = sorted(study.data.reads, key=attrgetter("order"))
    if len({(read.reader, read.method, read.order) for read in reads}) < len(reads):
        return []
    done: Counter[tuple[str, str]] = Counter()
    places: dict[tuple[str, ...], int] = {}
    for read in reads:
        done[read.reader, read.method] += 1
        if not read.repeat and not read.practice:
            key = read.method, read.reader, read.case, read.structure
            places[key] = done[read.reader, read.method]
    curves = []
    for method, sample in study.by_method("seconds").items():
        logs = sample.logarithms()
        trials = np.array([places[method, reader, *target] for reader, _, *target in logs.keys])
        means = pd.Series(logs.values).groupby(trials).mean()
        if len(means) > 1:
            seconds = np.exp(means.to_numpy())
            curves.append(
                LearningCurve(method, means.index.to_numpy(), seconds, _slope(logs, trials))
            )
    return curves


def learning_table(study: MeasuredStudy) -> pd.DataFrame:
    """Tabulate the factor by which time changes whenever the number of trials doubles."""
    rows = [
        (curve.method, *np.exp2([curve.slope.value, *curve.slope.interval()]))
        for curve in learning_curves(study)
    ]
    return pd.DataFrame(rows, columns=["method", "factor", "low", "high"])


def _slope(logs: Sample, trials: NDArray[np.int64]) -> Estimate:
    readers = pd.factorize(logs.column("reader"))[0]
    targets = pd.MultiIndex.from_arrays(
        [logs.column("case"), logs.column("structure")]
    ).factorize()[0]
    slopes = []
    for values in logs.replicates.T:
        kept = ~np.isnan(values)
        places = _residuals(np.log(trials[kept]), readers[kept], targets[kept])
        # Where all read in one order, practice cannot be told from the cases' difficulty.
        slopes.append(places @ values[kept] / (places @ places) if places.any() else np.nan)
    return jackknife(np.array([slopes]), logs.panel.behind(logs.replicates))


def _residuals(values: NDArray[np.float64], *factors: NDArray[np.intp]) -> NDArray[np.float64]:
    """Take the factors' effects out by turns, which needs no matrix of trials by targets."""
    for _ in range(_SWEEPS):
        before = values
        for levels in factors:
            values = values - np.bincount(levels, values)[levels] / np.bincount(levels)[levels]
        if np.abs(values - before).max(initial=0) < _SETTLED:
            break
    return values if np.abs(values).max(initial=0) > np.sqrt(_SETTLED) else np.zeros_like(values)
