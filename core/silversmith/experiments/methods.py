"""What all ways to segment share: the task that they are given, and how a plan treats them."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import xarray as xr

from silversmith.experiments.mistakes import check_known
from silversmith.experiments.rules import Start
from silversmith.segmentation.result import Segmentation
from silversmith.settings import Setting

Step = TypeVar("Step")


class Memo:
    """Keeps a costly step for the next variant on the same image, and counts the time saved."""

    def __init__(self) -> None:
        self.seconds_saved = 0.0
        self._latest: tuple[object, Any, float] | None = None

    def get(self, key: object, make: Callable[[], Step]) -> Step:
        if self._latest and self._latest[0] == key:
            self.seconds_saved += self._latest[2]
        else:
            self._latest, began = None, time.perf_counter()
            self._latest = key, make(), time.perf_counter() - began
        step: Step = self._latest[1]
        return step


@dataclass(frozen=True)
class Task:
    """All that a segmenter learns of a case. Its `name` is a hash, which says nothing."""

    name: str
    image: xr.DataArray
    start: Start | None
    memo: Memo = field(default_factory=Memo)


class Method(ABC):
    """A way to segment, whatever its settings."""

    name: str
    """What results call it, unless the plan says otherwise."""

    cheap = ""
    """A setting whose values share most of their work, and so are best tried in a row."""

    @property
    def settings(self) -> Mapping[str, Setting[Any]]:
        """The settings whose type and bounds are known. Only these can be set in the app."""
        return {}

    @property
    def required(self) -> Iterable[str]:
        """The settings without a default."""
        return ()

    @property
    def defaults(self) -> dict[str, Any]:
        """The values that a plan spells out, since another release may have others."""
        return {}

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A hash that changes with the method's code, so that stale results are not reused."""

    @property
    @abstractmethod
    def document(self) -> dict[str, Any]:
        """The keys that name the method in a plan."""

    def check(self, name: str, value: object) -> object:
        """Return the value of a setting, or refuse either."""
        check_known(name, [*self.settings, *self.required], "setting")
        return self.settings[name].check(value) if name in self.settings else value

    def check_ready(self, names: Iterable[str], *, started: bool) -> None:  # noqa: B027
        """Refuse to run on the tasks of these names, with or without starting points."""

    def load(self) -> None:  # noqa: B027
        """Import what it needs, before it is timed."""

    @abstractmethod
    def segment(self, task: Task, settings: Mapping[str, Any]) -> Segmentation:
        """Return a mask on the grid of the task's image."""
