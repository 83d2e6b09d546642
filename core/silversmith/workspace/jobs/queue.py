"""Submitting, watching and cancelling a project's jobs."""

import json
import time
from collections.abc import Mapping
from typing import Any

from silversmith.errors import InputError
from silversmith.workspace.jobs.kinds import JobFunction, kind_of
from silversmith.workspace.jobs.limits import gigabytes, memory_budget
from silversmith.workspace.jobs.status import UNFINISHED, JobStatus
from silversmith.workspace.project import Project
from silversmith.workspace.workspace import Workspace


class Jobs:
    """The jobs of one project. A `JobRunner` or `run_pending` runs them."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def submit(
        self,
        function: JobFunction,
        arguments: Mapping[str, Any] | None = None,
        *,
        title: str,
        memory: int = 0,
        batch: bool = False,
        subject: str | None = None,
    ) -> JobStatus:
        """Queue ``function(job, **arguments)``.

        Parameters
        ----------
        function
            A module-level function whose name ends in ``_job``.
        arguments
            JSON values.
        title
            What users see the job as.
        memory
            The bytes that it will need at its peak, with any processes that it starts.
        batch
            True for long work that no one sits and waits for. It runs at low priority, never
            delays other jobs, and pauses during reader trials.
        subject
            What it works on, such as ``"tree:12"``, by which `latest` finds it. If the same job
            for this subject is unfinished, that one is returned.

        Raises
        ------
        InputError
            If it needs more memory than the workspace allows.
        """
        workspace = self._project.workspace
        budget = memory_budget(workspace)
        if memory > budget:
            raise InputError(
                f"{title} needs about {gigabytes(memory)} of memory, and this server allows "
                f"{gigabytes(budget)}. Crop the image, or ask an administrator to allow more."
            )
        work = {
            "project_id": self._project.id,
            "subject": subject,
            "kind": kind_of(function),
            "arguments": json.dumps(dict(arguments or {}), sort_keys=True),
        }
        same = " AND ".join(f"{column} = ?" for column in work)
        with self._project.write() as db:
            job_id = db.value(f"SELECT id FROM jobs WHERE {same} AND {UNFINISHED}", *work.values())
            if job_id is None:
                job_id = db.insert(
                    "jobs",
                    **work,
                    user_id=self._project.user.id,
                    title=title,
                    memory=int(memory),
                    batch=batch,
                    created=time.time(),
                )
            db.afterwards.append(workspace.jobs_changed.set)
            return self.get(job_id)

    def get(self, job_id: int) -> JobStatus:
        """Return a job's present status."""
        query = "SELECT * FROM jobs WHERE id = ? AND project_id = ?"
        with self._project.read() as db:
            return JobStatus.from_row(db.one("job", query, job_id, self._project.id))

    def all(self, *, unfinished: bool = False, limit: int = 100) -> list[JobStatus]:
        """Return the latest jobs, newest first."""
        return self._select(UNFINISHED if unfinished else "true", limit=limit)

    def latest(self, subject: str) -> JobStatus | None:
        """Return the newest job for `subject`, as a page does after a reload."""
        return next(iter(self._select("subject = ?", subject, limit=1)), None)

    def cancel(self, job_id: int) -> None:
        """Stop a job unless it has finished. It keeps what it has written, and writes no more."""
        with self._project.write():
            cancel_job(self._project.workspace, self.get(job_id).id)

    def resume(self, job_id: int) -> JobStatus:
        """Queue a cancelled or failed job again, to go on from where it stopped."""
        query = """
            UPDATE jobs SET state = 'queued', error = NULL, ended = NULL, user_id = ?
            WHERE id = ? AND state IN ('cancelled', 'failed')
        """
        with self._project.write() as db:
            db.execute(query, (self._project.user.id, self.get(job_id).id))
            db.afterwards.append(self._project.workspace.jobs_changed.set)
            return self.get(job_id)

    def wait(self, job_id: int, *, timeout: float = float("inf")) -> JobStatus:
        """Return a job's status once it has finished, or raise `TimeoutError`."""
        deadline = time.monotonic() + timeout
        while not (status := self.get(job_id)).finished:
            if time.monotonic() > deadline:
                raise TimeoutError(f"Job {job_id} is still {status.state} after {timeout:g} s.")
            time.sleep(0.02)
        return status

    def _select(self, condition: str, *parameters: object, limit: int) -> list[JobStatus]:
        query = f"SELECT * FROM jobs WHERE project_id = ? AND {condition} ORDER BY id DESC LIMIT ?"
        with self._project.read() as db:
            rows = db.execute(query, (self._project.id, *parameters, limit))
            return [JobStatus.from_row(row) for row in rows]


def cancel_job(workspace: Workspace, job_id: int) -> None:
    """Cancel a job unless it has finished, without checking who asks."""
    query = f"UPDATE jobs SET state = 'cancelled', ended = ? WHERE id = ? AND {UNFINISHED}"
    with workspace.database.write() as db:
        db.execute(query, (time.time(), job_id))
        db.afterwards.append(workspace.jobs_changed.set)
