"""Finding damage in a workspace."""

import hashlib
import sqlite3
from contextlib import suppress

from silversmith.progress import Progress, silent
from silversmith.workspace.workspace import Workspace


def find_damage(workspace: Workspace, *, progress: Progress = silent) -> list[str]:
    """Check the database and every array's content, and describe each fault. A server may run."""
    if faults := database_faults(workspace):
        return faults
    keys = workspace.arrays.listed()
    for done, key in enumerate(keys, 1):
        if _fault(workspace, key):
            # Under the write lock, an array that was merely deleted meanwhile is not listed.
            with workspace.database.write() as db:
                listed = db.value("SELECT 1 FROM arrays WHERE key = ?", key)
                if listed and (fault := _fault(workspace, key)):
                    faults.append(f"The array {key} {fault}.")
        progress(done, len(keys))
    return faults


def database_faults(workspace: Workspace) -> list[str]:
    """Describe each fault of the database file and of the references between its rows."""
    try:
        with workspace.database.read() as db:
            lines = [line for (line,) in db.execute("PRAGMA integrity_check") if line != "ok"]
            lines += [
                f"row {row} of {table} refers to a missing row of {parent}"
                for table, row, parent, _ in db.execute("PRAGMA foreign_key_check")
            ]
    except sqlite3.DatabaseError as error:
        lines = [str(error)]
    return [f"The database is damaged: {line}." for line in lines]


def _fault(workspace: Workspace, key: str) -> str | None:
    with suppress(FileNotFoundError), workspace.arrays.path(key).open("rb") as file:
        return None if hashlib.file_digest(file, "sha256").hexdigest() == key else "has changed"
    return "is missing"
