"""The kinds of thing that can segment: what they share, and Python functions."""

import hashlib
import inspect
import pkgutil
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import xarray as xr

from silversmith.alignment import adopt_grid
from silversmith.batches.backends import pickle_work
from silversmith.batches.failures import describe
from silversmith.errors import InputError
from silversmith.experiments.keys import check_known, digest
from silversmith.experiments.rules import Start
from silversmith.grid import Grid
from silversmith.image import LABELLED, check_mask, on_grid
from silversmith.segmentation.result import Segmentation
from silversmith.settings import Flag, Integer, Number, Setting
from silversmith.threads import cached_property

Step = TypeVar("Step")

UNSAVED = "your_file.py"
"""What a manifest names as the home of a function that cannot be imported, as in a notebook."""

_UNBOUNDED = 10**12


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


class Function(Method):
    """A Python callable: ``function(image, start=None, **settings)``.

    It is given `start` only if it has a parameter of that name, and returns a mask or a
    `Segmentation`.

    Parameters
    ----------
    function
        The callable, or where workers find it: ``"module:name"`` or ``"file.py:name"``.
    """

    def __init__(self, function: Callable[..., object] | str) -> None:
        self._given = function
        if isinstance(function, str):
            self.name = function.rpartition(":")[2]
        else:
            self.name = getattr(_innermost(function), "__name__", type(function).__name__).strip(
                "<>"
            )
        if not self._parameters:
            raise InputError(f"{self.name} has no parameter. Let it take the image first.")

    def __getstate__(self) -> dict[str, Any]:
        loaded = ("function", "_parameters")
        return {name: value for name, value in vars(self).items() if name not in loaded}

    @cached_property
    def function(self) -> Callable[..., object]:
        return _load(self._given) if isinstance(self._given, str) else self._given

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())

    @property
    def _keywords(self) -> list[inspect.Parameter]:
        named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
        return [
            each for each in self._parameters[1:] if each.kind in named and each.name != "start"
        ]

    @property
    def _start(self) -> inspect.Parameter | None:
        return next((each for each in self._parameters if each.name == "start"), None)

    @property
    def settings(self) -> Mapping[str, Setting[Any]]:
        declared = getattr(self.function, "settings", None) or map(_guessed, self._keywords)
        return {setting.name: setting for setting in declared if setting}

    @property
    def required(self) -> Iterable[str]:
        return [each.name for each in self._keywords if each.default is each.empty]

    @property
    def fingerprint(self) -> str:
        # A function in a module is pickled by its name alone, and may call its neighbours.
        code = b"" if isinstance(self._given, str) else pickle_work(self._given)
        file = self._file
        beside = [] if file is None else sorted(file.parent.glob("*.py"))
        return digest(self.document, hashlib.sha256(code).hexdigest(), hash_files(beside))

    @property
    def document(self) -> dict[str, Any]:
        if isinstance(self._given, str):
            return {"function": self._given}
        module = getattr(self.function, "__module__", "")
        name = getattr(self.function, "__qualname__", "<object>")
        if module == "__main__" or "<" in name or inspect.ismethod(self.function):
            return {"function": f"{UNSAVED}:{self.name}"}
        in_package = "." in module or self._file is None or self._file.stem == "__init__"
        return {"function": f"{module if in_package else self._file}:{name}"}

    @property
    def _file(self) -> Path | None:
        file = getattr(inspect.getmodule(_innermost(self.function)), "__file__", None)
        return Path(file).resolve() if file else None

    def check(self, name: str, value: object) -> object:
        if hasattr(self.function, "settings") and name in self.settings:
            return self.settings[name].check(value)
        if not any(each.kind is each.VAR_KEYWORD for each in self._parameters):
            check_known(name, [each.name for each in self._keywords], "setting")
        return value

    def check_ready(self, names: Iterable[str], *, started: bool) -> None:
        if self._start and self._start.default is self._start.empty and not started:
            raise InputError(f"{self.name} needs a start. Choose a start rule other than 'none'.")

    def load(self) -> None:
        _ = self.function

    def segment(self, task: Task, settings: Mapping[str, Any]) -> Segmentation:
        start = {"start": task.start} if self._start and task.start else {}
        return _checked(self.function(task.image, **start, **settings), task.image)


def hash_files(paths: Iterable[Path]) -> list[str]:
    """Hash the contents of those files that can be read."""
    hashes = []
    for path in paths:
        with suppress(OSError), path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashes


def _innermost(function: Callable[..., object]) -> object:
    return inspect.unwrap(function.func if isinstance(function, partial) else function)


def _load(reference: str) -> Callable[..., object]:
    place, _, name = reference.rpartition(":")
    if not place:
        raise InputError(f"{reference!r} names no function. Write 'file.py:name' or 'module:name'.")
    try:
        module = _import_file(Path(place)) if place.endswith(".py") else place
        function: Callable[..., object] = pkgutil.resolve_name(f"{module}:{name}")
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{reference} cannot be loaded ({describe(error)}). Check that Python can import it."
        ) from error
    if not callable(function):
        raise InputError(f"{reference} is a {type(function).__name__}. Name a function.")
    return function


def _import_file(path: Path) -> str:
    """Import a file, with its neighbours in reach, and return the name of its module."""
    name = f"_segmenter_{digest(str(path), hash_files([path]))[:12]}"
    if name not in sys.modules:
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        spec = spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = module_from_spec(spec)
        try:
            # Python's cache of compiled files misses an edit within the same second.
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return name


def _guessed(parameter: inspect.Parameter) -> Setting[Any] | None:
    """Describe a parameter by its default. Text is left out, as it may name a file."""
    names = parameter.name, parameter.name.replace("_", " ").capitalize(), ""
    match parameter.default:
        case bool(default):
            return Flag(*names, default=default)
        case int(default):
            return Integer(*names, default=default, minimum=-_UNBOUNDED, maximum=_UNBOUNDED)
        case float(default):
            return Number(*names, default=default, minimum=-_UNBOUNDED, maximum=_UNBOUNDED)
    return None


def _checked(result: object, image: xr.DataArray) -> Segmentation:
    whole = result if isinstance(result, Segmentation) else Segmentation(result)  # type: ignore[arg-type]
    found: object = whole.mask
    if isinstance(found, xr.DataArray) and found.coords:
        # A result that said which part it covers would choose where it is scored.
        found = adopt_grid(check_mask(found, "The result"), image)
        return replace(whole, mask=found.drop_vars(LABELLED, errors="ignore"))
    if not isinstance(found, np.ndarray | xr.DataArray):
        raise InputError(f"The segmenter returned a {type(found).__name__}. Return a mask.")
    if found.shape != (grid := Grid.of(image)).shape:
        raise InputError(
            f"The result has the shape {found.shape}, and the image {grid.shape}. Return one "
            "value for each voxel."
        )
    return replace(whole, mask=check_mask(on_grid(np.asarray(found), grid), "The result"))
