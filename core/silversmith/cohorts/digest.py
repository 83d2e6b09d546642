"""The results as people read them: the tables and charts that the page and the report share."""

import numpy as np
import pandas as pd

from silversmith.cohorts.cohort import REFERENCE
from silversmith.cohorts.results import CohortResults
from silversmith.consensus.settings import METHOD, REGION
from silversmith.metrics.compare import DISTANCES
from silversmith.metrics.scores import describe
from silversmith.reports.charts import Chart, Heatmap, Points, Rule

_RATER_METRICS = ("sensitivity", "specificity", "correct_fraction", "dice", "dice_loo", "hd95")
_DIGITS = {"specificity": 5, "correct_fraction": 4, "volume": 0} | dict.fromkeys(DISTANCES, 2)
_METHOD_METRICS = ("dice", "jaccard", "surface_dice", "hausdorff", "hd95", "assd")
_COUNTS = {
    "missed": "Missed",
    "spurious": "Spurious",
    "both_empty": "Both empty",
    "missing": "Missing",
    "failed": "Failed",
}
_MARKS = {"problem": "✗", "warning": "!", "note": "·"}
_MOST_RATERS_DRAWN = 40


def case_table(results: CohortResults, case: str, structure: str) -> pd.DataFrame:
    """Lay out each rater's scores on one case."""
    scores = results.scores
    own = scores[(scores["case"] == case) & (scores["structure"] == structure)].to_dict("records")
    raters: dict[str, dict[str, str]] = {}
    for metric in (*_metrics(results), "volume"):
        for row in (row for row in own if row["metric"] == metric):
            cells = raters.setdefault(
                row[results.key], {results.key.capitalize(): row[results.key]}
            )
            cells[_heading(metric, row["unit"])] = _estimate(
                row["value"], np.nan, np.nan, _DIGITS.get(metric, 3)
            )
    return pd.DataFrame(list(raters.values()))


def method_in_words(results: CohortResults) -> str:
    """Say what the scores are measured against."""
    if results.has_reference:
        name = results.conventions["reference"]
        return f"Scores are against {'the references' if name == REFERENCE else name}."
    settings = results.conventions["settings"]
    method, region = METHOD.options[settings["method"]], REGION.options[settings["region"]]
    return f"Consensus: {method}. Region: {region.lower()}."


def rater_table(results: CohortResults, structure: str, *, intervals: bool = True) -> pd.DataFrame:
    """Lay out each rater's means over cases, and count what has no score."""

    def estimate(value: float, low: float, high: float, digits: int) -> str:
        return _estimate(value, low if intervals else np.nan, high, digits)

    summary = results.summary[results.summary["structure"].isin([structure, ""])]
    bias = results.bias[results.bias["structure"] == structure]
    means: dict[str, dict[str, object]] = {rater: {"Cases": 0} for rater in results.raters}
    counts: dict[str, dict[str, int]] = {rater: {} for rater in results.raters}
    rows = summary.to_dict("records")
    for metric in _metrics(results):
        for row in (row for row in rows if row["metric"] == metric and row["n"]):
            cell = estimate(row["mean"], row["low"], row["high"], _DIGITS.get(metric, 3))
            means[row[results.key]][_heading(metric, row["unit"])] = cell
    for row in rows:
        if row["metric"] in ("dice", "failure"):
            means[row[results.key]]["Cases"] += row["n"]
            counts[row[results.key]] |= {
                title: row[name] for name, title in _COUNTS.items() if row[name]
            }
    for row in bias.to_dict("records"):
        heading = (
            "Size bias (%)" if bias["unit"].nunique() == 1 else f"Size bias in {row['unit']} (%)"
        )
        means[row[results.key]][heading] = estimate(
            row["percent"], row["percent_low"], row["percent_high"], 1
        )
    tallies = pd.DataFrame(list(counts.values())).fillna(0).astype(int)
    table = pd.DataFrame([{results.key.capitalize(): rater, **own} for rater, own in means.items()])
    return pd.concat([table, tallies], axis=1)


def icc_sentences(results: CohortResults, structure: str) -> list[str]:
    """Put the absolute agreement of volumes into words, where there are cases enough for one."""
    table, sentences = results.icc, []
    rows = table[(table["structure"] == structure) & (table["form"] == "ICC(2,1)")]
    for row in rows.to_dict("records"):
        who = row[results.key] if results.has_reference else "all raters"
        if np.isfinite(row["value"]):
            value = _estimate(row["value"], row["low"], row["high"], 3)
            sentences.append(f"Volume ICC(2,1) of {who}: {value}, over {row['n']} cases.")
        elif row["n"] < 2 <= results.usable and not results.has_reference:
            sentences.append("There is no volume ICC, as fewer than two cases have every rater.")
    return sentences


def preflight_grid(results: CohortResults) -> tuple[list[str], list[list[str]]]:
    """Return headings and rows of the case-by-rater grid. Cases with findings come first."""
    raters = results.conventions["raters"][:_MOST_RATERS_DRAWN]
    cells: dict[str, dict[str, dict[str, None]]] = {}
    for row in results.preflight.to_dict("records"):
        if row["case"]:
            column = row["rater"] if row["rater"] in raters else ""
            cells.setdefault(row["case"], {}).setdefault(column, {})[
                f"{_MARKS[row['level']]} {row['kind']}"
            ] = None

    def cell(case: str, rater: str) -> str:
        return ", ".join(cells.get(case, {}).get(rater, ())) or "✓" * (
            (case, rater) in results.present
        )

    cases = dict.fromkeys([*cells, *results.case_names])
    return ["Case", *raters, "Whole case"], [
        [c, *(cell(c, r) for r in [*raters, ""])] for c in cases
    ]


def charts(results: CohortResults, structure: str) -> list[Chart]:
    """Describe the charts of one structure."""
    scores = results.scores[results.scores["structure"] == structure]
    if scores["value"].isna().all() or len(results.raters) > _MOST_RATERS_DRAWN:
        return []
    wide = scores.pivot(index=[results.key, "case"], columns="metric", values="value")
    unit = " or ".join(scores["unit"][scores["metric"] == "hd95"].unique())

    def scatter(x: str, y: str, title: str, x_label: str, y_label: str) -> Chart:
        each = {rater: rows.droplevel(0) for rater, rows in wide.groupby(level=0)}
        marks = [
            Points(own[x].to_numpy(), own[y].to_numpy(), rater, labels=list(own.index))
            for rater in results.raters
            for own in [each.get(rater, wide.iloc[:0])]
        ]
        return Chart(marks, title=title, x_label=x_label, y_label=y_label)

    bias = results.bias[results.bias["structure"] == structure]
    percent, low, high = (bias[f"percent{end}"].to_numpy() for end in ("", "_low", "_high"))
    sizes = Points(list(bias[results.key]), percent, low=low, high=high)
    against = results.conventions["against"]
    size_chart = Chart(
        [Rule(0), sizes], title="Size bias", y_label=f"Larger than the {against} (%)"
    )
    if results.has_reference:
        return [scatter("dice", "hd95", "Each case", "Dice", f"HD95 ({unit})"), size_chart]
    rates = scatter(
        "specificity", "sensitivity", "Each rater on each case", "Specificity", "Sensitivity"
    )
    return [_pairwise_chart(results, structure), rates, size_chart]


def _pairwise_chart(results: CohortResults, structure: str) -> Chart:
    places = {rater: place for place, rater in enumerate(results.raters)}
    matrix = np.full((len(places), len(places)), np.nan)
    pairs = results.pairwise_summary[results.pairwise_summary["structure"] == structure]
    first, second = (pairs[column].map(places).to_numpy(int) for column in ("rater", "other"))
    matrix[first, second] = matrix[second, first] = pairs["mean"].to_numpy()
    return Chart(
        [Heatmap(results.raters, results.raters, matrix, "Dice")], title="Mean pairwise Dice"
    )


def _metrics(results: CohortResults) -> tuple[str, ...]:
    return _METHOD_METRICS if results.has_reference else _RATER_METRICS


def _heading(metric: str, unit: str) -> str:
    unit = unit.replace("^2", "²").replace("^3", "³")
    return describe(metric).label + f" ({unit})" * bool(unit)


def _estimate(value: float, low: float, high: float, digits: int) -> str:
    if not np.isfinite(value):
        return "infinite" if value > 0 else "–"
    # A narrow column breaks the line before the interval, and not inside it.
    interval = f" ({low:.{digits}f}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{high:.{digits}f})"
    return f"{value:,.{digits}f}" + interval * bool(np.isfinite(low))
