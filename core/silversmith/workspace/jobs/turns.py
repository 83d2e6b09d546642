"""Whose job starts next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Demand:
    """What the choice needs to know of a job."""

    job_id: int
    user_id: int
    batch: bool
    memory: int
    #: When a job of this user last started, among those with the same `batch`.
    last_turn: float = 0.0


def next_turn(
    queued: Sequence[Demand], running: Sequence[Demand], *, slots: int, budget: int
) -> Demand | None:
    """Choose the queued job that may start now, if there is one.

    Batch jobs and the others each have `slots` of their own, of which no user takes the last.
    The user with the fewest running goes first, then the one who has waited longest for a turn.
    A job that is waiting for memory keeps its place, so that small ones cannot starve it. But
    while it waits for a batch, which may take hours, only further batches wait behind it.
    """
    free = budget - sum(job.memory for job in running)
    free_soon = budget - sum(job.memory for job in running if job.batch)
    for batch in (False, True):
        line = _line(queued, running, batch=batch, slots=slots)
        if line:
            first = next((job for job in line if batch or job.memory <= free_soon), line[0])
            # With nothing running, even a job from before the budget was lowered gets its chance.
            return first if first.memory <= free or not running else None
    return None


def _line(
    queued: Sequence[Demand], running: Sequence[Demand], *, batch: bool, slots: int
) -> list[Demand]:
    busy = Counter(job.user_id for job in running if job.batch == batch)
    if busy.total() >= slots:
        return []
    ready = [job for job in queued if job.batch == batch and busy[job.user_id] < max(1, slots - 1)]
    return sorted(ready, key=lambda job: (busy[job.user_id], job.last_turn, job.job_id))
