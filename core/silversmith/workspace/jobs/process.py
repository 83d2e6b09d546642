"""The process in which a job runs, which never outlives its server."""

import multiprocessing
import multiprocessing.forkserver
import os
import pkgutil
import signal
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

import psutil

import silversmith.workspace
from silversmith.workspace.jobs.worker import run_attempt
from silversmith.workspace.workspace import Workspace

_BATCH_NICENESS = 19
_OTHER_NICENESS = 5

# Forking the server itself would copy its threads' locks, and a new interpreter takes seconds to
# import the libraries. A fork server imports them once, and then starts a job in milliseconds.
_CONTEXT = multiprocessing.get_context("forkserver")


def prepare_processes() -> None:
    """Start the fork server, which imports the workspace's modules in the background."""
    package = silversmith.workspace
    modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    _CONTEXT.set_forkserver_preload([__name__, *(module.name for module in modules)])
    multiprocessing.forkserver.ensure_running()


class JobProcess:
    """One attempt at a job, with whatever processes it starts."""

    def __init__(self, root: Path, job_id: int, attempt: int, *, batch: bool) -> None:
        niceness = _BATCH_NICENESS if batch else _OTHER_NICENESS
        self._process = _CONTEXT.Process(target=_main, args=(root, job_id, attempt, niceness))
        self._process.start()
        assert self._process.pid is not None
        self.pid = self._process.pid

    @property
    def exit_code(self) -> int | None:
        """None while it runs; negative if a signal ended it."""
        return self._process.exitcode

    def memory(self) -> int:
        """Return the bytes in use, without mapped files, which the system can drop at any time."""
        total = 0
        for process in _family(self.pid):
            with suppress(psutil.Error):
                use = process.memory_info()
                total += use.rss - getattr(use, "shared", 0)
        return total

    def end(self) -> None:
        """End the job's processes at once, or those that it has left behind."""
        _kill(self.pid, with_family=self.exit_code is None)
        self._process.join()


def _main(root: Path, job_id: int, attempt: int, niceness: int) -> None:
    os.setpgid(0, 0)
    _start_watchdog()
    os.nice(niceness)
    with Workspace(root, create=False, upgrade=False) as workspace:
        run_attempt(workspace, job_id, attempt, may_pause=True)


def _start_watchdog() -> None:
    """End this job when the server dies. A thread would not do: compiled code may hold the GIL."""
    server, job = multiprocessing.parent_process(), os.getpid()
    assert server is not None
    if os.fork() == 0:
        try:
            wait([server.sentinel])
            _kill(job, with_family=os.getppid() == job)
        finally:
            os._exit(0)


def _kill(pid: int, *, with_family: bool) -> None:
    # Descendants may have left the process group, and the group holds orphaned ones.
    for process in _family(pid) if with_family else ():
        if process.pid != os.getpid():
            with suppress(psutil.Error):
                process.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _family(pid: int) -> list[psutil.Process]:
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []
