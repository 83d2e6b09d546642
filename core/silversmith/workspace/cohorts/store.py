"""Add, run and delete a project's cohorts."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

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

    def add_scans(self, name: str, cases: Mapping[str, Mapping[str, int]]) -> CohortRecord:
        """Add a cohort of the project's own masks, given as their ids by case and rater."""
        if len({rater for raters in cases.values() for rater in raters}) < 2:
            raise InputError("A consensus needs the masks of at least two raters. Choose more.")
        with self._project.write() as db:
            cohort_id = self._insert(name, "scans")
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
            return self.get(cohort_id)

    def add_upload(self, folder: Path) -> CohortRecord:
        """Add a cohort of copies of the files in a scratch folder, which this rearranges."""
        arrays = self._project.arrays
        staged = {name: arrays.stage(path) for name, path in files_to_keep(folder)}
        if not staged:
            raise InputError("The upload holds no masks. Add the raters' files, or their folder.")
        tops = {name.partition("/")[0] for name in staged}
        with self._project.write() as db:
            cohort_id = self._insert(min(tops) if len(tops) == 1 else "Uploaded masks", "upload")
            for name, content in staged.items():
                db.insert(
                    "cohort_uploads",
                    cohort_id=cohort_id,
                    path=name,
                    content=arrays.keep(db, content),
                )
        return self._with_likeliest_layout(cohort_id)

    def add_folder(self, folder: str) -> CohortRecord:
        """Add a cohort whose files stay in a folder of the server that is allowed."""
        path = Folders(self._project).resolve(folder)
        if not path.is_dir():
            raise InputError(f"{folder} is not a folder. Check the path.")
        return self._with_likeliest_layout(
            self._insert(path.name or str(path), "server", str(path))
        )

    def start(
        self, cohort_id: int, selection: Selection, rules: Rules, *, check_only: bool = False
    ) -> JobStatus:
        """Queue a run in place of any other. Cases whose files and rules are unchanged are kept."""
        record = self.get(cohort_id)
        cohort = CohortFiles(self._project, record).find(selection)
        rules.check_raters(cohort.raters)
        with self._project.write():
            self._cancel(record)
            self._save(replace(record, selection=selection, rules=rules))
            return Jobs(self._project).submit(
                cohort_job,
                {"cohort_id": cohort_id, "check_only": check_only},
                title="Checking cases" if check_only else "Fusing cases",
                batch=len(cohort.cases) > _MOST_CASES_TO_WAIT_FOR,
                subject=record.subject,
            )

    def rename(self, cohort_id: int, name: str) -> None:
        with self._project.write() as db:
            query = "UPDATE cohorts SET name = ? WHERE id = ?"
            db.execute(query, (clean_name(name, "consensus"), self.get(cohort_id).id))

    def delete(self, cohort_id: int) -> None:
        """Delete a cohort with its uploads and results. Scans and the server's files stay."""
        with self._project.write() as db:
            self._cancel(self.get(cohort_id))
            db.execute("DELETE FROM cohorts WHERE id = ?", (cohort_id,))
            self._project.audit("delete", f"consensus {cohort_id}")

    def _insert(self, name: str, origin: Origin, folder: str = "") -> int:
        with self._project.write() as db:
            return db.insert(
                "cohorts",
                project_id=self._project.id,
                name=clean_name(name[:LONGEST_NAME], "consensus"),
                origin=origin,
                folder=folder,
                selection=json.dumps(asdict(Selection())),
                rules=json.dumps(Rules().to_dict()),
            )

    def _with_likeliest_layout(self, cohort_id: int) -> CohortRecord:
        record = self.get(cohort_id)
        layouts = CohortFiles(self._project, record).layouts()
        self._save(replace(record, selection=Selection(next(iter(layouts), ""))))
        return self.get(cohort_id)

    def _save(self, record: CohortRecord) -> None:
        query = "UPDATE cohorts SET selection = ?, rules = ?, conventions = NULL WHERE id = ?"
        settings = [json.dumps(each) for each in (asdict(record.selection), record.rules.to_dict())]
        with self._project.write() as db:
            db.execute(query, (*settings, record.id))

    def _cancel(self, record: CohortRecord) -> None:
        jobs = Jobs(self._project)
        if job := jobs.latest(record.subject):
            jobs.cancel(job.id)
