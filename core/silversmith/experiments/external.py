"""Segmenters that are not Python: a program on this machine, or results from another."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, TypedDict, Unpack

from silversmith.batches.processes import describe_exit
from silversmith.errors import InputError
from silversmith.experiments.fingerprints import digest, hash_code, hash_files
from silversmith.experiments.methods import Method, Task
from silversmith.experiments.settings import FORMAT
from silversmith.grid import GRID_DIMS, Grid
from silversmith.image import on_grid
from silversmith.io.read import read_mask
from silversmith.io.write import write
from silversmith.segmentation.result import Segmentation

TASK_NAME = re.compile(r"case_[0-9a-f]{12}")

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SCRIPT = re.compile(r"[^-{][^{=]*\.(py|sh|[rR]|jl|m|pl|jar|groovy|ijm)")
_STARTS = {f"start_{dim}": dim for dim in GRID_DIMS}
_SHELL_SIGNS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
_LAST_BYTES = 400
_DATA_FILES = (".raw", ".zraw", ".json", ".txt", ".log")


class MaskOptions(TypedDict, total=False):
    """How a result is read, as in `read_mask`. By default, what is not zero is the object."""

    label: int | str
    foreground: str
    threshold: float


class Command(Method):
    """A program that reads an image file and writes a mask file. No shell is involved.

    Parameters
    ----------
    arguments
        The program and its arguments. ``{image}`` and ``{result}`` stand for the two files,
        ``{start_x}`` and its like for the start's indices, and any other name for a setting.
    format
        The ending of both files.
    folder
        Where the program runs.
    """

    def __init__(
        self,
        arguments: Sequence[str] | str,
        *,
        format: str = FORMAT.default,
        folder: str | PathLike[str] = ".",
        **reading: Unpack[MaskOptions],
    ) -> None:
        try:
            words = shlex.split(arguments) if isinstance(arguments, str) else arguments
        except ValueError as error:
            raise InputError(f"The command cannot be split ({error}). Give a list.") from None
        self._arguments = [str(word) for word in words]
        self._format, self._folder = FORMAT.check(format), Path(folder).resolve()
        self._reading = reading
        self._placeholders = set(_PLACEHOLDER.findall(" ".join(self._arguments)))
        if absent := {"image", "result"} - self._placeholders:
            raise InputError(f"The command has no {{{min(absent)}}}. Put it where that file goes.")
        if signs := _SHELL_SIGNS.intersection(self._arguments):
            raise InputError(f"The command has {min(signs)}, but no shell runs it. Use a script.")
        program, first, *_ = *self._arguments, ""
        if _SCRIPT.fullmatch(first) and not (
            (self._folder / first).exists() or shutil.which(first)
        ):
            raise InputError(f"There is no {first} in {self._folder}. Check its path.")
        if not shutil.which(self._folder / program if "/" in program else program):
            raise InputError(f"{program} is not a program that can be run. Check its path.")
        # An interpreter says nothing about the segmenter that it runs.
        scripts = [word for word in self._arguments[:3] if _SCRIPT.fullmatch(word)]
        self._script = self._folder / scripts[0] if scripts else None
        self.name = Path(scripts[0] if scripts else program).stem

    @property
    def required(self) -> Iterable[str]:
        return sorted(self._placeholders - {"image", "result", *_STARTS})

    @property
    def fingerprint(self) -> str:
        program = shutil.which(self._arguments[0]) or ""
        words = [program, *(word.rpartition("=")[2] for word in self._arguments)]
        files = hash_files(self._folder / word for word in words)
        return digest(self.document, files, hash_code(self._script))

    @property
    def document(self) -> dict[str, Any]:
        where = {"format": self._format, "folder": str(self._folder)}
        return {"command": self._arguments, **where, **self._reading}

    def check_ready(self, names: Iterable[str], *, started: bool) -> None:
        if not started and self._placeholders & _STARTS.keys():
            raise InputError("The command needs a start. Choose a start rule other than 'none'.")

    def segment(self, task: Task, settings: Mapping[str, Any]) -> Segmentation:
        with TemporaryDirectory() as folder, TemporaryFile() as output:
            result = Path(folder, f"result.{self._format}")
            values = {
                **settings,
                **{name: (task.start or {}).get(dim, 0) for name, dim in _STARTS.items()},
                "image": write(task.image, Path(folder, f"image.{self._format}")),
                "result": result,
            }
            arguments = [
                _PLACEHOLDER.sub(lambda found: str(values[found[1]]), word)
                for word in self._arguments
            ]
            code = subprocess.call(
                arguments, cwd=self._folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            if code or not result.exists():
                output.seek(max(0, output.tell() - _LAST_BYTES))
                said = " ".join(output.read().decode(errors="replace").replace(folder, "").split())
                ending = describe_exit(code) if code else "wrote no result"
                raise InputError(f"{self.name} {ending}. {said}".strip())
            return _read(result, task, self._reading)


class Imported(Method):
    """Masks that another machine made from exported images.

    Parameters
    ----------
    folder
        It holds a file for each image, whose name contains that of the image.
    """

    def __init__(self, folder: str | PathLike[str], **reading: Unpack[MaskOptions]) -> None:
        self._folder, self._reading = Path(folder).resolve(), reading
        self.name = self._folder.name
        self._files: dict[str, list[Path]] = {}

    def _find(self) -> dict[str, list[Path]]:
        files: dict[str, list[Path]] = {}
        for path in sorted(self._folder.rglob("[!.]*")):
            found = TASK_NAME.search(path.name.casefold())
            if found and path.is_file() and path.suffix.casefold() not in _DATA_FILES:
                files.setdefault(found[0], []).append(path)
        return files

    @property
    def fingerprint(self) -> str:
        contents = {name: hash_files(paths) for name, paths in self._find().items()}
        return digest(self.document, contents)

    @property
    def document(self) -> dict[str, Any]:
        return {"results": str(self._folder), **self._reading}

    def check_ready(self, names: Iterable[str], *, started: bool) -> None:
        self._files = self._find()
        if not any(name in self._files for name in names):
            raise InputError(
                f"{self._folder} holds no result for this plan's images. Export them with this "
                "plan, and keep each image's name in that of its result."
            )

    def segment(self, task: Task, settings: Mapping[str, Any]) -> Segmentation:
        paths = self._files.get(task.name, [])
        if len(paths) != 1:
            raise InputError(f"{self.name} has {len(paths)} files for {task.name}. Give one.")
        return _read(paths[0], task, self._reading)


def _read(path: Path, task: Task, reading: MaskOptions) -> Segmentation:
    options: MaskOptions = {"foreground": "light", **reading}
    mask = read_mask(path, like=task.image, **options)
    return Segmentation(on_grid(mask.values, Grid.of(task.image)))
