"""Where cases run: one small interface over threads, local processes and a cluster."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from silversmith.batches.failures import attempt, describe
from silversmith.errors import InputError
from silversmith.threads import thread_count


class Backend(Protocol):
    """Runs one function, which it was given at the start, on each case that is submitted."""

    def window(self) -> int:
        """Say how many cases should be in flight, so that no worker waits."""

    def submit(self, case: object) -> Future[Any]:
        """Start a case."""

    def result(self, future: Future[Any]) -> Any:
        """Return a finished case's result or `Failure`; raise if the batch cannot go on."""

    def close(self) -> None:
        """Drop the cases that are left, and free the workers."""


class LocalBackend:
    """Threads of this process, each of which may hand its cases to a process of its own."""

    def __init__(
        self, work: Callable[[Any], object], *, count: int, isolated: bool, scratch: Path | None
    ) -> None:
        self._count = count
        self._run: Callable[[object], object] = partial(attempt, work)
        self._end_workers: Callable[[], None] = lambda: None
        if isolated:
            from silversmith.batches.processes import ProcessPool

            threads = max(1, thread_count() // count)
            pool = ProcessPool(pickle_work(work), threads=threads, scratch=scratch)
            self._run, self._end_workers = pool.run, pool.close
        self._executor = ThreadPoolExecutor(count, thread_name_prefix="batch")

    def window(self) -> int:
        """Keep one case waiting behind each that runs."""
        return 2 * self._count

    def submit(self, case: object) -> Future[Any]:
        """Start a case."""
        return self._executor.submit(self._run, case)

    def result(self, future: Future[Any]) -> Any:
        """Return a finished case's result or `Failure`."""
        return future.result()

    def close(self) -> None:
        """End the processes at once, and let threads finish the cases that they have begun."""
        self._executor.shutdown(wait=False, cancel_futures=True)
        self._end_workers()
        self._executor.shutdown()


def pickle_work(work: Callable[[Any], object]) -> bytes:
    """Pack a function for other processes, even one defined in a notebook."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(work))
    except Exception as error:
        raise InputError(
            f"The function cannot be sent to a worker ({describe(error)}). "
            "Create open files, locks and models inside it, or move it into a module."
        ) from error
