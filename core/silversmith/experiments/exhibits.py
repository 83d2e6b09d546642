"""The charts of an experiment, each of whose points leads to an image: for a mean, the worst."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from silversmith.experiments.intervals import clustered_mean
from silversmith.experiments.plan import Trial, is_numeric, shown
from silversmith.experiments.settings import FACTORS, METRIC
from silversmith.experiments.tables import SizeAgreement
from silversmith.experiments.trials import Trials, trials_in
from silversmith.experiments.tuning import Tuning
from silversmith.reports.blocks import Exhibit
from silversmith.reports.charts import Band, Chart, Heatmap, Line, Mark, Points, Rule

_MOST_POINTS = 1000
_MOST_HEATMAPS = 6
_LOGARITHMIC_SPAN = 30


@dataclass
class _Drawing:
    marks: list[Mark] = field(default_factory=list)
    trials: list[Sequence[Trial]] = field(default_factory=list)

    def add(self, mark: Mark, trials: Sequence[Trial] = ()) -> None:
        self.marks.append(mark)
        self.trials.append(trials)

    def scatter(self, rows: pd.DataFrame, x: str, y: str, name: str = "") -> None:
        """Add a point for each image; of very many, the worst ones and an even sample."""
        if len(rows) > _MOST_POINTS:
            keep = np.arange(len(rows)) % (len(rows) // _MOST_POINTS + 1) == 0
            rows = rows[keep | (rows["score"].rank(method="first") <= _MOST_POINTS / 10)]
        labels = [f"Image {case}:" for case in rows["case"]]
        points = Points(rows[x].to_numpy(float), rows[y].to_numpy(float), name, labels=labels)
        self.add(points, trials_in(rows))

    def done(self, **frame: Any) -> Exhibit:
        return Exhibit(Chart(self.marks, **frame), self.trials)


def per_image(trials: Trials) -> list[Exhibit]:
    """Each image's overlap and distance under each segmenter's best variant so far."""
    plan, exhibits = trials.plan, []
    panels = [
        ("score", "Overlap", _score_label(trials)),
        ("contour_mean", "Distance", f"Mean contour distance ({trials.unit})"),
    ]
    for column, title, label in panels:
        drawing = _Drawing()
        for tuning in trials.tunings:
            rows = trials.of(tuning.place)
            drawing.scatter(rows.assign(x=rows["image"] + 1), "x", column, _legend(tuning))
        span = (0.5, plan.images.count + 0.5)
        exhibits.append(drawing.done(title=title, x_label="Image", y_label=label, x_range=span))
    return exhibits


def sweeps(trials: Trials, tuning: Tuning) -> Iterator[Exhibit]:
    """A curve for each swept setting and a heat map for each pair, all through the best variant."""
    swept, label = tuning.segmenter.swept, f"Mean {_score_label(trials)}"

    def worst(rows: Any) -> list[Trial]:
        return [
            Trial(int(tuning.images[tuning.scores[row].argmin()]), 0, tuning.places[row])
            for row in np.ravel(rows)
        ]

    for name, values in swept.items():
        rows, numeric = tuning.along(name), is_numeric(values)
        x = values if numeric else list(map(shown, values))
        low, high = zip(
            *((i.low, i.high) for i in map(tuning.interval, tuning.scores[rows])), strict=True
        )
        drawing, means = _Drawing(), tuning.means[rows]
        labels = [f"{name}={shown(value)}:" for value in values]
        if numeric:
            drawing.add(Band(x, low, high))
            drawing.add(Line(x, means))
            drawing.add(Rule(tuning.settings[name], vertical=True))
            drawing.add(Points(x, means, labels=labels), worst(rows))
        else:
            drawing.add(Points(x, means, low=low, high=high, labels=labels), worst(rows))
        wide = numeric and values[0] > 0 and values[-1] >= _LOGARITHMIC_SPAN * values[0]
        title = f"{tuning.segmenter.name}: {name}"
        yield drawing.done(title=title, x_label=name, y_label=label, log_x=wide)
    for down, across in list(combinations(swept, 2))[:_MOST_HEATMAPS]:
        rows, drawing = tuning.along(down, across), _Drawing()
        ticks = [list(map(shown, swept[name])) for name in (across, down)]
        drawing.add(Heatmap(ticks[0], ticks[1], tuning.means[rows], label), worst(rows))
        title = f"{tuning.segmenter.name}: {down} and {across}"
        yield drawing.done(title=title, x_label=across, y_label=down)


def sizes(trials: Trials, tuning: Tuning) -> list[Exhibit]:
    """Measured against true size, and the Bland-Altman plot. Lines leave the failures out."""
    rows = trials.of(tuning.place).dropna(subset="volume")
    true, found = rows["reference_volume"], rows["volume"]
    rows = rows.assign(middle=(true + found) / 2, difference=found - true)
    passed, failed = rows[rows["failure"] == ""], rows[rows["failure"] != ""]
    fit, ends = SizeAgreement.of(passed), np.array([true.min(), true.max()])
    against, limits, unit = _Drawing(), _Drawing(), trials.size_unit
    against.add(Line(ends, ends, dashed=True))
    for name, part in (("Passed", passed), ("Failed", failed)):
        if len(part):
            against.scatter(part, "reference_volume", "volume", name)
            limits.scatter(part, "middle", "difference", name)
    if np.isfinite(fit.slope):
        against.add(Line(ends, fit.slope * ends + fit.intercept, "Passed"))
    spread = fit.differences
    for level in filter(np.isfinite, (spread.lower_limit, spread.bias.value, spread.upper_limit)):
        limits.add(Line([rows["middle"].min(), rows["middle"].max()], [level] * 2, dashed=True))
    limits.add(Rule(0))
    name = tuning.segmenter.name
    return [
        against.done(
            title=f"{name}: size", x_label=f"True size ({unit})", y_label=f"Measured size ({unit})"
        ),
        limits.done(
            title=f"{name}: Bland-Altman",
            x_label=f"Mean of true and measured size ({unit})",
            y_label=f"Measured − true ({unit})",
        ),
    ]


def robustness(trials: Trials) -> Iterator[Exhibit]:
    """A curve for each factor that the plan varies, and the score against the true size."""
    plan, label = trials.plan, _score_label(trials)
    for factor in plan.robustness:
        drawing = _Drawing()
        for tuning in trials.tunings:
            levels = {
                condition.value: rows.assign(x=condition.value)
                for number, condition in enumerate(plan.conditions)
                if condition.factor == factor and len(rows := trials.of(tuning.place, number))
            }
            if levels:
                means = [
                    clustered_mean(r["score"], r["source"], r["shape"]) for r in levels.values()
                ]
                x, name = list(levels), _legend(tuning)
                drawing.add(Band(x, [m.low for m in means], [m.high for m in means], name))
                drawing.add(Line(x, [mean.value for mean in means], name))
                drawing.scatter(pd.concat(levels.values()), "x", "score", name)
        if drawing.marks:
            title = FACTORS[factor].label
            x_label = "w (px)" if factor == "w" else "Factor (1 is as in the real scans)"
            yield drawing.done(title=title, x_label=x_label, y_label=label)
    drawing = _Drawing()
    for tuning in trials.tunings:
        drawing.scatter(trials.of(tuning.place), "reference_volume", "score", _legend(tuning))
    yield drawing.done(title="True size", x_label=f"True size ({trials.size_unit})", y_label=label)


def _score_label(trials: Trials) -> str:
    return METRIC.options[trials.plan.metric]


def _legend(tuning: Tuning) -> str:
    return tuning.segmenter.name if len(tuning.plan.segmenters) > 1 else ""
