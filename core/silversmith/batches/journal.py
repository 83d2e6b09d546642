"""The file of finished cases that lets an interrupted batch resume."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

_SYNC_SECONDS = 1.0


class Journal(Mapping[str, Any]):
    """A mapping from a case's key to its result, kept as one JSON line per case.

    Results stay on disk until they are asked for, which may be after closing. A key that is added
    again takes the later value. Killing the program loses nothing, and a power cut only the last
    moments.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with Journal(Path(folder) / "journal.jsonl") as journal:
    ...         journal.add("007", {"dice": 0.9})
    ...         journal["007"]
    {'dice': 0.9}
    """

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path.absolute()
        self._offsets: dict[str, int] = {}
        end = 0
        for key, _, after in read_entries(path):
            self._offsets[key], end = end, after
        self._file = path.open("a+b")
        self._file.truncate(end)
        self._synced = time.monotonic()

    def add(self, key: str, result: object) -> None:
        """Record a JSON value."""
        line = json.dumps({"key": key, "result": result}, separators=(",", ":")).encode() + b"\n"
        self._file.write(line)
        self._file.flush()
        self._offsets[key] = self._file.tell() - len(line)
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def __getitem__(self, key: str) -> Any:
        with self._path.open("rb") as file:
            file.seek(self._offsets[key])
            return _parse(file.readline())[1]

    def __contains__(self, key: object) -> bool:
        return key in self._offsets

    def __iter__(self) -> Iterator[str]:
        return iter(self._offsets)

    def __len__(self) -> int:
        return len(self._offsets)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.fsync(self._file.fileno())
        self._file.close()


def read_entries(path: Path) -> Iterator[tuple[str, Any, int]]:
    """Yield ``(key, result, next offset)`` from a journal.

    Reading stops at a line that was cut short; its case simply runs again.
    """
    if not path.exists():
        return
    with path.open("rb") as file:
        offset = 0
        for line in file:
            if not line.endswith(b"\n"):
                return
            try:
                key, result = _parse(line)
            except ValueError:
                return
            offset += len(line)
            yield key, result, offset


def _parse(line: bytes) -> tuple[str, Any]:
    entry = json.loads(line)
    return entry["key"], entry["result"]
