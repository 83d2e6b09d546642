"""What a study has found, as blocks that the report and the app both show."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from silversmith.phrases import counted
from silversmith.reports.blocks import Block, Examples, Exhibit, Notice
from silversmith.reports.charts import Chart
from silversmith.studies.analysis import charts, wording
from silversmith.studies.analysis.findings import Findings
from silversmith.studies.analysis.maps import least_agreed, maps
from silversmith.studies.analysis.measurements import (
    COUNTS,
    INCLUSIVE,
    OF_STAPLE,
    PRECISIONS,
    RATES,
    TIME_PARTS,
    metric_of,
)
from silversmith.studies.analysis.sizes import size_differences

_MOST_CHARTS = 8
_MOST_MAPS = 4
_FEWER_DIGITS_FROM = (2, 10, 100)
_NARROW = 0.004
_VAST = 100
_TEST = ["n", "estimate", "low", "high", "df", "p", "p_corrected"]
_MEANS = "Means with 95% intervals."


def verdict(study: Findings) -> pd.DataFrame:
    """The main measures, with a column for each method."""
    return _means(study, study.summary, [*RATES, "dice_worst_case", *PRECISIONS, "seconds"])


def conclusions(study: Findings) -> Iterator[str]:
    """Each primary comparison in a sentence."""
    tested = study.non_inferiority.set_index(["method", "metric"])["non_inferior"].to_dict()
    for row in study.comparisons.query("family == 'primary'").to_dict("records"):
        method, baseline, value = row["method"], row["baseline"], _estimate(row, "estimate")
        sentence = f"{method} takes {value} times as long as {baseline}"
        if row["kind"] == "difference":
            sentence = f"{metric_of(row['metric']).label}, {method} less {baseline}: {value}"
        if not math.isnan(row["p"]):
            sentence += f"; corrected p {_p(row['p_corrected'], equals='= ')}"
            if (method, row["metric"]) in tested:
                shown = "shown" if tested[method, row["metric"]] else "not shown"
                sentence += f"; non-inferiority by {study.options.margin:g} is {shown}"
        yield sentence + "."


def overview(study: Findings) -> Iterator[Block]:
    yield f"{wording.headline(study)} Accuracy is against {wording.reference_in_words(study)}."
    yield verdict(study).rename(columns={"Measure": "Mean (95% interval)"})
    yield from conclusions(study)
    yield from map(Notice, wording.notices(study))
    if metrics := list(filter(study.by_method, ("dice", "seconds"))):
        yield _exhibits(charts.per_reader(study, metric) for metric in metrics)
    yield _headed(study.trial_counts)


def accuracy(study: Findings) -> Iterator[Block]:
    if not study.by_method("dice"):
        yield "There is no reference to measure accuracy against yet."
        return
    yield f"Against {wording.reference_in_words(study)}. {_MEANS}"
    yield _by_structure(study, [*RATES, *INCLUSIVE])
    if study.reference != "independent":
        yield "With their own masks in the reference, readers partly agree with themselves."
    yield _exhibits(charts.accuracy_bars(study, structure) for structure in study.structures)
    if study.by_method("staple_dice"):
        yield (
            "STAPLE itself: the consensus of each method's readers against the reference, and how "
            "far its estimates of their rates lie from those that the reference gives."
        )
        yield _by_structure(study, OF_STAPLE)


def precision(study: Findings) -> Iterator[Block]:
    if not any(map(study.by_method, PRECISIONS)):
        yield "Precision needs two reads of a case with the same method."
        return
    yield f"Dice between two reads of a case with the same method. {_MEANS}"
    yield _by_structure(study, PRECISIONS)
    yield _exhibits(charts.agreement_matrices(study), charts.per_case(study, "precision", "Dice"))


def efficiency(study: Findings) -> Iterator[Block]:
    if not study.by_method("seconds") and not study.scales:
        yield "The study has no times and no answers."
        return
    yield _MEANS
    yield _by_structure(study, ["seconds", *TIME_PARTS, "wall_seconds", *COUNTS, *study.scales])
    bars = [charts.questionnaire_bars(study, structure) for structure in study.structures]
    yield _exhibits(bars, *charts.learning(study))
    if len(learning := study.learning.dropna(subset="factor")):
        yield "Learning: the factor by which time changes whenever a reader's trials double."
        yield _headed(_joined(learning, "factor"))


def size(study: Findings) -> Iterator[Block]:
    if len(means := _by_structure(study, ["volume", "relative_volume"])):
        yield f"Volumes, or areas in 2D. {_MEANS}"
        yield means
    yield "Agreement between readers, on the cases that all of them read."
    yield _headed(_joined(study.volume_agreement, "icc"), icc="ICC(2,1)")
    if len(limits := study.bland_altman):
        point = "one reader's two masks" if study.panel.paired else "the two groups' means"
        yield f"Bias between methods, with 95% limits of agreement. A point is {point} of a case."
        yield _headed(_joined(limits, "bias"))
        yield _exhibits(
            charts.bland_altman(each, study.baseline) for each in size_differences(study)
        )


def comparisons(study: Findings) -> Iterator[Block]:
    if not len(table := study.comparisons):
        yield "A comparison needs reads of the same cases with two methods."
        return
    matched = (
        "pairs of trials (of pairs, for precision)" if study.panel.paired else "cases' structures"
    )
    yield f"Each method against {study.baseline}, with 95% intervals. n counts matched {matched}."
    yield _tests(table[["method", "metric", "family", "kind", *_TEST]])
    if len(margins := study.non_inferiority):
        yield f"Non-inferiority by a margin of {study.options.margin:g}, one-sided at 0.025."
        shown = margins["non_inferior"].map({True: "shown", False: "not shown"})
        yield _tests(margins[["method", "metric", *_TEST]]).assign(**{"Non-inferiority": shown})
        yield _exhibits([charts.differences(table, study.options.margin)])
    if len(effects := study.order_effects):
        yield (
            "Order effects: what either method gains by coming second, and the comparison with "
            "equal weight on both orders. Times are ratios."
        )
        ends = {"balanced_low": "low", "balanced_high": "high"}
        written = _joined(_joined(effects, "effect").rename(columns=ends), "balanced")
        yield _headed(
            written.drop(columns="baseline").assign(p=effects["p"].map(_p)),
            n_first="Came first",
            n_second="Came second",
            effect="Effect of coming second",
            balanced="Balanced comparison",
        )


def agreement_maps(study: Findings) -> Iterator[Block]:
    targets = least_agreed(study)[: max(_MOST_MAPS, min(len(study.structures), _MOST_CHARTS))]
    yield (
        f"The {counted(len(targets), 'case')} with the least agreement. Outlines are each method's "
        "STAPLE. Agreement is the share of readers who marked a voxel, from purple (few) to yellow "
        "(all). Differences are between STAPLE probabilities: red where the first marks more, and "
        "blue where it marks less."
    )
    for target in targets:
        yield Examples(dict(enumerate(maps(study, target))))


def methods(study: Findings) -> Iterator[Block]:
    yield from wording.methods_paragraphs(study)


SECTIONS: dict[str, Callable[[Findings], Iterator[Block]]] = {
    "Overview": overview,
    "Accuracy": accuracy,
    "Precision": precision,
    "Efficiency": efficiency,
    "Size": size,
    "Comparisons": comparisons,
    "Maps": agreement_maps,
    "Methods": methods,
}
"""Each needs a study with at least one of `Findings.targets`."""


def _exhibits(many: Iterable[Chart], *more: Chart) -> list[Exhibit]:
    return [Exhibit(chart) for chart in (*list(many)[:_MOST_CHARTS], *more)]


def _means(
    study: Findings, summary: pd.DataFrame, metrics: Sequence[str], structure: str | None = None
) -> pd.DataFrame:
    units = {unit for (_, name), unit in study.size_units.items() if name == structure}
    cells: dict[str, dict[str, str]] = {metric: {} for metric in metrics}
    for row in summary[summary["metric"].isin(metrics)].to_dict("records"):
        cells[row["metric"]][row["method"]] = _estimate(row, "mean")
    rows = [
        [_label(metric, units), *(found.get(method, "–") for method in study.data.methods)]
        for metric, found in cells.items()
        if found
    ]
    return pd.DataFrame(rows, columns=["Measure", *study.data.methods])


def _by_structure(study: Findings, metrics: Sequence[str]) -> pd.DataFrame:
    parts = {
        structure: _means(study, rows, metrics, structure)
        for structure in study.structures
        for rows in [study.by_structure[study.by_structure["structure"] == structure]]
    }
    if len(parts) == 1:
        return parts[study.structures[0]]
    return pd.concat(parts, names=["Structure"]).reset_index(0, allow_duplicates=True)


def _label(metric: str, size_units: set[str]) -> str:
    unit = "s" if metric.endswith("seconds") else "".join(size_units) if metric == "volume" else ""
    return metric_of(metric).label + f" ({charts.written(unit)})" * bool(unit)


def _estimate(row: Mapping[Any, Any], column: str) -> str:
    """Write a value, and its interval if it has one."""
    value, low, high = row[column], row["low"], row["high"]
    if math.isnan(value):
        return "–"
    digits = 3 - sum(abs(value) >= step for step in _FEWER_DIGITS_FROM)
    digits += digits == 3 and 0 < high - low < _NARROW
    # With two or three readers, an interval of times can span many powers of ten.
    vast = high > _VAST * abs(value) > 0 and low >= 0
    low, high = (f"{each:.2g}" if vast else f"{each:.{digits}f}" for each in (low, high))
    value = f"{value:.{digits}f}"
    return value if low in ("nan", high) else f"{value} ({low} to {high})"


def _joined(table: pd.DataFrame, column: str) -> pd.DataFrame:
    cells = [_estimate(row, column) for row in table.to_dict("records")]
    return table.assign(**{column: cells}).drop(columns=["low", "high"])


def _tests(table: pd.DataFrame) -> pd.DataFrame:
    written = _joined(table, "estimate").assign(
        df=[f"{freedom:.1f}".replace("nan", "–") for freedom in table["df"]],
        p=table["p"].map(_p),
        p_corrected=table["p_corrected"].map(_p),
    )
    return _headed(written, p_corrected="Corrected p")


def _p(value: float, equals: str = "") -> str:
    return "–" if math.isnan(value) else "< 0.001" if value < 0.001 else f"{equals}{value:.3f}"


def _headed(table: pd.DataFrame, **headings: str) -> pd.DataFrame:
    if "unit" in table:
        table = table.assign(unit=table["unit"].map(charts.written))
    if "metric" in table:
        table = table.assign(metric=[metric_of(metric).label for metric in table["metric"]])
    plain = {name: str(name).replace("_", " ").capitalize() for name in table}
    return table.rename(
        columns=plain | {"n": "n", "p": "p", "df": "df", "metric": "Measure"} | headings
    )
