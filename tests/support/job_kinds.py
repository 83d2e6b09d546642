"""Jobs that behave well and badly. They stand in a module so that their processes can load it."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from silversmith.batches.run import Workers, run_batch
from silversmith.errors import InputError
from silversmith.image import as_image
from silversmith.workspace.scans import Scans


def numbered_image(number):
    return as_image(np.random.default_rng(number).random((64, 64)), "yx")


def double_job(job, *, value=1):
    job.progress(1, 1)
    return 2 * value


def scans_job(job, *, count, gate=None, gate_at=0):
    """Add `count` scans, each exactly once, waiting before number `gate_at` for the file `gate`."""
    for number in range(job.checkpoint or 0, count):
        while gate and number == gate_at and not Path(gate).exists():
            job.progress(number, count)
            time.sleep(0.01)
        with job.project.write():
            Scans(job.project).add(str(number), numbered_image(number))
            job.save_checkpoint(number + 1)
        job.progress(number + 1, count)


def failing_job(job, *, how):
    if how == "refusal":
        raise InputError("The scan is upside down.")
    if how == "bug":
        raise KeyError(job.project.name)
    if how == "memory":
        np.ones(1 << 60, np.uint8)
    if how == "result":
        return object()
    if how == "exit":
        sys.exit(0)
    with job.project.write() as db:
        staged = [job.project.arrays.stage(content) for content in (b"kept", b"staged")]
        job.project.arrays.keep(db, staged[0])
        os.kill(os.getpid(), 9)
    return None


def stuck_job(job):
    """Start a child in another session, and then hang without ever releasing the GIL."""
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    job.progress(os.getpid(), child.pid)
    ctypes.PyDLL(None).sleep(600)


def greedy_job(job, *, size):
    held = np.ones(size, np.uint8)
    time.sleep(600)
    return held.size


def coordinator_job(job):
    return sorted(run_batch(abs, [-1, -2], workers=Workers(), progress=job.progress))
