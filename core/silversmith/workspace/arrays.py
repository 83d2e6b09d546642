"""Immutable arrays and files, each named by the SHA-256 of its content.

Storing takes two steps, so that the slow one holds no lock::

    staged = arrays.stage(mask)
    with project.write() as db:
        db.insert("results", mask=arrays.keep(db, staged))

The column must be declared ``TEXT REFERENCES arrays``. The file then lives exactly as long as
some row refers to it. Files enter and leave the store only under the database's write lock, so
storing and removing the same content cannot cross.
"""

import io
import json
import math
import sqlite3
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import xarray as xr
from numpy.lib import format as npy
from numpy.typing import NDArray

from silversmith.workspace.database import Database, Transaction
from silversmith.workspace.errors import NotFoundError
from silversmith.workspace.files import Staged, read_blocks

# Each mapping holds a file descriptor, which small arrays are not worth.
_SMALLEST_MAPPED_BYTES = 1 << 20


class ArrayStore:
    """The arrays of one workspace. Whoever has a key may read; keys come from checked rows."""

    def __init__(self, folder: Path, scratch: Path, database: Database) -> None:
        self.folder = folder
        self._scratch = scratch
        self._database = database
        database.before_commit.append(self._drop_released)

    def stage(self, content: xr.DataArray | NDArray[Any] | bytes | Path) -> Staged:
        """Write an array, or a copy of some bytes or a file, ready for `keep`.

        A DataArray keeps its coordinates, and its attrs as JSON does, but not its name.
        """
        if isinstance(content, Path):
            return Staged(self._scratch, read_blocks(content))
        return Staged(self._scratch, [content] if isinstance(content, bytes) else _encode(content))

    def keep(self, db: Transaction, staged: Staged) -> str:
        """Store staged content and return its key, for a row of this transaction to refer to."""
        db.execute("INSERT OR IGNORE INTO arrays VALUES (?, ?)", (staged.key, staged.size))
        db.insert("released_arrays", key=staged.key)
        db.afterwards.append(partial(self._remove_unlisted, [staged.key]))
        staged.move_to(self.path(staged.key))
        return staged.key

    def load(self, key: str, *, name: str | None = None) -> xr.DataArray:
        """Return a stored DataArray, with values as `values` gives them."""
        with self._open(key) as file:
            values = _read_values(file)
            layout = json.load(file)
        coords = {
            label: (coord["dims"], np.array(coord["data"], coord["dtype"]))
            for label, coord in layout["coords"].items()
        }
        return xr.DataArray(values, coords, layout["dims"], name, layout["attrs"])

    def values(self, key: str) -> NDArray[Any]:
        """Return the values of a stored array.

        Large ones are memory-mapped, so this takes no time and every user shares one copy.
        Changing the result changes neither the store nor anyone else's result.
        """
        with self._open(key) as file:
            return _read_values(file)

    def read_bytes(self, key: str) -> bytes:
        """Return stored bytes, or the content of a stored file."""
        with self._open(key) as file:
            return file.read()

    def path(self, key: str) -> Path:
        """Return where the content lies, to be read and never changed."""
        if not (len(key) == 64 and key.isalnum()):
            raise NotFoundError("array")
        return self.folder / key[:2] / key

    def listed(self) -> set[str]:
        """Return the keys of everything that is stored."""
        with self._database.read() as db:
            return {key for (key,) in db.execute("SELECT key FROM arrays")}

    def sweep(self, *, process: int | None = None) -> None:
        """Remove the files that no row lists, and those that a dead `process` had staged."""
        for path in self._scratch.glob(f"{process}-*") if process else ():
            path.unlink()
        found = {path.name for path in self.folder.glob(f"??/{'[0-9a-f]' * 64}")}
        self._remove_unlisted(found - self.listed())

    def _open(self, key: str) -> IO[bytes]:
        try:
            return self.path(key).open("rb")
        except FileNotFoundError:
            raise NotFoundError("array") from None

    def _drop_released(self, db: Transaction) -> None:
        query = "SELECT DISTINCT key FROM released_arrays WHERE key IS NOT NULL"
        dropped = []
        for (key,) in db.execute(query).fetchall():
            try:
                db.execute("DELETE FROM arrays WHERE key = ?", (key,))
            except sqlite3.IntegrityError:
                continue  # Some row still refers to it.
            dropped.append(key)
        db.execute("DELETE FROM released_arrays WHERE true")
        if dropped:
            db.afterwards.append(partial(self._remove_unlisted, dropped))

    def _remove_unlisted(self, keys: Iterable[str]) -> None:
        with self._database.write() as db:
            for key in keys:
                if not db.value("SELECT 1 FROM arrays WHERE key = ?", key):
                    self.path(key).unlink(missing_ok=True)


def _encode(array: xr.DataArray | NDArray[Any]) -> Iterator[bytes | memoryview]:
    """Yield a .npy file, followed for a DataArray by its layout in JSON, which NumPy ignores."""
    values = np.asarray(array, order="C")
    header = io.BytesIO()
    npy.write_array_header_2_0(header, npy.header_data_from_array_1_0(values))
    yield header.getvalue()
    yield values.reshape(-1).view(np.uint8).data
    if isinstance(array, xr.DataArray):
        coords = {
            label: {"dims": coord.dims, "data": coord.values, "dtype": coord.dtype.str}
            for label, coord in array.coords.variables.items()
        }
        layout = {"dims": array.dims, "coords": coords, "attrs": array.attrs}
        yield json.dumps(layout, sort_keys=True, default=lambda value: value.tolist()).encode()


def _read_values(file: IO[bytes]) -> NDArray[Any]:
    """Read a .npy array, and leave the file at its end."""
    npy.read_magic(file)
    shape, _, dtype = npy.read_array_header_2_0(file)
    start, size = file.tell(), math.prod(shape) * dtype.itemsize
    if size < _SMALLEST_MAPPED_BYTES:
        return np.frombuffer(bytearray(file.read(size)), dtype).reshape(shape)
    # Copy-on-write rather than read-only, for which numba would compile every kernel again.
    values = np.memmap(file, dtype, "c", start, shape)
    file.seek(start + size)
    return np.asarray(values)
