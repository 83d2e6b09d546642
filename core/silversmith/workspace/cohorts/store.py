"""Add, run and delete a project's cohorts."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from silversmith.cohorts.cohort import REFERENCE
from silversmith.cohorts.layouts import likely_reference
from silversmith.cohorts.settings import Rules
from silversmith.errors import InputError
from silversmith.workspace.cohorts.files import CohortFiles
from silversmith.workspace.cohorts.record import CohortRecord, Origin, Selection, cohort_row
from silversmith.workspace.cohorts.runs import cohort_job
from silversmith.workspace.cohorts.upload import files_to_keep
from silversmith.workspace.folders import Folders
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.names import clean_name
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans
from silversmith.workspace.settings import LONGEST_NAME

_MOST_CASES_TO_WAIT_FOR = 30


@dataclass(frozen=True)
class Scoring:
    """Says that a new cohort's masks are predictions.

    Attributes
    ----------
    against
        The cohort whose consensus they are scored against; None if references are among them.
    """

    against: int | None = None


class Cohorts:
    """The cohorts of one project. A few masks of one scan are a cohort of one case."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def all(self) -> list[CohortRecord]:
        """Return the cohorts, newest first."""
        with self._project.read() as db:
            query = "SELECT * FROM cohorts WHERE project_id = ? ORDER BY id DESC"
            return [CohortRecord.from_row(row) for row in db.execute(query, (self._project.id,))]

    def get(self, cohort_id: int) -> CohortRecord:
        return CohortRecord.from_row(cohort_row(self._project, cohort_id))

    def add_scans(
        self, name: str, cases: Mapping[str, Mapping[str, int]], scoring: Scoring | None = None
    ) -> CohortRecord:
        """Add a cohort of the project's own masks, given as their ids by case and rater."""
        names = {rater for raters in cases.values() for rater in raters}
        if len(names) + bool(scoring and scoring.against) < 2:
            raise InputError("There are too few masks to compare. Choose those of two raters.")
        with self._project.write() as db:
            cohort_id = self._insert(name, "scans", scoring)
            for case, raters in cases.items():
                for rater, scan_id in raters.items():
                    scan = Scans(self._project).get(scan_id)
                    db.insert(
                        "cohort_scans",
                        cohort_id=cohort_id,
                        scan_id=scan.id,
                        case_name=case,
                        rater=rater,
                    )
        return self._with_likeliest_selection(cohort_id)

    def add_upload(self, folder: Path, scoring: Scoring | None = None) -> CohortRecord:
        """Add a cohort of copies of the files in a scratch folder, which this rearranges."""
        arrays = self._project.arrays
        staged = {name: arrays.stage(path) for name, path in files_to_keep(folder)}
        if not staged:
            raise InputError("The upload holds no masks. Add the raters' files, or their folder.")
        tops = {name.partition("/")[0] for name in staged}
        with self._project.write() as db:
            title = min(tops) if len(tops) == 1 else "Uploaded masks"
            cohort_id = self._insert(title, "upload", scoring)
            for name, content in staged.items():
                db.insert(
                    "cohort_uploads",
                    cohort_id=cohort_id,
                    path=name,
                    content=arrays.keep(db, content),
                )
        return self._with_likeliest_selection(cohort_id)

    def add_folder(self, folder: str, scoring: Scoring | None = None) -> CohortRecord:
        """Add a cohort whose files stay in a folder of the server that is allowed."""
        path = Folders(self._project).resolve(folder)
        if not path.is_dir():
            raise InputError(f"{folder} is not a folder. Check the path.")
        cohort_id = self._insert(path.name or str(path), "server", scoring, str(path))
        return self._with_likeliest_selection(cohort_id)

    def start(
        self, cohort_id: int, selection: Selection, rules: Rules, *, check_only: bool = False
    ) -> JobStatus:
        """Queue a run in place of any other. Cases whose files and rules are unchanged are kept."""
        record = self.get(cohort_id)
        cohort = CohortFiles(self._project, record).find(selection)
        rules.check_raters(cohort.raters)
        verb = "Checking" if check_only else "Scoring" if cohort.has_reference else "Fusing"
        with self._project.write():
            self._cancel(record)
            self._save(replace(record, selection=selection, rules=rules))
            return Jobs(self._project).submit(
                cohort_job,
                {"cohort_id": cohort_id, "check_only": check_only},
                title=f"{verb} cases",
                batch=len(cohort.cases) > _MOST_CASES_TO_WAIT_FOR,
                subject=record.subject,
            )

    def rename(self, cohort_id: int, name: str) -> None:
        with self._project.write() as db:
            query = "UPDATE cohorts SET name = ? WHERE id = ?"
            db.execute(query, (clean_name(name, "consensus"), self.get(cohort_id).id))

    def delete(self, cohort_id: int) -> None:
        """Delete a cohort with its uploads, its results and all that was scored against it.

        Scans and the server's files stay.
        """
        with self._project.write() as db:
            self._cancel(self.get(cohort_id))
            db.execute("DELETE FROM cohorts WHERE id = ?", (cohort_id,))
            self._project.audit("delete", f"consensus {cohort_id}")

    def _insert(self, name: str, origin: Origin, scoring: Scoring | None, folder: str = "") -> int:
        selection, rules = Selection(reference="" if scoring else None), Rules()
        with self._project.write() as db:
            if scoring and scoring.against is not None:
                consensus = self.get(scoring.against)
                name, selection = f"{name} against {consensus.name}", Selection(reference=REFERENCE)
                rules = consensus.rules.for_predictions()
            return db.insert(
                "cohorts",
                project_id=self._project.id,
                name=clean_name(name[:LONGEST_NAME], "consensus"),
                origin=origin,
                folder=folder,
                against=scoring and scoring.against,
                selection=json.dumps(asdict(selection)),
                rules=json.dumps(rules.to_dict()),
            )

    def _with_likeliest_selection(self, cohort_id: int) -> CohortRecord:
        record = self.get(cohort_id)
        files = CohortFiles(self._project, record)
        try:
            selection = replace(record.selection, masks=next(iter(files.layouts()), ""))
        except InputError:
            self.delete(cohort_id)
            raise
        if selection.reference == "":
            with suppress(InputError):
                raters = files.find(replace(selection, reference=None)).raters
                selection = replace(selection, reference=likely_reference(raters))
        self._save(replace(record, selection=selection))
        return self.get(cohort_id)

    def _save(self, record: CohortRecord) -> None:
        query = "UPDATE cohorts SET selection = ?, rules = ?, conventions = NULL WHERE id = ?"
        settings = [json.dumps(each) for each in (asdict(record.selection), record.rules.to_dict())]
        with self._project.write() as db:
            db.execute(query, (*settings, record.id))

    def _cancel(self, record: CohortRecord) -> None:
        """Stop its run, and those that score against its consensus."""
        jobs = Jobs(self._project)
        for each in self.all():
            if record.id in (each.id, each.against) and (job := jobs.latest(each.subject)):
                jobs.cancel(job.id)
