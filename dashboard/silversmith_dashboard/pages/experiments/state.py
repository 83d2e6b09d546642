"""One experiment as a page follows it: its job, its trials so far, and the section on show."""

import threading
import time
from collections.abc import Callable, Iterator
from functools import partial

import param

from silversmith.experiments.plan import Trial
from silversmith.experiments.results import Results
from silversmith.experiments.trials import Inspection, Trials
from silversmith.reports.blocks import Block
from silversmith.workspace.experiments import ExperimentInfo, Experiments, StoredTrials
from silversmith.workspace.jobs.status import JobStatus
from silversmith_dashboard.components.job_progress import JobProgress
from silversmith_dashboard.session import Session

Section = Callable[[Trials], Iterator[Block]]

_REST_PER_SECOND_OF_WORK = 4


class Following(param.Parameterized):
    """Keeps `blocks` up to date while the experiment runs."""

    info = param.ClassSelector(class_=ExperimentInfo)
    stopped = param.Boolean(default=False, doc="Whether trials are left that nothing runs.")
    section = param.Callable()
    blocks = param.Parameter(default=())
    inspection = param.ClassSelector(class_=Inspection)

    def __init__(self, session: Session, section: Section) -> None:
        super().__init__(section=section)  # type: ignore[no-untyped-call]
        self._session, self._experiments = session, Experiments(session.project)
        self.progress = JobProgress(session, on_progress=self._progressed)
        self.results: Results | None = None
        self.running = False
        self._id: int | None = None
        self._stored: tuple[int, StoredTrials] | None = None
        self._reading = threading.Lock()
        self._rest_until = 0.0
        self.param.watch(lambda _: self._refresh(), "section")

    def open(self, experiment_id: int | None) -> None:
        """Follow another experiment, or none."""
        self._id, self.results, self.running, self._rest_until = experiment_id, None, False, 0.0
        self.param.update(info=None, stopped=False, blocks=(), inspection=None)
        self.progress.follow(None)
        if experiment_id is not None:
            self._follow(partial(self._experiments.job, experiment_id))

    def resume(self) -> None:
        if self._id is not None:
            self.stopped = False
            self._follow(partial(self._experiments.resume, self._id))

    def inspect(self, trial: Trial) -> None:
        if results := self.results:

            def show(inspection: Inspection) -> None:
                if self.results and self.results.plan is results.plan:
                    self.inspection = inspection

            self._session.run(partial(results.inspect, trial), show, key=(self, "inspection"))

    def _follow(self, find: Callable[[], JobStatus | None]) -> None:
        wanted = self._id

        def found(job: JobStatus | None) -> None:
            if wanted == self._id:
                self.progress.follow(job)
                if job is None:
                    self._refresh()

        self._session.run(find, found, key=(self, "job"))

    def _progressed(self, job: JobStatus) -> None:
        ended, self.running = self.running and job.finished, not job.finished
        unfinished = self.info is None or self.info.done < self.info.size
        if ended or (unfinished and (job.finished or time.monotonic() > self._rest_until)):
            self._refresh()

    def _refresh(self) -> None:
        if self._id is not None:
            self._rest_until = float("inf")
            self._session.run(partial(self._read, self._id, self.section), self._show, key=self)

    def _read(self, wanted: int, section: Section) -> tuple[ExperimentInfo, Results, list[Block]]:
        began, info = time.monotonic(), self._experiments.get(wanted)
        with self._reading:
            if self._stored is None or self._stored[0] != wanted:
                self._stored = wanted, StoredTrials(self._session.project, wanted)
            results = self._stored[1].results()
        waiting: list[Block] = ["Results appear here once every setting has seen an image."]
        blocks = list(section(results)) if results.tunings else waiting
        # Analysing without pause would take the cores from the run itself.
        self._rest_until = time.monotonic() + _REST_PER_SECOND_OF_WORK * (time.monotonic() - began)
        return info, results, blocks

    def _show(self, found: tuple[ExperimentInfo, Results, list[Block]]) -> None:
        info, results, blocks = found
        if info.id == self._id:
            self.results = results
            stopped = info.done < info.size and not self.running
            self.param.update(info=info, stopped=stopped, blocks=tuple(blocks))
