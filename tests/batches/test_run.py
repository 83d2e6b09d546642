import os
import subprocess
import sys
import threading
import time

import psutil
import pytest

from silversmith.batches.failures import Failure, time_limit
from silversmith.batches.journal import Journal, read_entries
from silversmith.batches.run import Workers, run_batch
from silversmith.errors import CancelledError, InputError

THREADS = Workers(count=2, isolated=False)
PROCESSES = Workers(count=2)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("workers", [THREADS, PROCESSES])
def test_an_exception_fails_its_own_case_only(workers):
    def work(case):
        print("chatter on standard output")
        if case == 3:
            raise InputError("three.png is empty.")
        if case == 4:
            sys.exit(5)
        return 6 // case

    assert dict(run_batch(work, range(5), workers=workers)) == {
        0: Failure("error", "ZeroDivisionError: integer division or modulo by zero"),
        1: 6,
        2: 3,
        3: Failure("error", "three.png is empty."),
        4: Failure("error", "SystemExit: 5"),
    }


def test_a_crash_or_a_hang_fails_its_own_case_only():
    def work(case):
        if case == 2:
            os._exit(7)
        if case == 5:
            with time_limit(0.2):
                time.sleep(600)
        return case

    results = dict(run_batch(work, range(12), workers=PROCESSES))
    assert results.pop(2) == Failure("crash", "The worker ended with exit code 7.")
    assert results.pop(5) == Failure.timeout(0.2)
    assert results == {case: case for case in range(12) if case not in (2, 5)}


def test_a_late_case_times_out_on_a_thread_too():
    def work(case):
        with time_limit(0.01):
            time.sleep(0.05)

    assert dict(run_batch(work, [0], workers=THREADS)) == {0: Failure.timeout(0.01)}


def test_a_worker_does_not_inherit_the_malloc_option_of_a_dask_nanny(monkeypatch):
    monkeypatch.setenv(name := "MALLOC_TRIM_THRESHOLD_", "65536")
    assert dict(run_batch(os.getenv, [name], workers=PROCESSES)) == {name: None}


def test_only_a_few_cases_are_in_flight():
    started = []
    results = run_batch(started.append, range(10_000), workers=THREADS)
    next(results)
    results.close()
    assert len(started) <= 4


def test_cancelling_ends_running_cases_and_the_programs_they_started(tmp_path):
    marker = tmp_path / "pids"

    def work(case):
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        marker.with_suffix(".new").write_text(f"{os.getpid()} {child.pid}")
        marker.with_suffix(".new").rename(marker)
        child.wait()

    def cancel_once_started(done, total):
        if marker.exists():
            raise CancelledError

    with pytest.raises(CancelledError):
        list(run_batch(work, [0], workers=PROCESSES, progress=cancel_once_started))
    wait_until(lambda: all(is_gone(int(pid)) for pid in marker.read_text().split()))


def test_a_stuck_worker_does_not_outlive_a_killed_coordinator(tmp_path):
    marker = tmp_path / "pid"
    script = tmp_path / "script.py"
    script.write_text(
        "import os, pathlib, time\n"
        "from silversmith.batches.run import Workers, run_batch\n"
        "def work(path):\n"
        "    pathlib.Path(path).write_text(str(os.getpid()))\n"
        "    time.sleep(600)\n"
        f"list(run_batch(work, [{str(marker)!r}], workers=Workers()))\n"
    )
    with subprocess.Popen([sys.executable, script]) as coordinator:
        wait_until(lambda: marker.exists() and marker.read_text())
        coordinator.kill()
    wait_until(lambda: is_gone(int(marker.read_text())))


def test_work_that_cannot_be_sent_or_loaded_stops_the_batch():
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        list(run_batch(lambda case: lock, [0], workers=PROCESSES))

    class Unloadable:
        def __reduce__(self):
            return __import__, ("a_module_that_only_the_coordinator_has",)

    with pytest.raises(InputError, match="No module named 'a_module"):
        list(run_batch(Unloadable(), [0], workers=PROCESSES))


def test_a_journal_cut_at_any_byte_keeps_its_whole_lines(tmp_path):
    path = tmp_path / "journal.jsonl"
    with Journal(path) as journal:
        journal.add("a\n", float("inf"))
        journal.add("é", [1, None])
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with Journal(path) as journal:
            journal.add("new", 2)
        kept = [("a\n", float("inf"))] if length > whole.index(b"\n") else []
        assert [entry[:2] for entry in read_entries(path)] == [*kept, ("new", 2)]
