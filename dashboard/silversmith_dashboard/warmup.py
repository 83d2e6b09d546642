"""Loads pages and compiled code while the server starts, so that first uses are quick."""

import gc
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from silversmith_dashboard.logs import log
from silversmith_dashboard.pages.registry import PAGES


@contextmanager
def warming_up(*, compile_kernels: bool) -> Iterator[None]:
    """Warm up in the background for as long as the block lasts.

    Compiling holds the interpreter lock and would stall every page. Another process therefore
    fills numba's cache, from which this one then loads.
    """
    if not compile_kernels:
        yield
        return
    with subprocess.Popen([sys.executable, "-m", f"{__package__}.kernels"]) as compiler:
        threading.Thread(target=_load, args=[compiler], name="warm-up", daemon=True).start()
        try:
            yield
        finally:
            compiler.terminate()


def _load(compiler: subprocess.Popen[bytes]) -> None:
    for page in PAGES:
        with suppress(ModuleNotFoundError):
            page.load()
    if compiler.wait() == 0:
        from silversmith_dashboard.kernels import run_kernels

        run_kernels()
        log.info("Compiled code is ready")
    # Panel collects garbage whenever a tab closes. Spare it the libraries' million objects.
    gc.collect()
    gc.freeze()
