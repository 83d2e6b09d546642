"""The tables of an experiment, among them Tables 1 to 4 of Lehmann et al."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from silversmith.experiments.images import Case, SilverImages
from silversmith.experiments.intervals import clustered_mean
from silversmith.experiments.outcomes import METRICS, Judge
from silversmith.experiments.plan import shown
from silversmith.experiments.trials import Trials, cause, trials_in
from silversmith.metrics.agreement import BlandAltman, bland_altman
from silversmith.metrics.compare import DISTANCES, VOLUMES
from silversmith.metrics.scores import FAILED, Score, failure, measured, score_table
from silversmith.segmentation.result import Segmentation

ALL = "All"
PAPER_METRICS = ("contour_mean", "contour_hausdorff", "jaccard")

_MOST_EXCHANGED = 50


def scores(trials: Trials) -> pd.DataFrame:
    """Lay all trials out as the long score table. A trial that gave no mask is one row."""
    plan, grid = trials.plan, trials.plan.images.grids[0]
    units = dict.fromkeys([*DISTANCES, "contour_mean", "contour_hausdorff"], grid.unit)
    units |= dict.fromkeys(VOLUMES, f"{grid.unit}^{len(grid.spatial_dims)}") | {"seconds": "s"}
    settings = [
        ", ".join(f"{name}={shown(value)}" for name, value in variant.settings.items())
        for variant in plan.variants
    ]
    rows: list[Score] = []
    row: Any
    for row in trials.table.itertuples():
        keys = {
            "case": row.case,
            "method": plan.variants[row.variant].segmenter.name,
            "settings": settings[row.variant],
            "condition": str(plan.conditions[row.condition]),
            "source": row.source,
            "shape": row.shape,
        }
        why = cause(row.failure, row.message)
        if math.isnan(row.dice):
            rows.append(failure(why, **keys))
            continue
        status = f"{FAILED}: {why}" if why else "ok"
        rows += [measured(keys, m, getattr(row, m), units.get(m, ""), status) for m in METRICS]
    return score_table(rows)


def summary(trials: Trials) -> pd.DataFrame:
    """A row for each variant and condition: the mean score of all images, failures included."""
    plan, rows = trials.plan, []
    for _, group in trials.table.groupby(["condition", "variant"]):
        first = trials_in(group[:1])[0]
        variant = plan.variants[first.variant]
        score = clustered_mean(group["score"], group["source"], group["shape"])
        rows.append(
            {
                "method": variant.segmenter.name,
                "settings": variant.choice,
                "condition": str(plan.conditions[first.condition]),
                "images": len(group),
                "failures": int((group["failure"] != "").sum()),
                plan.metric: score.value,
                "low": score.low,
                "high": score.high,
                "median_seconds": group["seconds"].dropna().median(),
            }
        )
    return pd.DataFrame(rows)


def by_shape(trials: Trials, variant: int) -> pd.DataFrame:
    """Tables 1 to 3: eq. 12, 13 and 9 for each shape and for all, without the failures."""
    rows = trials.of(variant)
    silver = isinstance(trials.plan.images, SilverImages)
    groups = list(rows.groupby("shape", sort=False)) if silver else []
    table = []
    for name, group in [*(groups if len(groups) > 1 else []), (ALL, rows)]:
        passed = group[group["failure"] == ""]
        entry = {"shape": name, "n": len(passed), "failure_rate": 1 - len(passed) / len(group)}
        for metric in PAPER_METRICS:
            entry |= {metric: passed[metric].mean(), f"{metric}_sd": passed[metric].std()}
        table.append(entry)
    return pd.DataFrame(table)


def deviation(trials: Trials, variant: int) -> dict[str, float] | None:
    """Table 4: score results against the truth, and then against the first result of their shape.

    Both are measured on masks, for at most 50 images of a shape. Where no two images have the
    same truth, there is nothing to exchange.
    """
    plan, rows = trials.plan, trials.of(variant)
    if not isinstance(plan.images, SilverImages) or plan.images.placement:
        return None
    measures = []
    for _, group in rows[rows["failure"] == ""].groupby("shape"):
        first, *others = trials_in(group[:_MOST_EXCHANGED])
        truth = plan.images.outlines[first.image % len(plan.images.shapes)].mask
        judges = [
            Judge(Case(truth, each), tolerance=plan.tolerance)
            for each in (truth, trials.mask(first))
        ]
        for trial in others:
            found = [judge.score(Segmentation(trials.mask(trial)))[0] for judge in judges]
            measures.append([each[m] for m in ("contour_mean", "jaccard") for each in found])
    if not measures:
        return None
    distance, exchanged_distance, overlap, exchanged_overlap = np.mean(measures, axis=0).tolist()
    return {
        "n": len(measures),
        "distance": distance,
        "exchanged_distance": exchanged_distance,
        "distance_change": exchanged_distance - distance,
        "overlap": overlap,
        "exchanged_overlap": exchanged_overlap,
        "overlap_change": exchanged_overlap - overlap,
        "relative_overlap_change": exchanged_overlap / overlap - 1 if overlap else math.nan,
    }


@dataclass(frozen=True)
class SizeAgreement:
    """Measured against true size (§3.4): Pearson's ρ, the least-squares line, and the limits."""

    n: int
    rho: float
    slope: float
    intercept: float
    differences: BlandAltman

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        """Describe the rows that have a size. Without a spread of true sizes there is no line."""
        true, found = rows[["reference_volume", "volume"]].dropna().to_numpy(float).T
        rho = slope = intercept = math.nan
        if len(true) > 1 and np.ptp(true) > 0:
            (spread, shared), (_, found_spread) = np.cov(true, found).tolist()
            slope = shared / spread
            intercept = float(found.mean() - slope * true.mean())
            rho = shared / math.sqrt(spread * found_spread) if np.ptp(found) > 0 else math.nan
        return cls(len(true), rho, slope, intercept, bland_altman(found, true))


def size_agreement(trials: Trials, variant: int) -> pd.DataFrame:
    """The contextual evaluation, without the failures and with those that gave a mask."""
    rows = trials.of(variant)
    parts = {"without failures": rows[rows["failure"] == ""], "with failures": rows}
    return pd.DataFrame(
        {
            "images": name,
            "n": fit.n,
            "rho": fit.rho,
            "slope": fit.slope,
            "intercept": fit.intercept,
            "bias": fit.differences.bias.value,
            "lower_limit": fit.differences.lower_limit,
            "upper_limit": fit.differences.upper_limit,
        }
        for name, fit in zip(parts, map(SizeAgreement.of, parts.values()), strict=True)
    )
