"""Explains the one slow run after installing, in which numba compiles the numerical code."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

NOTICE = "Compiling the numerical code for this machine. It is kept, so only first runs are slow."


@cache
def announce() -> None:
    """Print `NOTICE` to standard error, once in the life of this process."""
    print(NOTICE, file=sys.stderr, flush=True)


@contextmanager
def announcing_compilation(tell: Callable[[], object] = announce) -> Iterator[None]:
    """Call `tell` for each of our kernels that is not found in numba's cache."""
    from numba.core import event

    class Announcer(event.Listener):
        def on_start(self, started: event.Event) -> None:
            # A user's segmenter may compile on every run.
            if started.data["dispatcher"].py_func.__module__.startswith("silversmith."):
                tell()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
