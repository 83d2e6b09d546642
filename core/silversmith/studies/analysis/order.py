"""What it does to a method to come second in a crossover (Hills and Armitage, 1979)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from silversmith.studies.analysis.comparisons import comparable, reported
from silversmith.studies.analysis.jackknife import Estimate
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.studies.analysis.samples import Sample

_METRICS = ("dice", "seconds")


@dataclass(frozen=True, eq=False)
class Orders:
    """A method's leads over the baseline in matched trials, by which of the two came first."""

    method: str
    first: Sample
    second: Sample

    @property
    def effect(self) -> Estimate:
        """What either method gains by coming second."""
        return self._half_difference(self.first)

    @property
    def balanced(self) -> Estimate:
        """The method's lead, with equal weight on both orders."""
        return self._half_difference(replace(self.first, replicates=-self.first.replicates))

    def _half_difference(self, first: Sample) -> Estimate:
        whole, _ = self.second.minus(first)
        return replace(whole, value=whole.value / 2, error=whole.error / 2)


def orders(study: MeasuredStudy, metric: str) -> Iterator[Orders]:
    """Yield each method's orders; nothing in parallel groups, or if the order is unknown."""
    reads = [read for read in study.reads if not read.repeat]
    if not study.panel.paired or len({(read.reader, read.order) for read in reads}) < len(reads):
        return
    places = {(read.method, read.reader, read.case, read.structure): read.order for read in reads}
    for method, sample, baseline in comparable(study, metric):
        ours, theirs = sample.matched(baseline)
        trials = [(reader, case, structure) for reader, _, case, structure in ours.keys]
        gaps = np.array([places[method, *each] - places[study.baseline, *each] for each in trials])
        later = gaps > 0
        readers = ours.column("reader")
        panel = study.panel.split(readers[~later], readers[later])
        leads = Sample(ours.keys, ours.replicates - theirs.replicates, panel)
        yield Orders(method, leads.where(~later), leads.where(later))


def order_effects(study: MeasuredStudy) -> pd.DataFrame:
    rows = [
        (
            *(each.method, study.baseline, metric, len(each.first), len(each.second)),
            *(*reported(metric, effect), effect.p, *reported(metric, each.balanced)),
        )
        for metric in _METRICS
        for each in orders(study, metric)
        if len(each.first) and len(each.second) and not np.isnan((effect := each.effect).value)
    ]
    columns = ["method", "baseline", "metric", "n_first", "n_second", "effect", "low", "high", "p"]
    return pd.DataFrame(rows, columns=[*columns, "balanced", "balanced_low", "balanced_high"])
