"""The server's own folders, from which users may read what an administrator has allowed."""

import os
from pathlib import Path

from silversmith.errors import InputError
from silversmith.workspace.database import Transaction
from silversmith.workspace.errors import AccessError
from silversmith.workspace.project import Project


class Folders:
    """The server's files as a project's member may see them."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def allowed(self) -> list[Path]:
        """Return the allowed folders."""
        with self._project.read() as db:
            return allowed_folders(db)

    def resolve(self, path: str | os.PathLike[str]) -> Path:
        """Return where `path` really leads, if that is allowed.

        Pass each file through this just before reading it: a link in an allowed folder may
        lead out of it. The workspace itself is never allowed, as it holds every project.
        """
        allowed, real = self.allowed(), real_path(path)
        inside = any(real.is_relative_to(folder) for folder in allowed)
        if not inside or real.is_relative_to(self._project.workspace.root):
            raise AccessError(
                f"{path} is not in a server folder that you may read. Upload the files, or ask "
                "an administrator to allow their folder."
            )
        return real


def allowed_folders(db: Transaction) -> list[Path]:
    """Return the allowed folders, without checking who asks."""
    return [Path(path) for (path,) in db.execute("SELECT path FROM allowed_folders ORDER BY path")]


def real_path(path: str | os.PathLike[str]) -> Path:
    """Return a full path without links. A relative one would depend on how the server started."""
    if not Path(path).is_absolute() or "\0" in os.fspath(path):
        raise InputError(f"{os.fspath(path)!r} is not a full path. Give one that starts with /.")
    return Path(os.path.realpath(path))
