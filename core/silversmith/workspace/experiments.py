"""A project's experiments, and the job that runs one."""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from silversmith.errors import InputError
from silversmith.experiments.documents import from_document, silver_images, to_document
from silversmith.experiments.images import Images, RealImages, SilverImages
from silversmith.experiments.installed import Installed
from silversmith.experiments.outcomes import Outcome
from silversmith.experiments.plan import Plan, Trial
from silversmith.experiments.results import Results
from silversmith.experiments.run import run_plan, suited_workers
from silversmith.synthesis.shapes import Shape
from silversmith.synthesis.storage import load_library
from silversmith.threads import thread_count
from silversmith.workspace.experiment_images import StoredScan
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.jobs.limits import memory_budget
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.libraries import library_bytes
from silversmith.workspace.names import clean_name
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans
from silversmith.workspace.silver_batches import SilverBatches

_BYTES_PER_WORKER = 300_000_000
_BYTES_PER_VOXEL = 100
_BYTES_PER_VALUE = 20
_SHARE_OF_BUDGET = 0.5
_SECONDS_BETWEEN_WRITES = 0.2
_ROWS_PER_READ = 2000
_SELECT = """
    SELECT id, name, batch_id, size,
        (SELECT count(*) FROM experiment_trials WHERE experiment_id = experiments.id)
    FROM experiments WHERE project_id = ?
"""


@dataclass(frozen=True)
class ExperimentInfo:
    """An experiment in a list, of whose `size` trials `done` have run."""

    id: int
    name: str
    batch_id: int | None
    size: int
    done: int


