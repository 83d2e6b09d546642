"""The segmenters that can be chosen by name: the built-in ones, and plug-ins."""

from collections.abc import Iterable, Mapping
from functools import partial
from importlib.metadata import entry_points, version
from typing import Any

from silversmith.batches.failures import describe
from silversmith.errors import InputError
from silversmith.experiments.keys import check_known, digest
from silversmith.experiments.methods import Function, Method, Task
from silversmith.segmentation import settings as declared
from silversmith.segmentation.result import Segmentation
from silversmith.settings import Setting
from silversmith.threads import cached_property

PLUGIN_GROUP = "silversmith.segmenters"

_WATERSHED = "watershed"
BUILT_IN: dict[str, tuple[str, tuple[Setting[Any], ...]]] = {
    _WATERSHED: ("automatic:watershed_segment", declared.WATERSHED_SETTINGS),
    "balloon": ("balloon:balloon", declared.BALLOON_SETTINGS),
    "level_set": ("level_set:level_set", declared.LEVEL_SET_SETTINGS),
    "threshold": ("threshold:threshold", declared.THRESHOLD_SETTINGS),
}


def installed_names() -> list[str]:
    """List the built-in segmenters, and then the plug-ins."""
    return list(dict.fromkeys([*BUILT_IN, *sorted(entry_points(group=PLUGIN_GROUP).names)]))


class Installed(Method):
    """A built-in segmenter, or an entry point to a function or a `Command`."""

    def __init__(self, name: str) -> None:
        if name not in BUILT_IN:
            check_known(name, installed_names(), "installed segmenter")
        self.name, self.cheap = name, declared.DEPTH.name if name == _WATERSHED else ""

    def __reduce__(self) -> tuple[type["Installed"], tuple[str]]:
        return type(self), (self.name,)

    @cached_property
    def _method(self) -> Method:
        if self.name in BUILT_IN:
            return Function(f"silversmith.segmentation.{BUILT_IN[self.name][0]}")
        try:
            found = entry_points(group=PLUGIN_GROUP)[self.name].load()
        except Exception as error:
            raise InputError(
                f"The plug-in {self.name} cannot be loaded ({describe(error)}). Install it again."
            ) from error
        return found if isinstance(found, Method) else Function(found)

    @property
    def settings(self) -> Mapping[str, Setting[Any]]:
        if self.name in BUILT_IN:
            return {setting.name: setting for setting in BUILT_IN[self.name][1]}
        return self._method.settings

    @property
    def required(self) -> Iterable[str]:
        return () if self.name in BUILT_IN else self._method.required

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: s.default for name, s in self.settings.items() if s.default is not None}

    @property
    def fingerprint(self) -> str:
        return digest(self.name, self.version, self._method.fingerprint)

    @property
    def version(self) -> str:
        """The package that provides it, with its version."""
        if self.name in BUILT_IN:
            return f"Silversmith {version('silversmith')}"
        package = entry_points(group=PLUGIN_GROUP)[self.name].dist
        return f"{package.name} {package.version}" if package else "unknown version"

    @property
    def document(self) -> dict[str, Any]:
        return {"method": self.name}

    def check(self, name: str, value: object) -> object:
        if self.name in BUILT_IN:
            return super().check(name, value)
        return self._method.check(name, value)

    def check_ready(self, names: Iterable[str], *, started: bool) -> None:
        if self.name not in BUILT_IN:
            self._method.check_ready(names, started=started)

    def load(self) -> None:
        self._method.load()

    def segment(self, task: Task, settings: Mapping[str, Any]) -> Segmentation:
        if self.name == _WATERSHED:
            return _watershed(task, **settings)
        return self._method.segment(task, settings)


def _watershed(task: Task, *, depth: float = declared.DEPTH.default, **rest: Any) -> Segmentation:
    """As `watershed_segment`, but one tree serves all depths."""
    from silversmith.segmentation.automatic import select
    from silversmith.segmentation.watershed import build_tree

    return select(
        task.memo.get(rest, partial(build_tree, task.image, **rest)), task.start, depth=depth
    )
