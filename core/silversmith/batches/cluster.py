"""Cases on a dask.distributed cluster.

Each Dask thread hands its cases to a process of its own, just as a local thread does. So a crash
or a time-out costs the cluster no worker, and gives the same result as on a laptop.
"""

import time
import uuid
from concurrent.futures import CancelledError as DroppedError
from concurrent.futures import Future
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, Worker, WorkerPlugin, get_worker

from silversmith.batches.failures import Failure
from silversmith.batches.processes import ProcessPool
from silversmith.errors import CancelledError, InputError

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 5
_SMALLEST_WINDOW = 32  # An adaptive cluster grows only if it sees cases waiting.


class ClusterBackend:
    """A Dask cluster, whose workers may come and go during the batch."""

    def __init__(self, pickled_work: bytes, *, address: str) -> None:
        self._address = address
        try:
            self._client = Client(address, set_as_default=False, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address}. "
                "Give the address that 'dask scheduler' prints, such as tcp://HOST:8786."
            ) from error
        self._name = f"silversmith-{uuid.uuid4().hex}"
        self._executor = self._client.get_executor(pure=False)
        self._window, self._counted = _SMALLEST_WINDOW, float("-inf")
        try:
            self._client.register_plugin(_Processes(pickled_work), name=self._name)
        except BaseException:
            self.close()
            raise

    def window(self) -> int:
        """Keep a few cases waiting for each thread that the cluster has now."""
        if self._client.status != "running":
            raise self._lost()
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            threads = sum(self._client.nthreads().values())
            self._window, self._counted = max(_SMALLEST_WINDOW, 4 * threads), time.monotonic()
        return self._window

    def submit(self, case: object) -> Future[Any]:
        """Start a case."""
        # Dask would read tuples and strings in the case itself as part of its graph.
        future: Future[Any] = self._executor.submit(_run, self._name, cloudpickle.dumps(case))
        return future

    def result(self, future: Future[Any]) -> Any:
        """Return a finished case's result or `Failure`."""
        try:
            return future.result()
        except KilledWorker:
            return Failure("crash", "Every Dask worker that took this case died.")
        except CancelledError:
            return Failure("crash", "The Dask worker closed during this case.")
        except (DroppedError, OSError) as error:
            raise self._lost() from error

    def close(self) -> None:
        """End this batch's processes on every worker, and leave the cluster running."""
        if self._client.status == "running":
            self._executor.shutdown(wait=False)
            with suppress(OSError, ValueError):
                self._client.unregister_worker_plugin(self._name)
        self._client.close()

    def _lost(self) -> InputError:
        return InputError(
            f"The Dask scheduler at {self._address} went away. "
            "Finished cases are kept: run again to resume."
        )


class _Processes(WorkerPlugin):
    """Brings the work to each worker once, including those that join later."""

    def __init__(self, pickled_work: bytes) -> None:
        self._pickled_work = pickled_work
        self.release = version("silversmith")

    def setup(self, worker: Worker) -> None:
        self.own_release = version("silversmith")
        self.pool = ProcessPool(self._pickled_work, threads=1)

    def teardown(self, worker: Worker) -> None:
        self.pool.close()


def _run(plugin: str, pickled_case: bytes) -> Any:
    processes: Any = get_worker().plugins[plugin]
    if processes.own_release != processes.release:
        raise InputError(
            f"A Dask worker has Silversmith {processes.own_release}, and this machine "
            f"{processes.release}. Results could differ, so install the same on both."
        )
    return processes.pool.run(cloudpickle.loads(pickled_case))
