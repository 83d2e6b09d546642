"""Where a mask or an image of a cohort comes from."""

import glob
import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import xarray as xr

from silversmith.io.detect import DETACHED_HEADERS
from silversmith.io.folders import list_files

Guard = Callable[[Path], object]
"""Raises for a path that may not be looked at. A server sets one; a command needs none."""


def unguarded(path: Path) -> None:
    """Allow every path."""


@dataclass(frozen=True, slots=True)
class File:
    """A file or DICOM folder, with what a manifest says of it alone."""

    path: Path
    name: str
    foreground: str | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)

    def parts(self) -> list[Path]:
        """List the files that hold its content: a folder's, or a header's and its data."""
        if self.path.is_dir():
            return list_files(self.path, name=self.name)
        if self.path.suffix.lower() in DETACHED_HEADERS:
            return sorted(self.path.parent.glob(f"{glob.escape(self.path.stem)}.*"))
        return [self.path]

    @property
    def stamp(self) -> str:
        """Text that changes when the content does, or the way in which it is read."""
        return repr((self.name, self.foreground, self.mapping, [*map(file_stamp, self.parts())]))


@dataclass(frozen=True, slots=True)
class Held:
    """An array that is kept elsewhere, such as in a workspace, and loaded when it is needed.

    With `from_label_map`, it is one structure of a map, and those that have no array are not there.
    """

    load: Callable[[], xr.DataArray]
    name: str
    stamp: str
    from_label_map: bool = False


Source = File | Held


@dataclass(frozen=True, slots=True)
class Bundle:
    """A file for each structure, which together stand for one label map."""

    structures: Mapping[str, Source]

    @property
    def name(self) -> str:
        first, *others = self.structures.values()
        return first.name + f" with {len(others)} more" * bool(others)

    @property
    def is_complete(self) -> bool:
        """Whether a structure without a file is known not to be there."""
        return all(isinstance(s, Held) and s.from_label_map for s in self.structures.values())

    @property
    def stamp(self) -> str:
        return digest({name: source.stamp for name, source in self.structures.items()})


def guard_sources(sources: Iterable[Source], guard: Guard) -> None:
    """Show `guard` every file that reading these would open."""
    for source in sources:
        if isinstance(source, File):
            guard(source.path)
            for part in source.parts():
                guard(part)


def file_stamp(path: Path) -> str:
    """Tell a file from any other, and from itself before a change; nothing if it is gone.

    Copying can keep a file's size and date, but not its inode and the time of that.
    """
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def digest(values: object) -> str:
    """Reduce JSON values to a short text that differs when they do."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]
