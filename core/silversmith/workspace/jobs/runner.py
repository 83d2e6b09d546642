"""The server's side of the queue: it starts jobs in turn and watches over them."""

import logging
import signal
import threading
import time
from dataclasses import dataclass, replace
from typing import Self

from silversmith.batches.processes import describe_exit
from silversmith.threads import thread_count
from silversmith.workspace.jobs.limits import batches_held, gigabytes, memory_budget
from silversmith.workspace.jobs.process import JobProcess, prepare_processes
from silversmith.workspace.jobs.turns import Demand, next_turn
from silversmith.workspace.jobs.worker import begin_attempt, end_attempt
from silversmith.workspace.workspace import Workspace

_log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_SECONDS_BETWEEN_WEIGHINGS = 0.5
_SECONDS_TO_STOP = 2.0

# Only each user's oldest job can be next.
_QUEUED = """
    SELECT min(id), user_id, batch, memory, coalesce(
        (SELECT max(started) FROM jobs WHERE user_id = j.user_id AND batch = j.batch), 0
    ) FROM jobs j WHERE state = 'queued' GROUP BY user_id, batch
"""


@dataclass
class _Attempt:
    demand: Demand
    number: int
    process: JobProcess | None = None
    #: Why it failed, when the runner is the one who knows.
    error: str | None = None
    memory_in_use: int = 0
    kill_at: float = float("inf")


class JobRunner:
    """Runs a workspace's jobs until it is stopped. Use it inside `Workspace.claim`.

    Jobs that were interrupted, by `stop` or by a crash, go on when the next runner starts.

    Parameters
    ----------
    workspace
        Whose jobs to run.
    slots
        How many batch jobs may run at once, and how many others. Each may use several cores.
    """

    def __init__(self, workspace: Workspace, *, slots: int | None = None) -> None:
        self._workspace = workspace
        self._slots = slots or max(3, thread_count() // 4)
        self._attempts: list[_Attempt] = []
        self._next_weighing = 0.0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="silversmith-jobs", daemon=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Begin to run jobs, in the background."""
        prepare_processes()
        self._thread.start()

    def stop(self) -> None:
        """Interrupt the running jobs, and return once their processes are gone."""
        self._stopping.set()
        self._workspace.jobs_changed.set()
        self._thread.join()

    def _run(self) -> None:
        recovered = False
        while not self._stopping.is_set():
            self._workspace.jobs_changed.clear()
            try:
                if not recovered:
                    self._requeue_interrupted()
                    recovered = True
                self._end_unwanted()
                self._weigh()
                self._collect_ended()
                self._start_next()
            except Exception:
                # A full disk, for one, passes. Every step can be repeated.
                _log.exception("The job queue could not advance, and will try again.")
                self._stopping.wait(1)
            self._workspace.jobs_changed.wait(_POLL_SECONDS if self._attempts else 1)
        for attempt in self._attempts:
            self._clear_away(attempt)

    def _requeue_interrupted(self) -> None:
        with self._workspace.database.write() as db:
            db.execute("UPDATE jobs SET state = 'queued' WHERE state = 'running'")

    def _end_unwanted(self) -> None:
        """End the processes of jobs that are over, after a moment to stop by themselves."""
        with self._workspace.database.read() as db:
            rows = db.execute("SELECT id, attempt FROM jobs WHERE state = 'running'")
            wanted = set(map(tuple, rows))
        for attempt in self._attempts:
            if (attempt.demand.job_id, attempt.number) not in wanted:
                attempt.kill_at = min(attempt.kill_at, time.monotonic() + _SECONDS_TO_STOP)
            if attempt.process and time.monotonic() > attempt.kill_at:
                attempt.process.end()

    def _weigh(self) -> None:
        """Hold the jobs to the memory budget, by ending the one furthest beyond its estimate."""
        if not self._attempts or time.monotonic() < self._next_weighing:
            return
        self._next_weighing = time.monotonic() + _SECONDS_BETWEEN_WEIGHINGS
        for attempt in self._attempts:
            attempt.memory_in_use = attempt.process.memory() if attempt.process else 0
        budget = memory_budget(self._workspace)
        worst = max(self._attempts, key=lambda each: each.memory_in_use - each.demand.memory)
        if worst.process and sum(each.memory_in_use for each in self._attempts) > budget:
            worst.error = (
                f"The job was stopped at {gigabytes(worst.memory_in_use)} of memory, as all jobs "
                f"share {gigabytes(budget)}. Crop the image, or try again when others are done."
            )
            worst.process.end()

    def _collect_ended(self) -> None:
        for attempt in list(self._attempts):
            code = attempt.process.exit_code if attempt.process else 1
            if code is None:
                continue
            # A service manager signals jobs and server together. Those jobs have not failed.
            if code == -signal.SIGTERM and self._stopping.wait(_SECONDS_TO_STOP):
                return
            # This changes nothing if the job has recorded its own end.
            error = attempt.error or f"The job's process {describe_exit(code)}."
            end_attempt(
                self._workspace, attempt.demand.job_id, attempt.number, "failed", error=error
            )
            self._attempts.remove(attempt)
            self._clear_away(attempt)

    def _clear_away(self, attempt: _Attempt) -> None:
        if attempt.process:
            attempt.process.end()
            if attempt.process.exit_code:
                self._workspace.arrays.sweep(process=attempt.process.pid)

    def _start_next(self) -> None:
        while not self._stopping.is_set() and (demand := self._choose()):
            if number := begin_attempt(self._workspace, demand.job_id):
                attempt = _Attempt(demand, number, error="The job's process could not start.")
                self._attempts.append(attempt)
                root = self._workspace.root
                attempt.process = JobProcess(root, demand.job_id, number, batch=demand.batch)
                attempt.error = None

    def _choose(self) -> Demand | None:
        with self._workspace.database.read() as db:
            queued = [Demand(*row) for row in db.execute(_QUEUED)]
            if not queued:
                return None
            if batches_held(self._workspace):
                queued = [demand for demand in queued if not demand.batch]
            budget = memory_budget(self._workspace)
        running = [
            replace(each.demand, memory=max(each.demand.memory, each.memory_in_use))
            for each in self._attempts
        ]
        return next_turn(queued, running, slots=self._slots, budget=budget)
