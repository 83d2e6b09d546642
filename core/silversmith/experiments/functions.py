"""Segmenters that are Python functions."""

import inspect
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import xarray as xr

from silversmith.alignment import adopt_grid
from silversmith.batches.backends import pickle_work
from silversmith.batches.failures import describe
from silversmith.errors import InputError
from silversmith.experiments.fingerprints import digest, hash_code, hash_files
from silversmith.experiments.methods import Method, Task
from silversmith.experiments.mistakes import check_known
from silversmith.grid import Grid
from silversmith.image import LABELLED, check_mask, on_grid
from silversmith.segmentation.result import Segmentation
from silversmith.settings import Flag, Integer, Number, Setting
from silversmith.threads import cached_property

UNSAVED = "your_file.py"
"""What a manifest names as the home of a function that cannot be imported, as in a notebook."""

_UNBOUNDED = 10**12


class Function(Method):
    """A Python callable: ``function(image, start=None, **settings)``.

    The image is an `xarray.DataArray`, or a NumPy array if it is annotated as one. The function
    is given `start` only if it has a parameter of that name, and returns a mask or a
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
            name = getattr(_innermost(function), "__name__", type(function).__name__)
            self.name = name.strip("<>")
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
        return digest(self.document, code.hex(), hash_code(self._file))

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
        plain = "ndarray" in str(self._parameters[0].annotation).casefold()
        try:
            result = self.function(task.image.values if plain else task.image, **start, **settings)
        except InputError:
            raise
        except Exception as error:
            raise InputError(_explained(error)) from error
        return _checked(result, task.image)


def _explained(error: Exception) -> str:
    """Describe an error in a user's function, with the last line of its own file that ran."""
    text, frames = describe(error), traceback.extract_tb(error.__traceback__)[1:]
    if own := [frame for frame in frames if frame.filename == frames[0].filename]:
        file = Path(own[-1].filename)  # A function that was sent by value has lost its file.
        text += f" ({file.name if file.suffix == '.py' else own[-1].name}, line {own[-1].lineno})"
    if "DataArray" in text or any(xr.__path__[0] in frame.filename for frame in frames):
        text += ". The image is an xarray.DataArray, and image.values its NumPy array."
    return text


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
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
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
    if not hasattr(found, "__array__"):
        raise InputError(f"The segmenter returned a {type(found).__name__}. Return a mask.")
    values, grid = np.asarray(found), Grid.of(image)
    if values.shape != grid.shape:
        raise InputError(
            f"The result has the shape {values.shape}, and the image {grid.shape}. Return one "
            "value for each voxel."
        )
    return replace(whole, mask=check_mask(on_grid(values, grid), "The result"))
