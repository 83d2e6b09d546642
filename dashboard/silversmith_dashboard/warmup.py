"""Loads pages and compiled code while the server starts, so that first uses are quick."""

import gc
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from silversmith.compiling import NOTICE
from silversmith_dashboard.logs import log
from silversmith_dashboard.pages.registry import PAGES

compiling = threading.Event()
"""Set while kernels that were missing from numba's cache are being compiled."""


@contextmanager
def warming_up() -> Iterator[None]:
    """Warm up in the background for as long as the block lasts.

    Compiling holds the interpreter lock and would stall every page. Another process therefore
    fills numba's cache, from which this one then loads.
    """
    command = [sys.executable, "-P", "-m", f"{__package__}.kernels"]
    # In a group of its own, so that Ctrl-C reaches only the server.
    compiler = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0)
    threading.Thread(target=_load, args=[compiler], name="warm-up", daemon=True).start()
    try:
        yield
    finally:
        compiler.terminate()
        compiler.wait()


def _load(compiler: subprocess.Popen[str]) -> None:
    for page in PAGES:
        page.load()
    for line in compiler.stderr or ():
        if line.strip() == NOTICE:
            compiling.set()
        log.info(line.rstrip())
    if compiler.wait() == 0:
        from silversmith_dashboard.kernels import run_kernels

        run_kernels()
        log.info("Compiled code is ready")
    compiling.clear()
    # Panel collects garbage whenever a tab closes. Spare it the libraries' million objects.
    gc.collect()
    gc.freeze()
