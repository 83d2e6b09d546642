"""A real Dask cluster of two worker processes on this machine's loopback."""

import logging
import os
import signal
import time
from contextlib import contextmanager, suppress

import pytest


@contextmanager
def local_cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
    ) as cluster:
        yield cluster


def kill_dask_worker_once(marker):
    """Called in a case, kill the Dask worker that runs it, unless `marker` says that one was."""
    with suppress(FileExistsError):
        marker.mkdir()
        # Dask would spend 30 s on fetching a result that died with the worker.
        time.sleep(0.5)
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(600)
