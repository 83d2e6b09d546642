"""How often the 95% intervals of a study with seven readers hold the truth. It takes minutes."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

import silversmith as ss
from benchmarks.harness import Figure
from silversmith.studies.analysis.comparisons import PRIMARY, contrasts
from silversmith.studies.analysis.measurements import RATES, metric_of
from support.study_scores import SCENARIOS

STUDIES_OF_SCORES = 10_000
STUDIES_OF_MASKS = 3000
TARGET = {"at_least": 93, "at_most": 97}


def from_scores() -> Iterator[Figure]:
    for scenario in SCENARIOS:
        shares = scenario.coverage(STUDIES_OF_SCORES, np.random.default_rng(1))
        for kind, share in zip(("mean", "difference"), shares, strict=True):
            yield Figure(f"Scores, {scenario.name}: {kind}", 100 * share, "%", **TARGET)


def from_masks() -> Iterator[Figure]:
    """The whole analysis, against the manual STAPLE. The truth is the mean of all studies."""
    found = defaultdict(list)
    for rng in np.random.default_rng(1).spawn(STUDIES_OF_MASKS):
        results = ss.analyze_study(ss.simulate_study(readers=7, rng=rng), reference="manual")
        for metric in (*PRIMARY, "volume", *RATES[1:]):
            bounds = metric_of(metric).lowest, metric_of(metric).highest
            for method, sample in results.by_method(metric).items():
                mean = sample.mean()
                found[metric, method].append((mean.value, *mean.interval(*bounds)))
            for _, lead, _ in contrasts(results, metric):
                found[metric, "comparison"].append((lead.value, *lead.interval()))
    for (metric, kind), rows in found.items():
        values, low, high = np.transpose(rows)
        share = np.mean((low <= values.mean()) & (values.mean() <= high))
        yield Figure(f"Masks, 6 cases, {metric}: {kind}", 100 * share, "%", **TARGET)


def run() -> Iterator[Figure]:
    yield from from_scores()
    yield from from_masks()
