"""Scores drawn from a known model, for checking the intervals of a study's analysis."""

from dataclasses import dataclass

import numpy as np

from silversmith.studies.analysis.panel import Panel
from silversmith.studies.analysis.samples import Sample
from silversmith.studies.reads import Assignment


def panel_of(**readers):
    """A panel from each method's readers, as in ``panel_of(a=range(4), b=range(4, 7))``."""
    return Panel.of(
        Assignment(reader=str(reader), case="", structure="", method=method)
        for method, numbers in readers.items()
        for reader in numbers
    )


def sample_of(scores, panel):
    """A sample from scores by (reader, case), where NaN is a missing trial."""
    readers, cases = np.nonzero(~np.isnan(scores))
    keys = np.array([(str(r), "", str(c), "") for r, c in zip(readers, cases, strict=True)], object)
    replicates = np.repeat(scores[readers, cases, None], len(panel.groups) + 1, axis=1)
    replicates[range(len(keys)), [panel.columns[reader] for reader in keys[:, 0]]] = np.nan
    return Sample(keys, replicates, panel)


@dataclass(frozen=True)
class Scenario:
    """Seven readers and two equal methods. Effects are in units of the noise of one trial."""

    name: str
    cases: int
    of_readers: float = 1.0
    of_cases: float = 1.0
    missing: float = 0.0
    parallel: bool = False

    def coverage(self, studies, rng):
        """The share of intervals that hold the truth: for a method's mean, and for a difference."""
        arms = (range(4), range(4, 7)) if self.parallel else (range(7), range(7))
        panel = panel_of(a=arms[0], b=arms[1])
        covered = []
        for _ in range(studies):
            shared = self._effects(rng)
            first, second = (self._scores(shared, readers, rng) for readers in arms)
            first, second = sample_of(first, panel), sample_of(second, panel)
            intervals = first.mean().interval(), second.minus(first)[0].interval()
            covered.append([low <= 0 <= high for low, high in intervals])
        return np.mean(covered, axis=0)

    def _effects(self, rng):
        return rng.normal(0, self.of_readers, (7, 1)) + rng.normal(0, self.of_cases, self.cases)

    def _scores(self, shared, readers, rng):
        scores = shared + self._effects(rng) + rng.normal(size=shared.shape)
        scores[rng.random(shared.shape) < self.missing] = np.nan
        scores[~np.isin(range(7), readers)] = np.nan
        return scores


SCENARIOS = (
    Scenario("10 cases", 10),
    Scenario("4 cases", 4),
    Scenario("30 cases", 30),
    Scenario("10 cases, only readers differ", 10, of_cases=0),
    Scenario("10 cases, only cases differ", 10, of_readers=0),
    Scenario("10 cases, only noise", 10, of_readers=0, of_cases=0),
    Scenario("10 cases, 20% of trials missing", 10, missing=0.2),
    Scenario("10 cases, parallel groups of 4 and 3", 10, parallel=True),
    Scenario("1 case", 1, of_cases=0),
)
