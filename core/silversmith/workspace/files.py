"""Files that are named by their content and survive a power cut."""

import errno
import hashlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path

from silversmith.workspace.errors import naming_full_disk

_BLOCK = 1 << 17
_ZEROS = bytes(_BLOCK)

# The database needs room even to sign someone in or to delete a scan.
_RESERVED_BYTES = 16 << 20


class Staged:
    """Content that is on disk in `folder`, but not yet stored. Dropping it removes the file."""

    def __init__(self, folder: Path, parts: Iterable[bytes | memoryview]) -> None:
        digest = hashlib.sha256()
        with naming_full_disk():
            descriptor, name = tempfile.mkstemp(prefix=f"{os.getpid()}-", dir=folder)
            self._path = Path(name)
            self._remove = weakref.finalize(self, self._path.unlink, missing_ok=True)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    for block in _blocks(parts):
                        digest.update(block)
                        # Masks are mostly zeros, which take no space when left as holes.
                        if _ZEROS.startswith(block):
                            file.seek(len(block), os.SEEK_CUR)
                        else:
                            file.write(block)
                    self.size = file.truncate()
                    os.fsync(descriptor)
                if shutil.disk_usage(folder).free < _RESERVED_BYTES:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            except BaseException:
                self._remove()
                raise
        self.key = digest.hexdigest()

    def move_to(self, path: Path) -> None:
        """Rename the file to `path`, durably. A second call does nothing."""
        if self._remove.alive or not path.exists():
            path.parent.mkdir(mode=0o700, exist_ok=True)
            self._path.replace(path)
            self._remove.detach()
            sync(path.parent)
            sync(path.parent.parent)


def read_blocks(path: Path) -> Iterator[bytes]:
    """Yield the content of a file piece by piece."""
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            yield block


def sync(folder: Path) -> None:
    """Wait until the names in `folder` are on disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _blocks(parts: Iterable[bytes | memoryview]) -> Iterator[memoryview]:
    for part in parts:
        for start in range(0, len(part), _BLOCK):
            yield memoryview(part)[start : start + _BLOCK]
