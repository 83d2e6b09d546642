"""A study with all its measurements made, from which every table and figure derives."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, MutableMapping
from dataclasses import replace

import numpy as np

from silversmith.cohorts.cohort import in_order
from silversmith.metrics.scores import FAILED, FAILURE, MISSING
from silversmith.progress import Progress, silent
from silversmith.studies.analysis.measurements import (
    METRICS,
    OBSERVED,
    Measurement,
    of_trial,
    recorded,
    tabulate,
)
from silversmith.studies.analysis.panel import Panel
from silversmith.studies.analysis.samples import Sample
from silversmith.studies.analysis.scoring import Scored, score
from silversmith.studies.analysis.settings import MARGIN, Options
from silversmith.studies.analysis.targets import Target, answered, choose_reference, targets_of
from silversmith.studies.reads import Outcome, StudyData
from silversmith.threads import cached_property

Memory = MutableMapping[Hashable, Scored]
"""Scores that are kept between analyses of a running study, by all that they depend on."""


class MeasuredStudy:
    """Every value of a study, ready to be summarised.

    Attributes
    ----------
    data : StudyData
    options : Options
    reference : {"independent", "manual", "pooled"}
        What accuracy was measured against.
    baseline : str
        The method with which the others are compared: the manual one, or else the first.
    table : DataFrame
        A row for each measurement.
    remarks : dict
        What came to light in the masks, with the cases that it concerns.
    """

    def __init__(
        self,
        data: StudyData,
        options: Options,
        *,
        progress: Progress = silent,
        memory: Memory | None = None,
    ) -> None:
        self.data, self.options = data, options
        self.assigned = [each for each in (*data.reads, *data.missing) if not each.practice]
        self.reads = answered(data.reads)
        self.panel = Panel.of(self.assigned)
        self.reference = choose_reference(data, options.reference)
        self.baseline = data.manual or data.methods[0]
        self.targets = targets_of(data, self.reference)
        self.remarks: dict[str, list[str]] = defaultdict(list)

        measurements = list(self._score({} if memory is None else memory, progress))
        measurements += self._unanswered(measurements)
        measurements += recorded(data, self.reads, self.panel)
        self.table, self._replicates = tabulate(measurements, self.panel)

    @cached_property
    def readers(self) -> list[str]:
        return sorted({read.reader for read in self.reads}, key=in_order)

    @cached_property
    def cases(self) -> list[str]:
        return sorted({read.case for read in self.reads}, key=in_order)

    @cached_property
    def structures(self) -> list[str]:
        return sorted({read.structure for read in self.reads}, key=in_order)

    @cached_property
    def scales(self) -> list[str]:
        """The metrics that are answers on a scale."""
        return [name for name in self.table["metric"].unique() if name not in (*METRICS, FAILURE)]

    @cached_property
    def samples(self) -> dict[tuple[str, str], Sample]:
        """By metric and method, in the order in which they are reported."""
        rows = self.table[(self.table["repeat"] == 0) & self.table["value"].notna()]
        keys, replicates = rows[OBSERVED].to_numpy(object), self._replicates[rows.index.to_numpy()]
        members = rows.groupby(["metric", "method"]).indices
        return {
            key: Sample(keys[members[key]], replicates[members[key]], self.panel)
            for metric in (*METRICS, *self.scales)
            for method in self.data.methods
            if (key := (metric, method)) in members
        }

    @cached_property
    def size_units(self) -> dict[tuple[str, str], str]:
        """By case and structure."""
        rows = self.table[self.table["metric"] == "volume"]
        return {(row[0], row[1]): row[2] for row in rows[["case", "structure", "unit"]].to_numpy()}

    def by_method(self, metric: str, structure: str | None = None) -> dict[str, Sample]:
        """Return a metric's values for each method that has any, perhaps for one structure only."""
        found = {method: each for (name, method), each in self.samples.items() if name == metric}
        if structure is not None:
            found = {
                method: each.where(np.isin(each.column("structure"), [structure, ""]))
                for method, each in found.items()
            }
        return {method: each for method, each in found.items() if len(each)}

    def _score(self, memory: Memory, progress: Progress) -> Iterator[Measurement]:
        keys = [self._key(target) for target in self.targets]
        for outdated in memory.keys() - set(keys):
            del memory[outdated]
        for done, (target, key) in enumerate(zip(self.targets, keys, strict=True), 1):
            if key not in memory:
                memory[key] = score(target, self.panel, self.options)
            yield from memory[key].measurements
            for note in memory[key].notes:
                self.remarks[note].append(target.case)
            progress(done, len(keys))

    def _key(self, target: Target) -> Hashable:
        reads = tuple((read.reader, read.method, read.repeat, read.stamp) for read in target.reads)
        options = replace(self.options, reference=self.reference, margin=MARGIN.default)
        return target.case, target.structure, reads, self.panel, options

    def _unanswered(self, scores: list[Measurement]) -> list[Measurement]:
        """Account for the trials without a mask. Giving up on hard cases must not pay unseen."""
        nothing = self.panel.own(np.nan)
        given_up = [r for r in self.data.reads if r.outcome == Outcome.CANNOT and not r.practice]
        missing = [trial for trial in self.data.missing if not trial.practice]
        rows = [of_trial(trial, FAILURE, nothing, status=MISSING) for trial in missing]
        rows += [of_trial(r, FAILURE, nothing, status=f"{FAILED}: {r.outcome}") for r in given_up]
        dice = [each for each in scores if each.metric == "dice"]
        if given_up and dice:
            rows += [each._replace(metric="dice_worst_case") for each in dice]
            rows += [of_trial(r, "dice_worst_case", self.panel.own(0, r.reader)) for r in given_up]
        return rows
