"""What an experiment has found, as blocks that the report and the app both show."""

import math
from collections.abc import Callable, Iterator

import pandas as pd

from silversmith.experiments import exhibits, tables
from silversmith.experiments.plan import shown
from silversmith.experiments.settings import METRIC
from silversmith.experiments.trials import Trials, cause, trials_in
from silversmith.experiments.wording import GROUPS, methods_paragraph
from silversmith.metrics.agreement import Interval
from silversmith.phrases import counted
from silversmith.reports.blocks import Block, Examples, Notice

_WORST_SHOWN = 6
_CAUSES_SHOWN = 3
_FAILED = "Failed trials, all settings"
_VARIANTS_SHOWN = 200


def verdict(trials: Trials) -> pd.DataFrame:
    """A row for each segmenter: its best setting, and what to expect of it."""
    metric, rows = METRIC.options[trials.plan.metric], []
    for tuning in trials.tunings:
        failed = trials.of(tuning.place)["failure"] != ""
        rows.append(
            {
                "Segmenter": tuning.segmenter.name,
                "Best setting": tuning.best.choice or "–",
                "Near-equal": tuning.describe_near_equal() or "–",
                f"Mean {metric}": f"{tuning.means.max():.3f}",
                f"Held-out {metric}": f"{tuning.score.value:.3f}",
                "95% interval": _span(tuning.score),
                "Failures": f"{failed.sum()} of {len(failed)}",
            }
        )
    unused = [] if trials.held_out_by else [f"Held-out {metric}"]
    if not any(segmenter.swept for segmenter in trials.plan.segmenters):
        unused += ["Best setting", "Near-equal"]
    return pd.DataFrame(rows).drop(columns=unused)


def notices(trials: Trials) -> Iterator[str]:
    """What limits the verdict."""
    for tuning in trials.tunings:
        if not tuning.means.any():
            yield f"The segmenter {tuning.segmenter.name} found the object in no image."
            continue
        if edges := [f"{name}={shown(tuning.settings[name])}" for name in tuning.on_edge]:
            yield (
                f"The best setting of {tuning.segmenter.name} lies on the edge of the grid "
                f"({', '.join(edges)}). Try values beyond it."
            )
    sources = len({origin.source for origin in trials.origins})
    shapes = len({origin.shape for origin in trials.origins})
    if sources == 1:
        limit = "the intervals cover other shapes only" if shapes > 1 else "there is no interval"
        yield (
            f"All images draw on the same source, so {limit}. Use several scans, unmixed, to "
            "learn how results vary between them."
        )


def failures(trials: Trials) -> pd.DataFrame:
    """Each segmenter's commonest causes of failure, over all settings."""
    failed = trials.table[trials.table["failure"] != ""]
    names = [trials.plan.variants[variant].segmenter.name for variant in failed["variant"]]
    causes = list(map(cause, failed["failure"], failed["message"]))
    counts = pd.DataFrame({"Segmenter": names, "Cause": causes}).value_counts()
    table = counts.groupby("Segmenter").head(_CAUSES_SHOWN).rename(_FAILED).reset_index()
    return table[["Segmenter", _FAILED, "Cause"]]


def findings(trials: Trials) -> Iterator[Block]:
    """The answer in tables and words."""
    yield verdict(trials)
    if group := GROUPS.get(trials.held_out_by):
        yield (
            "The mean is that of the best setting, on the images that chose it. The held-out score "
            f"and its interval are what to expect: each {group} counts under the setting that was "
            "best without it."
        )
    top, *others = sorted(trials.tunings, key=lambda tuning: -tuning.score.value)
    for other in others:
        lead = top.lead_over(other)
        within = f" (95% interval {_span(lead)})" if math.isfinite(lead.low) else ""
        doubt = "" if lead.low > 0 else ", which may be chance"
        names = f"{top.segmenter.name} over {other.segmenter.name}"
        yield f"The lead of {names} is {lead.value:.3f}{within}{doubt}."
    yield from map(Notice, notices(trials))


def overview(trials: Trials) -> Iterator[Block]:
    yield from findings(trials)
    yield exhibits.per_image(trials)
    if len(causes := failures(trials)):
        yield causes


def sweeps(trials: Trials) -> Iterator[Block]:
    charts = [each for tuning in trials.tunings for each in exhibits.sweeps(trials, tuning)]
    if not charts:
        yield "No setting was swept. Give a setting several values to tune it."
        return
    yield "Means over all images, with 95% intervals. Other settings are held at their best."
    yield charts
    metric, table = trials.plan.metric, tables.summary(trials)
    table = table[table["condition"] == ""].nlargest(_VARIANTS_SHOWN, metric)
    headings = {
        "method": "Segmenter",
        "settings": "Setting",
        metric: f"Mean {METRIC.options[metric]}",
        "low": "From",
        "high": "To",
        "failures": "Failures",
        "median_seconds": "Seconds",
    }
    yield _headed(table, headings)


