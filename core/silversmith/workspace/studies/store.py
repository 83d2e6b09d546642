"""A project's studies: designing, opening and closing them."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from silversmith.errors import InputError
from silversmith.studies.design import Case, Design
from silversmith.studies.outlook import problems
from silversmith.workspace.database import Transaction
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.names import clean_name
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans
from silversmith.workspace.studies.rows import State, Study, note
from silversmith.workspace.trees import Trees, memory_needed


@dataclass(frozen=True)
class LogEntry:
    """Something that was done to a study, at a `time` in seconds since 1970."""

    time: float
    actor: str
    action: str
    reason: str


class Studies:
    """The studies of one project."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def create(self, name: str, design: Design | None = None, *, simulated: bool = False) -> Study:
        """Start a draft. A study whose readers are `simulated` says so in every result."""
        design = design or Design()
        with self._project.write() as db:
            study_id = db.insert(
                "studies",
                project_id=self._project.id,
                name=clean_name(name, "study"),
                simulated=simulated,
                design=json.dumps(design.to_dict()),
            )
            self._hold_scans(db, study_id, design, Design())
            return self.get(study_id)

    def all(self) -> list[Study]:
        """Return the studies, oldest first."""
        query = "SELECT * FROM studies WHERE project_id = ? ORDER BY id"
        with self._project.read() as db:
            return [Study.from_row(row) for row in db.execute(query, (self._project.id,))]

    def names(self) -> dict[int, str]:
        """Return the studies' names by id, without reading their designs."""
        query = "SELECT id, name FROM studies WHERE project_id = ? ORDER BY id"
        with self._project.read() as db:
            return dict(db.execute(query, (self._project.id,)).fetchall())

    def get(self, study_id: int) -> Study:
        query = "SELECT * FROM studies WHERE id = ? AND project_id = ?"
        with self._project.read() as db:
            return Study.from_row(db.one("study", query, study_id, self._project.id))

    def rename(self, study_id: int, name: str) -> None:
        with self._project.write() as db:
            query = "UPDATE studies SET name = ? WHERE id = ?"
            db.execute(query, (clean_name(name, "study"), self.get(study_id).id))

    def revise(self, study_id: int, change: Callable[[Design], Design]) -> Study:
        """Apply `change` to a draft's stored design, so that two editors lose no edit."""
        with self._project.write() as db:
            study = self.get(study_id)
            if study.state != "draft":
                raise InputError(
                    f"The design of {study.name} froze when the study opened. "
                    "Copy the study to change it."
                )
            design = change(study.design)
            query = "UPDATE studies SET design = ? WHERE id = ?"
            db.execute(query, (json.dumps(design.to_dict()), study_id))
            if design.cases != study.design.cases:
                self._hold_scans(db, study_id, design, study.design)
            return self.get(study_id)

    def open(self, study_id: int) -> None:
        """Freeze a draft and open it, after a job has computed its trees; or reopen a study."""
        with self._project.write():
            study = self.get(study_id)
            if found := problems(study.design):
                raise InputError(f"{study.name} cannot open yet. {' '.join(found)}")
            if study.state in {"open", "closed"} or not study.design.needs_trees:
                self._move(study, "open", "opened the study")
                return
            self._move(study, "preparing", "froze the design")
            images = (Scans(self._project).get(case.image) for case in study.design.cases)
            Jobs(self._project).submit(
                prepare_job,
                {"study_id": study_id},
                title="Computing watershed trees",
                memory=max(memory_needed(image, study.design.tree) for image in images),
                subject=_subject(study_id),
            )

    def preparation(self, study_id: int) -> JobStatus | None:
        """Return the job that computes a study's trees."""
        return Jobs(self._project).latest(_subject(study_id))

    def close(self, study_id: int) -> None:
        """Stop all reading. A study that is still being prepared becomes a draft again."""
        with self._project.write():
            study = self.get(study_id)
            if study.state == "open":
                self._move(study, "closed", "closed the study")
            elif study.state == "preparing":
                self._move(study, "draft", "stopped the opening")
                self._release_trees(study)

    def delete(self, study_id: int) -> None:
        """Delete a study with all that its readers did."""
        with self._project.write() as db:
            study = self.get(study_id)
            self._release_trees(study)
            db.execute("DELETE FROM studies WHERE id = ?", (study_id,))
            self._project.audit("delete", f"study {study_id}")

    def log(self, study_id: int) -> list[LogEntry]:
        """Return what was done to a study, oldest first."""
        query = "SELECT time, actor, action, reason FROM study_log WHERE study_id = ? ORDER BY id"
        with self._project.read() as db:
            return [LogEntry(*row) for row in db.execute(query, (self.get(study_id).id,))]

    def _move(self, study: Study, state: State, action: str) -> None:
        if study.state != state:
            with self._project.write() as db:
                db.execute("UPDATE studies SET state = ? WHERE id = ?", (state, study.id))
                note(db, study.id, self._project.user.name, action)

    def _release_trees(self, study: Study) -> None:
        if job := self.preparation(study.id):
            Jobs(self._project).cancel(job.id)
        still_read = {
            case.image
            for other in self.all()
            if other.id != study.id and other.state != "draft"
            if other.design.tree == study.design.tree
            for case in other.design.cases
        }
        for image in {case.image for case in study.design.cases} - still_read:
            Trees(self._project).unpin(image, study.design.tree)

    def _check_case(self, case: Case) -> None:
        scans = Scans(self._project)
        if scans.get(case.image).kind != "image":
            raise InputError(f"{case.name} is not an image. Choose one as the case.")
        for reference in case.references.values():
            mask = scans.get(reference.scan)
            wanted = "mask" if reference.label is None else "labels"
            if mask.image_id != case.image or mask.kind != wanted:
                raise InputError(f"{mask.name} is no mask of {case.name}. Choose one of its own.")

    def _hold_scans(self, db: Transaction, study_id: int, design: Design, before: Design) -> None:
        checked, held = {case.image: case for case in before.cases}, {}
        for case in design.cases:
            if case != checked.get(case.image):
                self._check_case(case)
            if case.image in held:
                raise InputError(f"{case.name} is a case twice. Use the cases read twice for that.")
            held[case.image] = case.known_truth
            held |= {reference.scan: False for reference in case.references.values()}
        db.executemany(
            "INSERT OR IGNORE INTO study_scans (study_id, scan_id, silver) VALUES (?, ?, ?)",
            ((study_id, scan_id, silver) for scan_id, silver in held.items()),
        )
        db.execute(
            "DELETE FROM study_scans WHERE study_id = ? "
            "AND scan_id NOT IN (SELECT value FROM json_each(?))",
            (study_id, json.dumps(list(held))),
        )


def prepare_job(job: Job, *, study_id: int) -> None:
    """Compute every case's tree, so that no reader waits for one, and then open the study."""
    project, trees = job.project, Trees(job.project)
    design = Studies(project).get(study_id).design
    for done, case in enumerate(design.cases):
        job.progress(done, len(design.cases))
        trees.build(case.image, design.tree, pinned=True)
        with project.write() as db:
            query = "UPDATE study_scans SET tree_seconds = ? WHERE study_id = ? AND scan_id = ?"
            db.execute(query, (trees.seconds(case.image, design.tree), study_id, case.image))
    with project.write() as db:
        query = "UPDATE studies SET state = 'open' WHERE id = ? AND state = 'preparing'"
        if db.execute(query, (study_id,)).rowcount:
            note(db, study_id, project.user.name, "opened the study")


def _subject(study_id: int) -> str:
    return f"study:{study_id}"
