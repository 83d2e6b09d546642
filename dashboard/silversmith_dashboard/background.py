"""Runs a page's slow work on threads, and hands the results back in a sensible order."""

from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any


@dataclass(frozen=True)
class Task:
    """Work for a thread, and what the page does with its result or its error."""

    work: Callable[[], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[BaseException], object]
    intermediate: bool = False


class Background:
    """Lanes of work, each of which runs one task at a time.

    Parameters
    ----------
    executor : Executor
        Runs the work.
    deliver : callable
        Has a function called where the page may be changed. It is called from any thread.
    """

    def __init__(self, executor: Executor, deliver: Callable[[Callable[[], None]], None]) -> None:
        self._executor = executor
        self._deliver = deliver
        self._lock = Lock()
        self._lanes: dict[Hashable, deque[Task]] = {}
        self._newest: dict[Hashable, Task] = {}
        self._unfinished = 0

    def submit(self, task: Task, key: Hashable = None) -> None:
        """Queue a task. Under a key it supersedes earlier ones; without, all run in order."""
        with self._lock:
            idle = key not in self._lanes
            waiting = self._lanes.setdefault(key, deque())
            if key is not None:
                self._unfinished -= len(waiting)
                waiting.clear()
                self._newest[key] = task
            waiting.append(task)
            self._unfinished += 1
        if idle:
            self._executor.submit(self._drain, key)

    @property
    def busy(self) -> bool:
        """Whether any task has yet to be handed back."""
        return self._unfinished > 0

    def _drain(self, key: Hashable) -> None:
        # The thread goes on by itself, so that queued saves happen even if the tab has closed.
        more = True
        while more:
            with self._lock:
                task = self._lanes[key].popleft()
            outcome: Future[Any] = Future()
            try:
                outcome.set_result(task.work())
            except Exception as error:
                outcome.set_exception(error)
            with self._lock:
                more = bool(self._lanes[key])
                self._deliver(partial(self._finish, key, task, outcome))
                if not more:
                    del self._lanes[key]

    def _finish(self, key: Hashable, task: Task, outcome: Future[Any]) -> None:
        with self._lock:
            self._unfinished -= 1
            newest = key is None or self._newest.get(key) is task
            if newest:
                self._newest.pop(key, None)
        if error := outcome.exception():
            if newest:
                task.failed(error)
        elif task.done and (newest or task.intermediate):
            task.done(outcome.result())
