"""The figures of a study, after those of Cates et al."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from silversmith.reports.charts import Bars, Chart, Heatmap, Line, Mark, Points, Rule
from silversmith.studies.analysis.findings import Findings
from silversmith.studies.analysis.learning import learning_curves
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.studies.analysis.measurements import INCLUSIVE, RATES, metric_of
from silversmith.studies.analysis.samples import Sample
from silversmith.studies.analysis.sizes import SizeDifferences
from silversmith.studies.analysis.tables import statistics
from silversmith.studies.settings import SCALE

_RATE_NAMES = ("Dice", "Sensitivity p", "Specificity q", "Correct c")
_Intervals = Mapping[str, tuple[float, float, float]]


def accuracy_bars(study: MeasuredStudy, structure: str) -> Chart:
    """Figures 7 and 10. The manual method stands twice: round-robin, and with its own masks."""
    series = {method: (method, RATES) for method in study.data.methods}
    if study.reference == "manual":
        series[f"{study.baseline}, own masks included"] = study.baseline, INCLUSIVE
    marks = [
        _bars(
            name, _intervals(study, dict(zip(_RATE_NAMES, metrics, strict=True)), method, structure)
        )
        for name, (method, metrics) in series.items()
    ]
    return Chart(marks, title=f"Accuracy: {structure}", y_label="Mean, with 95% interval")


def questionnaire_bars(study: MeasuredStudy, structure: str) -> Chart:
    """Figure 5: mean answers, and mean time on a scale that ends at the longest trial."""
    longest = max((each.values.max() for each in study.by_method("seconds").values()), default=0)
    labels = {metric_of(metric).label: metric for metric in study.scales}
    marks = []
    for method in study.data.methods:
        intervals = _intervals(study, labels, method, structure)
        if longest:
            for name, times in _intervals(study, {"Time": "seconds"}, method, structure).items():
                intervals[name] = tuple(np.minimum(np.array(times) / longest, 1) * SCALE[-1])
        marks.append(_bars(method, intervals))
    scale = f"0 to {SCALE[-1]}" + f"; a time of {SCALE[-1]} is {longest:.0f} s" * bool(longest)
    return Chart(marks, title=f"Answers and time: {structure}", y_label=scale)


def per_reader(study: Findings, metric: str) -> Chart:
    rows = study.by_reader[study.by_reader["metric"] == metric]
    marks = [
        Points(own["reader"].tolist(), own["mean"], method, labels=own["reader"].tolist())
        for method in study.data.methods
        for own in [rows[rows["method"] == method]]
    ]
    label = "Mean (s)" if metric == "seconds" else "Mean"
    return Chart(marks, title=f"{metric_of(metric).label} by reader", y_label=label)


def per_case(study: MeasuredStudy, metric: str, label: str) -> Chart:
    samples = study.by_method(metric)
    marks = []
    for method in study.data.methods:
        means = _case_means(samples.get(method))
        marks.append(Points(means.index.tolist(), means, method, labels=means.index.tolist()))
    return Chart(marks, title=f"{metric_of(metric).label} by case", y_label=label)


def agreement_matrix(method: str, pairs: Sample, readers: Sequence[str]) -> Chart:
    keys = [pairs.column("reader"), pairs.column("other_reader")]
    present = [reader for reader in readers if reader in {*keys[0], *keys[1]}]
    means = pd.Series(pairs.values).groupby(keys).mean().unstack().reindex(present, columns=present)
    matrix = Heatmap(present, present, means.fillna(means.T), "Mean Dice")
    return Chart([matrix], title=f"Agreement between readers: {method}")


def agreement_matrices(study: MeasuredStudy) -> list[Chart]:
    """One for each method, all on one colour scale."""
    charts = [
        agreement_matrix(*each, study.readers) for each in study.by_method("precision").items()
    ]
    maps = [mark for chart in charts for mark in chart.marks if isinstance(mark, Heatmap)]
    lowest = min((float(np.nanmin(each.values)) for each in maps), default=0)
    return [
        replace(chart, marks=[replace(each, limits=(min(lowest, 0.99), 1))])
        for chart, each in zip(charts, maps, strict=True)
    ]


def differences(table: pd.DataFrame, margin: float) -> Chart:
    """Differences in shares from the baseline, with the margin of non-inferiority."""
    names = dict(zip(RATES, _RATE_NAMES, strict=True)) | {"precision": "Precision"}
    rows = table[table["metric"].isin(names)]
    marks: list[Mark] = [
        Points(
            own["metric"].map(names).tolist(),
            own["estimate"],
            str(method),
            low=own["low"],
            high=own["high"],
        )
        for method, own in rows.groupby("method", sort=False)
    ]
    title = f"Difference from {table['baseline'].iloc[0]}, with 95% intervals"
    span = _span([0, -margin, *rows["estimate"], *rows["low"], *rows["high"]])
    return Chart([*marks, Rule(0), Rule(-margin)], title=title, y_label="Difference", y_range=span)


def learning(study: MeasuredStudy) -> Iterator[Chart]:
    if curves := learning_curves(study):
        marks = [kind(c.trials, c.seconds, c.method) for c in curves for kind in (Line, Points)]
        yield Chart(
            marks,
            title="Learning curves",
            x_label="Trial with the method, practice included",
            y_label="Working time (s), geometric mean",
        )


def bland_altman(sizes: SizeDifferences, baseline: str) -> Chart:
    levels = [level for level in (sizes.bias, *sizes.limits) if np.isfinite(level)]
    return Chart(
        [Points(sizes.means, sizes.differences, labels=sizes.labels), *map(Rule, levels)],
        y_range=_span([*sizes.differences, *levels]),
        title=f"Bland-Altman: {sizes.structure}",
        x_label=f"Mean of both ({written(sizes.unit)})",
        y_label=f"{sizes.method} − {baseline} ({written(sizes.unit)})",
    )


def written(unit: str) -> str:
    return unit.replace("^2", "²").replace("^3", "³")


def _intervals(
    study: MeasuredStudy, metrics: Mapping[str, str], method: str, structure: str
) -> dict[str, tuple[float, float, float]]:
    found = {}
    for label, metric in metrics.items():
        if sample := study.by_method(metric, structure).get(method):
            mean, _, low, high = statistics(metric, sample)
            found[label] = mean, low, high
    return found


def _bars(name: str, intervals: _Intervals) -> Bars:
    means, low, high = np.reshape(list(intervals.values()), (-1, 3)).T
    return Bars(list(intervals), means, name, low=low, high=high)


def _span(values: Sequence[float]) -> tuple[float, float]:
    """A range that shows the rules too, which live plots would leave out of theirs."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    room = (high - low) / 10 or 1
    return low - room, high + room


def _case_means(sample: Sample | None) -> "pd.Series[Any]":
    if sample is None:
        return pd.Series([], dtype=float)
    return pd.Series(sample.values).groupby(sample.column("case"), sort=False).mean()
