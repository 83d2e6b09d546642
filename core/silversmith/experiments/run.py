"""Run a plan's trials, wherever their outcomes are kept."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from silversmith.batches.backends import Backend
from silversmith.batches.failures import Failure
from silversmith.batches.run import Workers, feed
from silversmith.errors import InputError
from silversmith.experiments.installed import BuiltIn
from silversmith.experiments.outcomes import Outcome, Round, play
from silversmith.experiments.plan import Plan, Segmenter, Trial
from silversmith.experiments.tuning import best_variant
from silversmith.progress import Progress, silent
from silversmith.threads import thread_count

_LONGEST_ROUND = 8
_VOXELS_WORTH_PROCESSES = 20_000_000
_OVERHEAD_IN_VOXELS = 50_000


class Record(Protocol):
    """Where outcomes are kept: a folder's journal, or a workspace."""

    def outcomes(self) -> Iterator[tuple[Trial, Outcome]]:
        """Yield what has been recorded. Masks may be left out."""

    def add(self, trial: Trial, outcome: Outcome) -> None: ...


def suited_workers(plan: Plan, *, count: int = 0) -> Workers:
    """Choose processes, unless built-in segmenters would be done before those have started."""
    built_in = all(isinstance(each.method, BuiltIn) for each in plan.segmenters)
    voxels = plan.size * (plan.voxels + _OVERHEAD_IN_VOXELS)
    return Workers(count=count, isolated=not built_in or voxels > _VOXELS_WORTH_PROCESSES)


def run_plan(
    plan: Plan,
    record: Record,
    *,
    workers: Workers,
    retry: bool = False,
    progress: Progress = silent,
) -> list[int]:
    """Run the trials that `record` lacks: first the grid, then the best variants' robustness.

    With `retry`, trials that gave no mask run again. Raising from `progress` cancels the run.
    Returns the places of the best variants.
    """
    plan.check_ready()
    rounds = plan.images.count * math.ceil(len(plan.variants) / _LONGEST_ROUND)
    # Fewer workers each get more cores.
    workers = replace(workers, count=min(workers.count or thread_count(), rounds))
    with closing(workers.start(partial(play, plan))) as backend:
        run = _Run(plan, record, backend, progress)
        for trial, outcome in record.outcomes():
            if outcome.values or not retry:
                run.note(trial, outcome)
        run.stage([0], range(len(plan.variants)))
        best = list(map(run.best, plan.segmenters))
        run.stage(range(1, len(plan.conditions)), best)
    return best


class _Run:
    """Keeps one number for each trial, so that memory hardly grows with their count."""

    def __init__(self, plan: Plan, record: Record, backend: Backend, progress: Progress) -> None:
        self._plan, self._record, self._backend, self._progress = plan, record, backend, progress
        self._scores = np.full((len(plan.variants), plan.images.count), np.nan)
        self._varied: set[Trial] = set()
        self._done = 0

    def note(self, trial: Trial, outcome: Outcome) -> None:
        if trial.condition:
            self._varied.add(trial)
        else:
            self._scores[trial.variant, trial.image] = outcome.values.get(self._plan.metric, 0)

    def best(self, segmenter: Segmenter) -> int:
        places = self._plan.variants_of(segmenter)
        return places[best_variant(segmenter, self._scores[places].mean(axis=1))]

    def stage(self, conditions: Sequence[int], variants: Sequence[int]) -> None:
        """Run these variants on all images under these conditions."""
        count = self._plan.images.count
        rounds = [
            Round(image, condition, part)
            for image in range(count)
            for condition in conditions
            for part in _parts([v for v in variants if self._lacks(Trial(image, condition, v))])
        ]
        left = sum(len(each.variants) for each in rounds)
        self._done += count * len(conditions) * len(variants) - left
        self._report()
        self._play(rounds)

    def _play(self, rounds: list[Round], *, last_try: bool = False) -> None:
        alone: list[Round] = []
        for round_, result in feed(self._backend, rounds, progress=lambda *_: self._report()):
            if not isinstance(result, Failure):
                self._keep(round_, result)
            elif result.kind == "error":
                # A segmenter's own errors are outcomes. This one must not be held against it.
                case = self._plan.images.origin(round_.image).case
                raise InputError(f"The run stopped at image {case}. {result.message}")
            elif not last_try and _is_unclear(round_, result):
                alone += [round_._replace(variants=(each,)) for each in round_.variants]
            else:
                self._keep(round_, [Outcome.failed(result)])
        if alone:
            self._play(alone, last_try=True)

    def _keep(self, round_: Round, outcomes: list[Outcome]) -> None:
        for trial, outcome in zip(round_.trials, outcomes, strict=True):
            self._record.add(trial, outcome)
            self.note(trial, outcome)
            self._done += 1

    def _lacks(self, trial: Trial) -> bool:
        if trial.condition:
            return trial not in self._varied
        return math.isnan(self._scores[trial.variant, trial.image])

    def _report(self) -> None:
        self._progress(self._done, self._plan.size)


def _is_unclear(round_: Round, failure: Failure) -> bool:
    """Any one variant may have ended the worker, or none: a cluster ends workers too."""
    return len(round_.variants) > 1 or failure.kind == "crash"


def _parts(variants: list[int]) -> Iterator[tuple[int, ...]]:
    for first in range(0, len(variants), _LONGEST_ROUND):
        yield tuple(variants[first : first + _LONGEST_ROUND])
