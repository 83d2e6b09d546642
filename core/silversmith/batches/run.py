"""The loop that feeds cases to workers and collects what comes back."""

from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from silversmith.batches.backends import Backend, LocalBackend, pickle_work
from silversmith.batches.failures import Case, Failure, Result
from silversmith.batches.settings import WORKERS
from silversmith.errors import InputError
from silversmith.progress import Progress, silent
from silversmith.threads import thread_count

_POLL_SECONDS = 0.2


@dataclass(frozen=True, kw_only=True)
class Workers:
    """Where a batch runs.

    Attributes
    ----------
    count
        How many cases run at once on this machine; 0 means one for each core.
    isolated
        Whether cases run in processes, which survive crashes, enforce time limits and do not
        share Python's lock, but need a second or two to start. Threads start at once.
    scheduler
        The address of a dask.distributed scheduler, to be used in place of this machine.
    scratch
        Where local processes keep temporary files, in place of the system's folder.
    """

    count: int = WORKERS.default
    isolated: bool = True
    scheduler: str | None = None
    scratch: Path | None = None

    def __post_init__(self) -> None:
        WORKERS.check(self.count)

    def start(self, work: Callable[[Any], object]) -> Backend:
        """Make the workers ready to run `work`."""
        if self.scheduler is None:
            count = self.count or thread_count()
            return LocalBackend(work, count=count, isolated=self.isolated, scratch=self.scratch)
        if find_spec("distributed") is None:
            raise InputError(
                "Running on a scheduler needs Dask. Install it: pip install 'silversmith[dask]'."
            )
        from silversmith.batches.cluster import ClusterBackend

        return ClusterBackend(pickle_work(work), address=self.scheduler)


def run_batch(
    work: Callable[[Case], Result],
    cases: Collection[Case],
    *,
    workers: Workers,
    progress: Progress = silent,
) -> Generator[tuple[Case, Result | Failure], None, None]:
    """Yield ``(case, result)`` for every case, in the order in which they finish.

    Only a few cases are in flight at a time, so memory does not grow with their number.

    Parameters
    ----------
    work
        A pure function of one case. It is sent to each worker once, so it may carry large data.
    cases
        Small picklable values.
    workers
        Where to run.
    progress
        Called after each case, and several times a second in between. Raising from it cancels
        the batch.

    Examples
    --------
    >>> dict(run_batch(abs, [-1], workers=Workers(isolated=False)))
    {-1: 1}
    """
    with closing(workers.start(work)) as backend:
        yield from feed(backend, cases, progress=progress)


def feed(
    backend: Backend, cases: Collection[Case], *, progress: Progress = silent
) -> Iterator[tuple[Case, Any]]:
    """As `run_batch`, on workers that have started and may be fed again."""
    waiting = iter(cases)
    running: dict[Future[Any], Case] = {}
    done = 0
    while True:
        room = max(0, backend.window() - len(running))
        running.update((backend.submit(case), case) for case in islice(waiting, room))
        if not running:
            return
        finished = wait(running, _POLL_SECONDS, FIRST_COMPLETED).done
        for future in finished:
            yield running.pop(future), backend.result(future)
        done += len(finished)
        progress(done, len(cases))
