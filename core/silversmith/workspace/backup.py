"""Copying a workspace while it is in use. A backup is itself a workspace folder."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from silversmith.errors import InputError
from silversmith.progress import Progress, silent
from silversmith.workspace import audit
from silversmith.workspace.errors import naming_full_disk
from silversmith.workspace.files import sync
from silversmith.workspace.integrity import database_faults
from silversmith.workspace.workspace import Workspace


def back_up(
    workspace: Workspace, destination: str | os.PathLike[str], *, progress: Progress = silent
) -> None:
    """Copy a workspace, as it is at one moment, to a new folder.

    The folder appears only once it is complete and every array has matched its hash. Users wait
    only while the database file is copied.
    """
    _copy(workspace, Path(destination), "backup", progress)
    with workspace.database.write() as db:
        audit.record(db, audit.COMMAND_LINE, "export", "backup")


def restore(
    backup: str | os.PathLike[str],
    destination: str | os.PathLike[str],
    *,
    progress: Progress = silent,
) -> None:
    """Make a new workspace from a backup, which is checked on the way and left as it is."""
    with Workspace(backup, create=False, upgrade=False) as source:
        _copy(source, Path(destination), "restore", progress)


def _copy(source: Workspace, destination: Path, action: str, progress: Progress) -> None:
    destination = destination.expanduser().resolve()
    if destination.is_relative_to(source.root):
        raise InputError(f"{destination} lies inside {source.root}. Choose a folder outside it.")
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise InputError(f"{destination} is not empty, and is never overwritten. Choose a new one.")
    destination.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(".partial", f"{destination.name}.", destination.parent))
    try:
        with naming_full_disk():
            _fill(source, partial, action, progress)
        partial.replace(destination)
        sync(destination.parent)
    except sqlite3.DatabaseError as error:
        raise _damaged(source, f"The database says: {error}.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _fill(source: Workspace, folder: Path, action: str, progress: Progress) -> None:
    with Workspace(folder, upgrade=False) as copy:
        # The second round fetches what was added during the first, to leave little for the last.
        for _ in range(2):
            keys = _not_yet_copied(source, copy)
            for done, key in enumerate(keys, 1):
                with suppress(FileNotFoundError):  # Deleted since it was listed.
                    _copy_array(source, copy, key)
                progress(done, len(keys))
        # Nothing is committed while a read is open, so no array comes or goes.
        with source.database.read() as db:
            for key in _not_yet_copied(source, copy):
                if not source.arrays.path(key).exists():
                    raise _damaged(source, f"The array {key} is missing.")
                _copy_array(source, copy, key)
            with closing(sqlite3.connect(copy.database.path)) as duplicate:
                db.backup(duplicate)
        if faults := database_faults(copy):
            raise _damaged(source, faults[0])
        copy.arrays.sweep()
        with copy.database.write() as db:
            # A restore must not bring back sign-ins and links that have been ended since.
            db.execute("DELETE FROM sign_ins")
            db.execute("DELETE FROM invitations")
            audit.record(db, audit.COMMAND_LINE, action)
    sync(folder)


def _not_yet_copied(source: Workspace, copy: Workspace) -> list[str]:
    return [key for key in source.arrays.listed() if not copy.arrays.path(key).exists()]


def _copy_array(source: Workspace, copy: Workspace, key: str) -> None:
    staged = copy.arrays.stage(source.arrays.path(key))
    if staged.key != key:
        raise _damaged(source, f"The array {key} has changed.")
    staged.move_to(copy.arrays.path(key))


def _damaged(source: Workspace, fault: str) -> InputError:
    return InputError(
        f"{source.root} is damaged, so nothing was copied. {fault} Keep your earlier backups, "
        "and list all faults with `silversmith backup --check FOLDER`."
    )
