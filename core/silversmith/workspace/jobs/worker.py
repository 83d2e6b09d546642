"""Starting, running and ending one attempt at a job."""

import json
import logging
import sqlite3
import time
import traceback
from typing import Any

from silversmith.errors import CancelledError, InputError
from silversmith.workspace.errors import naming_full_disk
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.jobs.kinds import function_of
from silversmith.workspace.jobs.status import State
from silversmith.workspace.workspace import Workspace

_log = logging.getLogger(__name__)

_THIS_ATTEMPT = "id = ? AND attempt = ? AND state = 'running'"


def begin_attempt(workspace: Workspace, job_id: int) -> int | None:
    """Mark a queued job as running. Return the attempt's number, or None if it is not queued."""
    query = """
        UPDATE jobs SET state = 'running', attempt = attempt + 1, started = ?
        WHERE id = ? AND state = 'queued'
    """
    with workspace.database.write() as db:
        if not db.execute(query, (time.time(), job_id)).rowcount:
            return None
        return int(db.value("SELECT attempt FROM jobs WHERE id = ?", job_id))


def run_attempt(workspace: Workspace, job_id: int, attempt: int, *, may_pause: bool) -> None:
    """Call a job's function in this process, and record how it ended."""
    with workspace.database.read() as db:
        query = f"SELECT * FROM jobs WHERE {_THIS_ATTEMPT}"
        row: sqlite3.Row | None = db.execute(query, (job_id, attempt)).fetchone()
    if row is None:
        return
    try:
        with naming_full_disk():
            job = Job(workspace, row, yields=may_pause and bool(row["batch"]))
            result = function_of(row["kind"])(job, **json.loads(row["arguments"]))
            end_attempt(workspace, job_id, attempt, "done", result=result)
    except CancelledError:
        end_attempt(workspace, job_id, attempt, "cancelled")
    except InputError as error:
        end_attempt(workspace, job_id, attempt, "failed", error=str(error))
    except MemoryError:
        message = "The job ran out of memory. Crop the image, or try again when others are done."
        end_attempt(workspace, job_id, attempt, "failed", error=message)
    except Exception as error:
        # An exception's text may quote a patient's name, so the log gets only its type and place.
        name = type(error).__name__
        place = "".join(traceback.format_tb(error.__traceback__))
        _log.error("Job %d (%s) failed with %s:\n%s", job_id, row["kind"], name, place)
        message = f"The job failed unexpectedly ({name}). The server's log shows where."
        end_attempt(workspace, job_id, attempt, "failed", error=message)


def end_attempt(
    workspace: Workspace,
    job_id: int,
    attempt: int,
    state: State,
    *,
    result: Any = None,
    error: str | None = None,
) -> None:
    """Move a job to `state`, unless this attempt has already ended."""
    query = f"UPDATE jobs SET state = ?, result = ?, error = ?, ended = ? WHERE {_THIS_ATTEMPT}"
    with workspace.database.write() as db:
        db.execute(query, (state, json.dumps(result), error, time.time(), job_id, attempt))


def run_pending(workspace: Workspace, *, project_id: int | None = None) -> None:
    """Run the queued jobs, or one project's, in this process, as a script without a server may."""
    query = "SELECT min(id) FROM jobs WHERE state = 'queued' AND coalesce(project_id = ?, true)"
    while True:
        with workspace.database.read() as db:
            job_id = db.value(query, project_id)
        if job_id is None:
            return
        if attempt := begin_attempt(workspace, job_id):
            run_attempt(workspace, job_id, attempt, may_pause=False)