class Experiments:
    """The experiments of one project. A plan never changes once it is stored."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def add(
        self, plan: Plan, *, sources: Iterable[int] = (), batch_id: int | None = None
    ) -> ExperimentInfo:
        """Store a plan and queue its run. It is deleted with its batch or any source scan."""
        name, arrays = clean_name(plan.title, "experiment"), self._project.arrays
        plan.check_ready()
        _check_installed(plan)
        document, images, staged = to_document(plan), plan.images, {}
        if isinstance(images, SilverImages):
            named = zip(images.shape_names, images.outlines, strict=True)
            shapes = json.dumps({name: shape.to_dict() for name, shape in named}).encode()
            staged = {"library": arrays.stage(library_bytes(images.library))}
            staged["shapes"] = arrays.stage(shapes)
        else:
            document["scans"] = [_scan_entry(scan) for scan in images.scans]
        with self._project.write() as db:
            experiment_id = db.insert(
                "experiments",
                project_id=self._project.id,
                batch_id=batch_id and SilverBatches(self._project).get(batch_id).id,
                name=name,
                plan=json.dumps(document),
                size=plan.size,
                **{column: arrays.keep(db, content) for column, content in staged.items()},
            )
            for scan in map(Scans(self._project).get, set(sources)):
                db.insert("experiment_sources", experiment_id=experiment_id, scan_id=scan.id)
            self._submit(experiment_id, plan)
            return self.get(experiment_id)

    def all(self) -> list[ExperimentInfo]:
        """Return the experiments, newest first."""
        with self._project.read() as db:
            rows = db.execute(f"{_SELECT} ORDER BY id DESC", (self._project.id,))
            return [ExperimentInfo(*row) for row in rows]

    def get(self, experiment_id: int) -> ExperimentInfo:
        query = f"{_SELECT} AND id = ?"
        with self._project.read() as db:
            return ExperimentInfo(*db.one("experiment", query, self._project.id, experiment_id))

    def sources(self, experiment_id: int) -> list[int]:
        """Return the scans with which an experiment would be deleted."""
        query = "SELECT scan_id FROM experiment_sources WHERE experiment_id = ?"
        with self._project.read() as db:
            return [scan_id for (scan_id,) in db.execute(query, (self.get(experiment_id).id,))]

    def plan(self, experiment_id: int) -> Plan:
        query = "SELECT * FROM experiments WHERE project_id = ? AND id = ?"
        with self._project.read() as db:
            row = db.one("experiment", query, self._project.id, experiment_id)
        document, arrays = json.loads(row["plan"]) | {"title": row["name"]}, self._project.arrays
        root = self._project.workspace.root

        def images() -> Images:
            if row["library"] is None:
                scans = [StoredScan(root=root, **entry) for entry in document["scans"]]
                return RealImages(scans, seed=document["seed"])
            shapes = [
                replace(shape := Shape.from_dict(values), mask=shape.mask.rename(name))
                for name, values in json.loads(arrays.read_bytes(row["shapes"])).items()
            ]
            return silver_images(document, load_library(arrays.path(row["library"])), shapes)

        return from_document(document, images, folder=root)

    def job(self, experiment_id: int) -> JobStatus | None:
        """Return the latest run."""
        return Jobs(self._project).latest(_subject(experiment_id))

    def resume(self, experiment_id: int) -> JobStatus:
        """Queue the trials that have not run, unless they are queued already."""
        plan = self.plan(experiment_id)
        with self._project.write():
            job = self.job(experiment_id)
            return job if job and not job.finished else self._submit(experiment_id, plan)

    def rename(self, experiment_id: int, name: str) -> None:
        query = "UPDATE experiments SET name = ? WHERE id = ?"
        with self._project.write() as db:
            db.execute(query, (clean_name(name, "experiment"), self.get(experiment_id).id))

    def delete(self, experiment_id: int) -> None:
        """Stop an experiment and delete it."""
        with self._project.write() as db:
            db.execute("DELETE FROM experiments WHERE id = ?", (self.get(experiment_id).id,))
            if job := self.job(experiment_id):
                Jobs(self._project).cancel(job.id)
            self._project.audit("delete", f"experiment {experiment_id}")

    def _submit(self, experiment_id: int, plan: Plan) -> JobStatus:
        each = _BYTES_PER_WORKER + plan.voxels * (
            _BYTES_PER_VOXEL + _BYTES_PER_VALUE * plan.images.channels
        )
        affordable = int(_SHARE_OF_BUDGET * memory_budget(self._project.workspace) / each)
        workers = max(1, min(thread_count(), affordable, plan.size))
        return Jobs(self._project).submit(
            experiment_job,
            {"experiment_id": experiment_id, "workers": workers},
            title=plan.title,
            memory=_BYTES_PER_WORKER + workers * each,
            batch=suited_workers(plan).isolated,  # Someone sits and waits for a short run.
            subject=_subject(experiment_id),
        )


class StoredTrials:
    """An experiment's outcomes in the database. `results` reads only what is new to it."""

    def __init__(self, project: Project, experiment_id: int) -> None:
        self.plan = Experiments(project).plan(experiment_id)
        self._project, self._id = project, experiment_id
        self._unwritten: list[tuple[object, ...]] = []
        self._written_at = time.monotonic()
        self._known: dict[Trial, Outcome] = {}
        self._last_known = 0

    def results(self) -> Results:
        """Analyse the trials that have run so far."""
        for row_id, trial, outcome in self._rows(after=self._last_known):
            self._known[trial], self._last_known = outcome, row_id
        return Results(self.plan, self._known.items(), self.mask)

    def outcomes(self) -> Iterator[tuple[Trial, Outcome]]:
        return ((trial, outcome) for _, trial, outcome in self._rows(after=0))

    def add(self, trial: Trial, outcome: Outcome) -> None:
        """Keep an outcome for the next `write`."""
        scores = json.dumps(vars(replace(outcome, mask="")))
        self._unwritten.append((self._id, *trial, scores, outcome.mask))

    def write(self, *, at_once: bool) -> None:
        """Commit what was added; unless `at_once`, only now and then, since commits are slow."""
        if self._unwritten and (
            at_once or time.monotonic() > self._written_at + _SECONDS_BETWEEN_WRITES
        ):
            query = "INSERT OR IGNORE INTO experiment_trials VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            with self._project.write() as db:
                db.one("experiment", "SELECT 1 FROM experiments WHERE id = ?", self._id)
                db.executemany(query, self._unwritten)
            self._unwritten, self._written_at = [], time.monotonic()

    def mask(self, trial: Trial) -> str:
        query = """
            SELECT mask FROM experiment_trials
            WHERE experiment_id = ? AND image = ? AND condition = ? AND variant = ?
        """
        with self._project.read() as db:
            return str(db.one("trial", query, self._id, *trial)["mask"])

    def _rows(self, *, after: int) -> Iterator[tuple[int, Trial, Outcome]]:
        query = """
            SELECT id, image, condition, variant, outcome FROM experiment_trials
            WHERE experiment_id = ? AND id > ? ORDER BY id LIMIT ?
        """
        while True:
            with self._project.read() as db:
                rows = db.execute(query, (self._id, after, _ROWS_PER_READ)).fetchall()
            for row_id, *trial, outcome in rows:
                yield row_id, Trial(*trial), Outcome(**json.loads(outcome))
            if len(rows) < _ROWS_PER_READ:
                return
            after = rows[-1]["id"]


def experiment_job(job: Job, *, experiment_id: int, workers: int) -> int:
    """Run the trials that an experiment lacks."""
    record = StoredTrials(job.project, experiment_id)
    _check_installed(record.plan)
    pool = replace(
        suited_workers(record.plan, count=workers), scratch=job.project.workspace.scratch
    )
    run_plan(record.plan, record, workers=pool, progress=partial(_report, job, record))
    return experiment_id


def _report(job: Job, record: StoredTrials, done: int, total: int) -> None:
    record.write(at_once=done == total)
    job.progress(done, total)


def _check_installed(plan: Plan) -> None:
    for segmenter in plan.segmenters:
        if not isinstance(segmenter.method, Installed):
            raise InputError(
                f"{segmenter.name} is not installed on this server. Ask an administrator to "
                "install it as a plug-in, or run it with silversmith evaluate."
            )


def _scan_entry(scan: object) -> dict[str, str]:
    if not isinstance(scan, StoredScan):
        raise InputError("The images are not in this project. Add them to it first.")
    return {"name": scan.name, "source": scan.source, "image": scan.image, "mask": scan.mask}


def _subject(experiment_id: int) -> str:
    return f"experiment:{experiment_id}"
