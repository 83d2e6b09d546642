"""How often the 95% intervals of a study with seven readers hold the truth. It takes minutes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

import silversmith as ss
from benchmarks.harness import Figure
from silversmith.metrics.agreement import icc
from silversmith.studies.analysis.comparisons import PRIMARY, contrasts
from silversmith.studies.analysis.measurements import RATES, metric_of
from silversmith.studies.analysis.order import orders
from silversmith.studies.analysis.sizes import size_differences
from support.study_scores import SCENARIOS

STUDIES_OF_SCORES = 10_000
STUDIES_OF_MASKS = 3000
TARGET = {"at_least": 93, "at_most": 97}


def from_scores() -> Iterator[Figure]:
    for scenario in SCENARIOS:
        shares = scenario.coverage(STUDIES_OF_SCORES, np.random.default_rng(1))
        for kind, share in zip(("mean", "difference"), shares, strict=True):
            yield Figure(f"Scores, {scenario.name}: {kind}", 100 * share, "%", **TARGET)


def of_icc() -> Iterator[Figure]:
    """Normal sizes, in which cases spread three times as widely as readers and as the noise."""
    rng = np.random.default_rng(1)
    for cases in (4, 10, 30, 100):
        shape = STUDIES_OF_SCORES, cases, 7
        effects = rng.normal(0, 3, (*shape[:2], 1)) + rng.normal(size=(shape[0], 1, 7))
        found = (icc(table, large_sample=True) for table in rng.normal(effects, 1, shape))
        share = np.mean([each.low <= 9 / 11 <= each.high for each in found])
        yield Figure(f"Scores, {cases} cases: ICC", 100 * share, "%", **TARGET)


def from_masks() -> Iterator[Figure]:
    """The whole analysis, against the manual STAPLE. The truth is the mean of all studies."""
    found, sizes, iccs, limits = defaultdict(list), defaultdict(list), defaultdict(list), []
    for rng in np.random.default_rng(1).spawn(STUDIES_OF_MASKS):
        results = ss.analyze_study(ss.simulate_study(readers=7, rng=rng), reference="manual")
        for metric in (*PRIMARY, "volume", *RATES[1:]):
            bounds = metric_of(metric).lowest, metric_of(metric).highest
            for method, sample in results.by_method(metric).items():
                mean = sample.mean()
                found[metric, method].append((mean.value, *mean.interval(*bounds)))
            for _, lead, _ in contrasts(results, metric):
                found[metric, "comparison"].append((lead.value, *lead.interval()))
        for metric in ("dice", "seconds"):
            for each in orders(results, metric):
                for kind, lead in (("order effect", each.effect), ("balanced", each.balanced)):
                    found[metric, kind].append((lead.value, *lead.interval()))
        for row in results.volume_agreement.itertuples():
            iccs[row.method].append((row.low, row.high))
            sizes[row.method] += list(results.samples["volume", row.method].values.reshape(6, 7))
        (points,) = size_differences(results)
        found["volume", "Bland-Altman bias"].append((points.bias, *points.interval))
        limits.append(points.limits)

    for (metric, kind), rows in found.items():
        values, *ends = np.transpose(rows)
        yield _covered(f"{metric}: {kind}", values.mean(), *ends)
    for method, by_case in sizes.items():
        truth = 1 - np.var(by_case, axis=1, ddof=1).mean() / np.var(by_case)
        yield _covered(f"ICC: {method}", truth, *np.transpose(iccs[method]))
    # Each study's limits are held against the points of the next one.
    differences = np.subtract(sizes["assisted"], sizes["hand"]).reshape(len(limits), -1)
    yield _covered("Bland-Altman limits", np.roll(differences, 1, axis=0).T, *np.transpose(limits))


def _covered(name: str, truth: Any, low: Any, high: Any) -> Figure:
    share = np.mean((low <= truth) & (truth <= high))
    return Figure(f"Masks, 6 cases, {name}", 100 * share, "%", **TARGET)


def run() -> Iterator[Figure]:
    yield from from_scores()
    yield from of_icc()
    yield from from_masks()
