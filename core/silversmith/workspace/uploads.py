"""Files that arrive from a browser, written to disk as they come."""

import json
import shutil
import threading
from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory

from silversmith.errors import InputError
from silversmith.io.folders import inside, list_files
from silversmith.io.limits import MAX_FILES, MAX_FOLDER_BYTES, check_file_count
from silversmith.workspace.errors import DiskFullError, naming_full_disk

_MAX_LIST_BYTES = 500 * MAX_FILES
_SUBJECT = "The upload"


class Upload:
    """The files of one drop, under their relative paths in a private `folder`.

    They arrive as one stream: a line of JSON that lists ``[path, size]`` for each file, and then
    the files' bytes in that order. The folder is deleted by `discard`, or when the last reference
    to the upload goes. Move it elsewhere to keep it.

    Examples
    --------
    >>> with TemporaryDirectory() as scratch:
    ...     upload = Upload(Path(scratch))
    ...     upload.receive(0, b'[["a/1.txt", 2], ["2.txt", 1]]' + bytes([10]) + b"xyz")
    ...     upload.complete, [path.read_text() for path in upload.files()]
    (True, ['z', 'xy'])
    """

    def __init__(self, scratch: Path) -> None:
        self._temporary = TemporaryDirectory(prefix="upload-", dir=scratch)
        self.folder = Path(self._temporary.name)
        self._lock = threading.Lock()
        self._received = 0
        self._list = bytearray()
        self._awaited: deque[tuple[Path, int]] | None = None

    @property
    def complete(self) -> bool:
        return self._awaited is not None and not self._awaited

    def files(self) -> list[Path]:
        """Every file in natural order, without the hidden ones that operating systems leave."""
        return list_files(self.folder, name=_SUBJECT)

    def discard(self) -> None:
        with self._lock:
            self._temporary.cleanup()

    def receive(self, offset: int, data: bytes) -> None:
        """Take the stream's bytes from `offset`. Bytes that are sent again are ignored."""
        with self._lock, naming_full_disk():
            if offset > self._received or not self.folder.exists():
                raise InputError("A part of the upload was lost. Add the files again.")
            data = data[self._received - offset :]
            self._received += len(data)
            if self._awaited is None:
                line, ended, data = data.partition(b"\n")
                self._list += line
                if ended or len(self._list) > _MAX_LIST_BYTES:
                    self._awaited = self._prepare(_entries(self._list))
            self._append(memoryview(data))

    def _prepare(self, entries: list[tuple[str, int]]) -> deque[tuple[Path, int]]:
        check_file_count(_SUBJECT, len(entries))
        total = sum(size for _, size in entries)
        found = f"{_SUBJECT} holds {total / 2**30:.1f} GiB"
        if total > MAX_FOLDER_BYTES:
            raise InputError(
                f"{found}, and the limit is {MAX_FOLDER_BYTES // 2**30} GiB. Add fewer at a time."
            )
        if total > shutil.disk_usage(self.folder).free:
            raise DiskFullError(f"{found}, more than the server has free. Free some space first.")
        return deque([(self._create(name), size) for name, size in entries])

    def _create(self, name: str) -> Path:
        path = inside(self.folder, name)
        try:
            with naming_full_disk():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(exist_ok=False)
        except FileExistsError:
            raise InputError(f"Two files are called {name}. Add them one at a time.") from None
        except (OSError, UnicodeError):
            raise InputError(f"The name {name!r} cannot be stored. Shorten it.") from None
        return path

    def _append(self, data: memoryview) -> None:
        while self._awaited and (data or not self._awaited[0][1]):
            path, missing = self._awaited[0]
            with path.open("ab") as file:
                count = file.write(data[:missing])
            data = data[count:]
            self._awaited[0] = path, missing - count
            if count == missing:
                self._awaited.popleft()
        if data:
            raise InputError("A file grew while it was being sent. Add it again.")


def _entries(line: bytearray) -> list[tuple[str, int]]:
    try:
        return [(str(name), max(0, int(size))) for name, size in json.loads(line)]
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise InputError("The upload does not begin with a list of its files.") from None
