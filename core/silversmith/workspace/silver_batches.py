"""A project's batches of silver standards.

A batch is stored as what it is made from, so saving one is instant and any image of it can be
drawn when it is wanted. Files are written only for a download.
"""

import json
import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from silversmith.cohorts.silver_folder import write_batch
from silversmith.synthesis import recipe
from silversmith.synthesis.batch import Batch
from silversmith.synthesis.options import Options
from silversmith.synthesis.placement import Placement
from silversmith.synthesis.settings import COUNT
from silversmith.synthesis.shapes import Shape
from silversmith.synthesis.storage import load_library
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.libraries import library_bytes
from silversmith.workspace.names import clean_name
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans

_WORKING_BYTES_PER_VALUE = 24
_SELECT = "SELECT id, name, count, archive FROM silver_batches WHERE project_id = ?"


@dataclass(frozen=True)
class BatchInfo:
    """A batch in a list. `archive` is the key of its ZIP file, once that has been written."""

    id: int
    name: str
    count: int
    archive: str | None


class SilverBatches:
    """The batches of one project."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def add(self, name: str, batch: Batch, *, count: int, sources: Iterable[int] = ()) -> BatchInfo:
        """Store the first `count` images of a batch. It is deleted with any of its source scans."""
        name, count, arrays = clean_name(name, "batch"), COUNT.check(count), self._project.arrays
        library = arrays.stage(library_bytes(batch.library))
        shapes = arrays.stage(json.dumps([shape.to_dict() for shape in batch.shapes]).encode())
        settings = {
            "version": recipe.VERSION,
            "options": asdict(batch.options),
            "placement": batch.placement and asdict(batch.placement),
            "seed": batch.seed,
        }
        with self._project.write() as db:
            batch_id = db.insert(
                "silver_batches",
                project_id=self._project.id,
                name=name,
                count=count,
                library=arrays.keep(db, library),
                shapes=arrays.keep(db, shapes),
                settings=json.dumps(settings),
            )
            for scan in map(Scans(self._project).get, set(sources)):
                db.insert("silver_batch_sources", batch_id=batch_id, scan_id=scan.id)
            return self.get(batch_id)

    def all(self) -> list[BatchInfo]:
        """Return the batches, oldest first."""
        with self._project.read() as db:
            rows = db.execute(f"{_SELECT} ORDER BY id", (self._project.id,))
            return [BatchInfo(*row) for row in rows]

    def get(self, batch_id: int) -> BatchInfo:
        """Return a batch's description."""
        with self._project.read() as db:
            return BatchInfo(*db.one("batch", f"{_SELECT} AND id = ?", self._project.id, batch_id))

    def load(self, batch_id: int) -> Batch:
        """Return a batch, from which to draw the images numbered below its count."""
        query = "SELECT * FROM silver_batches WHERE project_id = ? AND id = ?"
        with self._project.read() as db:
            row = db.one("batch", query, self._project.id, batch_id)
        arrays, settings = self._project.arrays, json.loads(row["settings"])
        recipe.check_version(settings["version"], "The batch")
        return Batch(
            load_library(arrays.path(row["library"])),
            [Shape.from_dict(shape) for shape in json.loads(arrays.read_bytes(row["shapes"]))],
            options=Options(**settings["options"]),
            placement=settings["placement"] and Placement(**settings["placement"]),
            seed=settings["seed"],
        )

    def write_archive(self, batch_id: int) -> JobStatus:
        """Queue the job that gives a batch its `archive`."""
        return Jobs(self._project).submit(
            archive_job,
            {"batch_id": batch_id},
            title="Writing silver standards",
            memory=memory_needed(self.load(batch_id)),
            batch=True,
            subject=f"silver batch:{batch_id}",
        )

    def delete(self, batch_id: int) -> None:
        """Delete a batch."""
        with self._project.write() as db:
            db.execute("DELETE FROM silver_batches WHERE id = ?", (self.get(batch_id).id,))
            self._project.audit("delete", f"silver batch {batch_id}")


def memory_needed(batch: Batch) -> int:
    """The bytes that drawing one of a batch's images takes at its peak."""
    values = max(shape.mask.size for shape in batch.shapes) * batch.library.channels
    return values * _WORKING_BYTES_PER_VALUE


def archive_job(job: Job, *, batch_id: int) -> int:
    """Write a batch's images, truths and recipes into one ZIP file."""
    project = job.project
    batches = SilverBatches(project)
    with TemporaryDirectory(dir=project.workspace.scratch) as scratch:
        folder = Path(scratch, "batch")
        count = batches.get(batch_id).count
        write_batch(batches.load(batch_id), count, folder, progress=job.progress)
        archive = project.arrays.stage(Path(shutil.make_archive(str(folder), "zip", folder)))
    with project.write() as db:
        key = project.arrays.keep(db, archive)
        db.execute("UPDATE silver_batches SET archive = ? WHERE id = ?", (key, batch_id))
    return batch_id
