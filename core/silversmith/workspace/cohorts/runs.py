"""The job that works through a cohort, and the results that it leaves."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from silversmith.batches.run import Workers
from silversmith.cohorts.cohort import Case, Cohort
from silversmith.cohorts.conventions import conventions
from silversmith.cohorts.outcome import Outcome
from silversmith.cohorts.results import CohortResults
from silversmith.cohorts.results_folder import REPORT
from silversmith.cohorts.run import publish
from silversmith.cohorts.sources import guard_sources
from silversmith.cohorts.view import CaseView
from silversmith.cohorts.work import Work, work_through
from silversmith.errors import InputError
from silversmith.threads import cached_property, thread_count
from silversmith.workspace.cohorts.files import CohortFiles
from silversmith.workspace.cohorts.record import CohortRecord, cohort_row
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scan, Scans
from silversmith.workspace.settings import LONGEST_NAME

# Each holds a case in memory, on a server that others use too.
_MOST_WORKERS = 4
_ONE_OUTCOME = "FROM cohort_outcomes WHERE cohort_id = ? AND case_name = ? AND structure = ?"
_IMAGE = """
    SELECT image_id FROM cohort_scans JOIN scans ON id = scan_id
    WHERE cohort_id = ? AND case_name = ?
"""


def cohort_job(job: Job, *, cohort_id: int, check_only: bool) -> None:
    """Give every case an outcome, keeping those that still hold."""
    project = job.project
    record = CohortRecord.from_row(cohort_row(project, cohort_id))
    files = CohortFiles(project, record)
    cohort = files.find(record.selection)

    def earlier(case: Case) -> Outcome | None:
        with project.read() as db:
            stored = db.value(
                f"SELECT outcome {_ONE_OUTCOME}", cohort_id, case.name, case.structure
            )
        return Outcome.from_dict(json.loads(stored)) if stored else None

    with TemporaryDirectory(dir=project.workspace.scratch) as scratch:
        work = Work(record.rules, cohort.has_reference, check_only, Path(scratch))
        workers = Workers(count=min(thread_count(), _MOST_WORKERS), isolated=False)
        for outcome in work_through(
            cohort, work, earlier=earlier, workers=workers, progress=job.progress
        ):
            _keep(project, cohort_id, outcome, Path(scratch))
    _finish(project, cohort_id, cohort, conventions(cohort, work))


def _keep(project: Project, cohort_id: int, outcome: Outcome, folder: Path) -> None:
    staged = {name: project.arrays.stage(folder / name) for name in outcome.files}
    with project.write() as db:
        db.execute(f"DELETE {_ONE_OUTCOME}", (cohort_id, outcome.case, outcome.structure))
        outcome_id = db.insert(
            "cohort_outcomes",
            cohort_id=cohort_id,
            case_name=outcome.case,
            structure=outcome.structure,
            outcome=json.dumps(outcome.to_dict()),
        )
        for name, content in staged.items():
            db.insert(
                "cohort_masks",
                outcome_id=outcome_id,
                path=name,
                content=project.arrays.keep(db, content),
            )
    for name in outcome.files:
        (folder / name).unlink()


def _finish(project: Project, cohort_id: int, cohort: Cohort, described: dict[str, Any]) -> None:
    wanted = {(case.name, case.structure) for case in cohort.cases}
    with project.write() as db:
        query = "SELECT case_name, structure FROM cohort_outcomes WHERE cohort_id = ?"
        stored = set(map(tuple, db.execute(query, (cohort_id,))))
        if wanted - stored:
            raise InputError("A mask was deleted meanwhile. Run again.")
        db.executemany(f"DELETE {_ONE_OUTCOME}", [(cohort_id, *key) for key in stored - wanted])
        db.execute(
            "UPDATE cohorts SET conventions = ? WHERE id = ?", (json.dumps(described), cohort_id)
        )


class FinishedRun:
    """A cohort's results, with its cases to look at and its files to take away."""

    def __init__(self, project: Project, cohort_id: int) -> None:
        self._project = project
        with project.read() as db:
            row = cohort_row(project, cohort_id)
            self.record = CohortRecord.from_row(row)
            if not self.record.finished:
                raise InputError(f"{self.record.name} has no results yet. Run it.")
            stored = db.execute(
                "SELECT outcome FROM cohort_outcomes WHERE cohort_id = ?", (cohort_id,)
            )
            outcomes = (Outcome.from_dict(json.loads(text)) for (text,) in stored)
            self.results = CohortResults(outcomes, json.loads(row["conventions"]))

    def view(self, case: str, structure: str) -> CaseView:
        return CaseView.of(self.results, self._case(case, structure), structure)

    def keep_consensus(self, case: str, structure: str) -> Scan:
        """Add a case's consensus to the project's masks, and its image if that is not there yet."""
        view, scans = self.view(case, structure), Scans(self._project)
        if view.consensus is None:
            raise InputError(f"There is no consensus on {structure} in {case}. Choose another.")
        with self._project.read() as db:
            image_id = db.value(_IMAGE, self.record.id, case)
        if image_id is None and view.has_image:
            image_id = scans.add(case[-LONGEST_NAME:], view.image).id
        name = f"Consensus on {structure}" if len(self.results.structures) > 1 else "Consensus"
        name += "" if image_id else f" of {case}"
        return scans.add(name[:LONGEST_NAME], view.consensus, image_id=image_id)

    def write_report(self, path: Path) -> Path:
        from silversmith.cohorts.report import build_report  # its charts are slow to import

        build_report(self.results, self._case, title=self.record.name).write(path)
        return path

    def write(self, folder: Path) -> Path:
        """Write the folder that the command would have written."""
        publish(self.results, folder)
        self.write_report(folder / REPORT)
        for name, path in self._files.fused().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
        return folder

    @cached_property
    def _files(self) -> CohortFiles:
        return CohortFiles(self._project, self.record)

    @cached_property
    def _cohort(self) -> Cohort:
        return self._files.find(self.record.selection)

    def _case(self, name: str, structure: str) -> Case:
        cohort_row(self._project, self.record.id)
        case = self._cohort.case(name, structure)
        guard_sources(case.sources(), self._files.guard)
        scored = self.results.stamps.get((case.name, case.structure))
        if self.record.origin == "server" and case.stamp != scored:
            raise InputError(f"The files of {name} have changed since they were scored. Run again.")
        return case
