"""The segmenters that can be chosen by name: the built-in ones, and plug-ins."""

from collections.abc import Iterable, Mapping
from functools import partial
from importlib.metadata import entry_points
from typing import Any

from silversmith.batches.failures import describe
from silversmith.errors import InputError
from silversmith.experiments.fingerprints import digest
from silversmith.experiments.functions import Function
from silversmith.experiments.methods import Method, Task
from silversmith.experiments.mistakes import check_known
from silversmith.segmentation import settings as declared
from silversmith.segmentation.result import Segmentation
from silversmith.settings import Setting
from silversmith.threads import cached_property

PLUGIN_GROUP = "silversmith.segmenters"

BUILT_IN: dict[str, tuple[str, tuple[Setting[Any], ...]]] = {
    "watershed": ("automatic:watershed_segment", declared.WATERSHED_SETTINGS),
    "balloon": ("balloon:balloon", declared.BALLOON_SETTINGS),
    "level_set": ("level_set:level_set", declared.LEVEL_SET_SETTINGS),
    "threshold": ("threshold:threshold", declared.THRESHOLD_SETTINGS),
}


def installed_names() -> list[str]:
    """List the built-in segmenters, and then the plug-ins."""
    return list(dict.fromkeys([*BUILT_IN, *sorted(entry_points(group=PLUGIN_GROUP).names)]))


def installed(name: str) -> "Installed":
    """Return the segmenter of that name, without loading its code."""
    if name in BUILT_IN:
        return _Watershed(name) if name == "watershed" else BuiltIn(name)
    check_known(name, installed_names(), "installed segmenter")
    return _PlugIn(name)


class Installed(Method):
    """A segmenter whose name is all that a plan or a worker needs."""

    _method: Method

    def __init__(self, name: str) -> None:
        self.name = name

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return installed, (self.name,)

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: s.default for name, s in self.settings.items() if s.default is not None}

    @property
    def document(self) -> dict[str, Any]:
        return {"method": self.name}

    def load(self) -> None:
        self._method.load()

    def segment(self, task: Task, settings: Mapping[str, Any]) -> Segmentation:
        return self._method.segment(task, settings)


class BuiltIn(Installed):
    """One of Silversmith's own."""

    @cached_property
    def _method(self) -> Method:  # type: ignore[override]
        return Function(f"silversmith.segmentation.{BUILT_IN[self.name][0]}")

    @property
    def settings(self) -> Mapping[str, Setting[Any]]:
        return {setting.name: setting for setting in BUILT_IN[self.name][1]}

    @property
    def fingerprint(self) -> str:
        return self._method.fingerprint


class _Watershed(BuiltIn):
    """As `watershed_segment`, but one tree serves all depths."""

    cheap = declared.DEPTH.name

    def segment(self, task: Task, settings: Mapping[str, Any]) -> Segmentation:
        from silversmith.segmentation.automatic import select
        from silversmith.segmentation.watershed import build_tree

        rest = {name: value for name, value in settings.items() if name != self.cheap}
        tree = task.memo.get(rest, partial(build_tree, task.image, **rest))
        return select(tree, task.start, depth=settings[self.cheap])


class _PlugIn(Installed):
    """An entry point to a function or a `Command`."""

    @cached_property
    def _method(self) -> Method:  # type: ignore[override]
        try:
            found = entry_points(group=PLUGIN_GROUP)[self.name].load()
        except Exception as error:
            raise InputError(
                f"The plug-in {self.name} cannot be loaded ({describe(error)}). Install it again."
            ) from error
        return found if isinstance(found, Method) else Function(found)

    @property
    def settings(self) -> Mapping[str, Setting[Any]]:
        return self._method.settings

    @property
    def required(self) -> Iterable[str]:
        return self._method.required

    @property
    def fingerprint(self) -> str:
        package = entry_points(group=PLUGIN_GROUP)[self.name].dist
        return digest(package and package.version, self._method.fingerprint)

    def check(self, name: str, value: object) -> object:
        return self._method.check(name, value)

    def check_ready(self, names: Iterable[str], *, started: bool) -> None:
        self._method.check_ready(names, started=started)
