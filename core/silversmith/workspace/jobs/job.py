"""What a job's function is given."""

import json
import sqlite3
import time
from typing import Any

from silversmith.errors import CancelledError
from silversmith.workspace.database import Transaction
from silversmith.workspace.jobs.limits import batches_held
from silversmith.workspace.project import Project
from silversmith.workspace.users import Users
from silversmith.workspace.workspace import Workspace

_SECONDS_BETWEEN_REPORTS = 0.25


class Job:
    """One attempt at a job.

    After a restart the function is called again from its beginning. It skips the work that its
    own rows, or its `checkpoint`, show to be done.

    Attributes
    ----------
    project
        The project, with the access of the user who submitted the job. Its transactions raise
        `CancelledError` once the job is cancelled, so that nothing is written afterwards.
    checkpoint
        The value last given to `save_checkpoint` in any attempt, or None.
    """

    def __init__(self, workspace: Workspace, row: sqlite3.Row, *, yields: bool) -> None:
        self.id: int = row["id"]
        self.project: Project = _AttemptsProject(workspace, row)
        self.checkpoint: Any = json.loads(row["checkpoint"])
        self._yields = yields
        self._next_report = 0.0
        self._reported: tuple[int, int] | None = None

    def progress(self, done: int, total: int) -> None:
        """Report progress, as often as is convenient. This is also where a batch job pauses."""
        is_news = (done, total) != self._reported
        if time.monotonic() < self._next_report and not (is_news and done == total):
            return
        with self.project.write() if is_news else self.project.read() as db:
            if is_news:
                self._reported = int(done), int(total)
                query = "UPDATE jobs SET done = ?, total = ? WHERE id = ?"
                db.execute(query, (*self._reported, self.id))
        self._wait_while_held()
        self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS

    def save_checkpoint(self, value: Any) -> None:
        """Remember a JSON value. Saved inside the write of some results, it counts them once."""
        with self.project.write() as db:
            db.execute("UPDATE jobs SET checkpoint = ? WHERE id = ?", (json.dumps(value), self.id))
        self.checkpoint = value

    def _wait_while_held(self) -> None:
        workspace = self.project.workspace
        # Waiting inside a transaction would hold up the very people that it yields to.
        while self._yields and workspace.database.current is None:
            with self.project.read():
                if not batches_held(workspace):
                    return
            time.sleep(_SECONDS_BETWEEN_REPORTS)


class _AttemptsProject(Project):
    def __init__(self, workspace: Workspace, row: sqlite3.Row) -> None:
        super().__init__(workspace, Users(workspace).get(row["user_id"]), row["project_id"])
        self._attempt = row["id"], row["attempt"]

    def _check_access(self, db: Transaction) -> None:
        query = "SELECT 1 FROM jobs WHERE id = ? AND attempt = ? AND state = 'running'"
        if not db.value(query, *self._attempt):
            raise CancelledError
        super()._check_access(db)
