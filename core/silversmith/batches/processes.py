"""Worker processes that can crash or hang one at a time.

`concurrent.futures.ProcessPoolExecutor` fails every pending case when one worker dies, and cannot
end a worker that hangs. Here each thread of an ordinary executor supervises a process of its own.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, cast

import cloudpickle

from silversmith.batches import worker
from silversmith.batches.failures import Failure
from silversmith.compiling import announce
from silversmith.errors import CancelledError, InputError

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
)


class ProcessPool:
    """Runs the work in a process that the calling thread has to itself until the case is done.

    Parameters
    ----------
    pickled_work
        The function, which each process loads once.
    threads
        How many cores each process may use.
    scratch
        The folder in which each process gets one for its temporary files.
    """

    def __init__(self, pickled_work: bytes, *, threads: int, scratch: Path | None = None) -> None:
        self._pickled_work = pickled_work
        self._threads, self._scratch = threads, scratch
        self._lock = threading.Lock()
        self._alive: set[_Process] = set()
        self._idle: list[_Process] = []
        self._closed = False

    def run(self, case: object) -> Any:
        """Return the result of one case, or its `Failure`."""
        process = self._take()
        try:
            if not process.loaded:
                process.load(self._pickled_work, self._threads)
            result = process.answer(case)
        except (EOFError, OSError, pickle.UnpicklingError):
            result = process.cause_of_death()
        except BaseException:
            process.end()
            raise
        finally:
            self._put_back(process)
        if self._closed:
            raise CancelledError
        return result

    def close(self) -> None:
        """End every process, in the middle of its case if need be."""
        with self._lock:
            self._closed = True
            for process in self._alive:
                process.end()
            while self._idle:
                self._idle.pop().release()

    def _take(self) -> "_Process":
        with self._lock:
            if self._closed:
                raise CancelledError
            if self._idle:
                return self._idle.pop()
            process = _Process(self._threads, self._scratch)
            self._alive.add(process)
            return process

    def _put_back(self, process: "_Process") -> None:
        with self._lock:
            if not process.ended:
                self._idle.append(process)
                return
            self._alive.discard(process)
        process.release()


class _Process:
    """One running `worker` program."""

    def __init__(self, threads: int, scratch: Path | None) -> None:
        # A worker that is ended cannot remove its temporary files, which may show a patient.
        self._scratch = TemporaryDirectory(
            prefix="silversmith-", dir=scratch, ignore_cleanup_errors=True
        )
        environment = dict.fromkeys(_THREAD_VARIABLES, str(threads)) | dict(os.environ)
        environment["TMPDIR"] = self._scratch.name
        # Dask's nanny sets this. Every array's pages would be handed back and faulted in again.
        environment.pop("MALLOC_TRIM_THRESHOLD_", None)
        # Unlike multiprocessing, a plain program never imports the user's main script again.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", worker.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            process_group=0,  # In a session of its own, Linux would ignore its niceness.
        )
        self._requests = cast("IO[bytes]", self._process.stdin)
        self._replies = cast("IO[bytes]", self._process.stdout)
        self._timer: threading.Timer | None = None
        self._exceeded_limit: float | None = None
        self.loaded = False
        self.ended = False

    def load(self, pickled_work: bytes, threads: int) -> None:
        self._send((sys.path, threads, pickled_work))
        tag, cause = pickle.load(self._replies)
        if tag == "unloadable":
            raise InputError(
                f"A worker cannot load the work ({cause}). "
                "Install the same packages and modules wherever workers run."
            )
        self.loaded = True

    def answer(self, case: object) -> Any:
        self._send(cloudpickle.dumps(case))
        while True:
            tag, value = pickle.load(self._replies)
            if tag == "compiling":
                announce()
            elif tag == "limit":
                self._set_limit(value)
            else:
                return value

    def cause_of_death(self) -> Failure:
        self._set_limit(None)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)  # The pipes close a moment before the exit code is known.
        self.end()
        if self._exceeded_limit is not None:
            return Failure.timeout(self._exceeded_limit)
        return Failure("crash", f"The worker {describe_exit(self._process.wait())}.")

    def end(self) -> None:
        if not self.ended:
            self.ended = True
            with suppress(OSError):
                worker.end_with_children(self._process.pid)

    def release(self) -> None:
        self._set_limit(None)
        with suppress(OSError):
            self._requests.close()
        self._replies.close()
        self._process.wait()
        self._scratch.cleanup()

    def _send(self, message: object) -> None:
        pickle.dump(message, self._requests)
        self._requests.flush()

    def _set_limit(self, seconds: float | None) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer.join()
            self._timer = None
        if seconds is not None:
            self._timer = threading.Timer(seconds, self._time_out, [seconds])
            self._timer.start()

    def _time_out(self, seconds: float) -> None:
        self._exceeded_limit = seconds
        self.end()


def describe_exit(code: int) -> str:
    """Say how a program ended, given its return code."""
    if code >= 0:
        return f"ended with exit code {code}"
    hint = ", as happens when memory runs out" if code == -9 else ""
    return f"was ended by signal {-code} ({signal.strsignal(-code)}){hint}"