def accuracy(trials: Trials) -> Iterator[Block]:
    unit, deviations = trials.unit, []
    for tuning in trials.tunings:
        table = tables.by_shape(trials, tuning.place)
        table[["failure_rate", "jaccard", "jaccard_sd"]] *= 100
        yield f"Mean ± standard deviation for {tuning.best}, without the failures."
        yield pd.DataFrame(
            {
                "Shape": table["shape"],
                "Images": table["n"],
                "Failed (%)": table["failure_rate"].round(1),
                f"Mean distance d̄ ({unit})": _with_deviation(table, "contour_mean"),
                f"Hausdorff H ({unit})": _with_deviation(table, "contour_hausdorff"),
                "Overlap O (Jaccard, %)": _with_deviation(table, "jaccard"),
            }
        )
        if row := tables.deviation(trials, tuning.place):
            percent = {name: 100 * value for name, value in row.items() if "overlap" in name}
            deviations.append({"name": tuning.segmenter.name} | row | percent)
    if not deviations:
        yield "Systematic deviation is measured only where several images have the same truth."
        return
    yield (
        "Systematic deviation: results against the truth (¹), and against another result of the "
        "same shape (²). If they agree better with each other, they share an error."
    )
    headings = {
        "name": "Segmenter",
        "n": "Images",
        "distance": f"¹d̄ ({unit})",
        "exchanged_distance": f"²d̄ ({unit})",
        "distance_change": "Δd̄",
        "overlap": "¹O (%)",
        "exchanged_overlap": "²O (%)",
        "overlap_change": "ΔO (points)",
        "relative_overlap_change": "ΔO (%)",
    }
    yield _headed(pd.DataFrame(deviations).round(2), headings)


def sizes(trials: Trials) -> Iterator[Block]:
    unit = trials.size_unit
    headings = {
        "images": "Images",
        "n": "n",
        "rho": "ρ",
        "slope": "Slope",
        "intercept": f"Intercept ({unit})",
        "bias": f"Bias ({unit})",
        "lower_limit": "Lower limit",
        "upper_limit": "Upper limit",
    }
    if trials.table.loc[trials.table["condition"] == 0, "reference_volume"].nunique() == 1:
        yield Notice(
            "All objects have one size. Add shapes, or place them at random, to fit a line."
        )
    for tuning in trials.tunings:
        yield f"Measured against true size for {tuning.best}, with 95% limits of agreement."
        yield _headed(tables.size_agreement(trials, tuning.place), headings)
        if trials.of(tuning.place)["volume"].notna().any():
            yield exhibits.sizes(trials, tuning)


def robustness(trials: Trials) -> Iterator[Block]:
    if trials.plan.robustness:
        yield "Each segmenter at its best setting, on the same images with one thing changed."
    else:
        yield "This plan does not vary contrast, noise, edge width or object size."
    yield list(exhibits.robustness(trials))


def worst(trials: Trials) -> Iterator[Block]:
    for tuning in trials.tunings:
        chosen = trials_in(trials.of(tuning.place).nsmallest(_WORST_SHOWN, "score"))
        yield f"The {counted(len(chosen), 'image')} with the lowest score for {tuning.best}."
        yield Examples({trial: trials.inspect(trial).picture() for trial in chosen})


def methods(trials: Trials) -> Iterator[Block]:
    yield methods_paragraph(trials)


SECTIONS: dict[str, Callable[[Trials], Iterator[Block]]] = {
    "Overview": overview,
    "Settings": sweeps,
    "Accuracy": accuracy,
    "Size": sizes,
    "Robustness": robustness,
    "Worst cases": worst,
    "Methods": methods,
}
"""Each needs at least one of `Trials.tunings`."""


def _span(interval: Interval) -> str:
    return f"{interval.low:.3f} to {interval.high:.3f}" if math.isfinite(interval.low) else "–"


def _headed(table: pd.DataFrame, headings: dict[str, str]) -> pd.DataFrame:
    return table[list(headings)].rename(columns=headings)


def _with_deviation(table: pd.DataFrame, metric: str) -> list[str]:
    return [
        " ± ".join(f"{value:.2f}" for value in pair if math.isfinite(value)) or "–"
        for pair in zip(table[metric], table[f"{metric}_sd"], strict=True)
    ]
