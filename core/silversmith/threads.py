"""The one thread pool that all kernels share.

Kernels are serial and release the GIL. Sharing a pool keeps many users' work from oversubscribing
the cores, and unlike numba's own parallel loops it is safe to enter from several threads at once.
"""

import functools
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# A cluster's scheduler grants fewer cores than the machine has.
_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_this_thread = threading.local()

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """As in Python 3.12. In 3.11 all instances share a lock, so one user stalls the rest."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))


def thread_count() -> int:
    """The number of threads that one call may use."""
    return _count


def set_thread_count(count: int) -> None:
    """Limit this process to `count` threads, as a worker among others should."""
    global _count
    _count = max(1, count)


def map_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `work` to each item on the shared pool, and return the results in order."""
    items = list(items)
    # A pool thread that waited for the pool could wait for itself.
    if len(items) < 2 or _count == 1 or hasattr(_this_thread, "in_pool"):
        return [work(item) for item in items]
    return list(_pool(_count, os.getpid()).map(work, items))


def run_slabs(work: Callable[[int, int], Result], length: int, *, grain: int = 1) -> list[Result]:
    """Call `work(start, stop)` on consecutive parts of `range(length)`, one for each thread.

    No part is shorter than `grain`, so that a small job stays on the calling thread.
    """
    parts = max(1, min(_count, length // max(1, grain)))
    edges = [length * part // parts for part in range(parts + 1)]
    return map_threads(lambda span: work(*span), pairwise(edges))


@cache
def _pool(count: int, process: int) -> ThreadPoolExecutor:
    """A pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(
        count, "silversmith", initializer=setattr, initargs=(_this_thread, "in_pool", True)
    )
