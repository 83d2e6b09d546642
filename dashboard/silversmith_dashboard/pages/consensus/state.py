"""The open cohort as the page follows it: its record, its job and its results."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import param

from silversmith.cohorts.outcome import Answer
from silversmith.cohorts.settings import Rules
from silversmith.errors import InputError
from silversmith.workspace.cohorts.record import CohortRecord, Selection
from silversmith.workspace.cohorts.runs import FinishedRun
from silversmith.workspace.cohorts.store import Cohorts
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith_dashboard.components.job_progress import JobProgress
from silversmith_dashboard.session import Session


@dataclass(frozen=True, eq=False)
class Opened:
    """A cohort at one moment. It has a `run` once that has ended."""

    record: CohortRecord
    job: JobStatus | None
    run: FinishedRun | None

    @property
    def running(self) -> bool:
        return self.job is not None and not self.job.finished


class Following(param.Parameterized):
    """Keeps `opened` up to date. It is None while a new cohort is being chosen."""

    records = param.List()
    opened = param.ClassSelector(class_=Opened)

    def __init__(self, session: Session) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._session, self.cohorts = session, Cohorts(session.project)
        self.progress = JobProgress(session, on_finish=self._finished)

    @property
    def current(self) -> Opened:
        if not isinstance(self.opened, Opened):
            raise InputError("No consensus is open. Choose one from the list.")
        return self.opened

    @property
    def run(self) -> FinishedRun:
        if self.current.run is None:
            raise InputError("There are no results yet. Press Run.")
        return self.current.run

    def open(self, cohort_id: int | None) -> None:
        """Open a cohort; with 0 none, and with None or an id that is gone the newest."""
        self._session.run(partial(self._read, cohort_id), self._show, key=self)

    def add(self, make: Callable[[Cohorts], CohortRecord]) -> None:
        """Add a cohort and open it. The project's own masks need no checking of names, and run."""

        def work() -> int:
            record = make(self.cohorts)
            if record.origin == "scans" and record.selection.reference != "":
                self.cohorts.start(record.id, record.selection, record.rules)
            return record.id

        self._session.run(work, self.open)

    def start(self, selection: Selection, rules: Rules, *, check_only: bool = False) -> None:
        cohort_id = self.current.record.id
        work = partial(self.cohorts.start, cohort_id, selection, rules, check_only=check_only)
        self._session.run(work, lambda _: self.open(cohort_id))

    def answer(self, answer: Answer) -> None:
        """Settle a problem for the whole cohort, and run again."""
        selection, rules = self.current.record.selection, self.current.record.rules
        if answer.option == "images":
            selection = replace(selection, images=answer.value)
        elif answer.option == "exclude":
            selection = replace(selection, exclude=(*selection.exclude, answer.value))
        elif answer.option == "mapping":
            rules = rules.changed(mapping={**rules.mapping, **answer.value})
        else:
            rules = rules.changed(**{answer.option: answer.value})
        self.start(selection, rules, check_only=not self.run.results.conventions["scored"])

    def _read(self, wanted: int | None) -> tuple[list[CohortRecord], Opened | None]:
        project = self._session.project
        with project.read():
            records = self.cohorts.all()
            record = next((each for each in records if each.id == wanted), None)
            if wanted == 0 or not records:
                return records, None
            record = record or records[0]
            run = FinishedRun(project, record.id) if record.finished else None
            return records, Opened(record, Jobs(project).latest(record.subject), run)

    def _show(self, found: tuple[list[CohortRecord], Opened | None]) -> None:
        records, opened = found
        shown = opened.record.id if opened else 0
        if shown != self._session.recall("consensus"):
            self._session.remember(consensus=shown, case=None)
        self.progress.follow(opened.job if opened else None)
        with param.parameterized.discard_events(self):
            self.param.update(records=records, opened=opened)
        self.param.trigger("opened")

    def _finished(self, _: JobStatus) -> None:
        if self.opened is not None and self.opened.running:
            self.open(self.opened.record.id)
