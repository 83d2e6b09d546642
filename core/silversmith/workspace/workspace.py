"""Opening a workspace folder, and claiming it for one server."""

import fcntl
import os
import secrets
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Self

from silversmith.errors import InputError
from silversmith.workspace.arrays import ArrayStore
from silversmith.workspace.database import Database
from silversmith.workspace.schema import migrate, pending_migrations

DATABASE_FILE = "silversmith.sqlite"


class Workspace:
    """A folder with one database and the arrays that it refers to.

    Any number of threads and processes may use it at once; one of them may be its server.

    Parameters
    ----------
    root : path
        The folder. Only its owner can open it afterwards.
    create : bool
        Whether to start a new workspace if the folder is missing or empty.
    upgrade : bool
        Whether to bring the format of an older workspace up to date.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
    ...     workspace.secret("cookie") == workspace.secret("cookie")
    True
    """

    def __init__(
        self, root: str | os.PathLike[str], *, create: bool = True, upgrade: bool = True
    ) -> None:
        self.root = Path(root).expanduser().resolve()
        #: For temporary files: private, on the arrays' disk, and emptied when a server starts.
        self.scratch = self.root / "scratch"
        self.database = Database(self.root / DATABASE_FILE)
        self.arrays = ArrayStore(self.root / "arrays", self.scratch, self.database)
        #: Set when this process changes the queue, so that its runner need not wait to poll.
        self.jobs_changed = threading.Event()
        try:
            self._open(create=create, upgrade=upgrade)
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(
                f"The workspace {self.root} cannot be opened: {error}. Check that the folder is "
                "yours and writable; if it is damaged, restore a backup."
            ) from error
        finally:
            self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the database file. Everything is already saved."""
        self.database.close()

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Be the only server of this workspace, and clear away what a crash left behind."""
        where = self.setting("url") or "that server"
        with self._server_lock(f"Use {where}, stop it, or choose another workspace."):
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(mode=0o700, exist_ok=True)
            self.arrays.sweep()
            yield

    def secret(self, name: str) -> str:
        """Return a random secret of this workspace, which is made on first use."""
        with self.database.write():
            if self.setting(f"secret:{name}") is None:
                self.set_setting(f"secret:{name}", secrets.token_urlsafe(32))
            return str(self.setting(f"secret:{name}"))

    def setting(self, name: str) -> Any:
        """Return a value that holds for the whole workspace, or None if it is not set."""
        with self.database.read() as db:
            return db.value("SELECT value FROM settings WHERE name = ?", name)

    def set_setting(self, name: str, value: str | float) -> None:
        """Set a value that holds for the whole workspace."""
        with self.database.write() as db:
            db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))

    def _open(self, *, create: bool, upgrade: bool) -> None:
        if not self.database.path.exists():
            if not create:
                raise InputError(f"There is no workspace at {self.root}. Check the path.")
            self._create()
        pending = pending_migrations(self.database)
        if self.root.stat().st_mode & 0o077:
            self.root.chmod(0o700)
        for folder in (self.scratch, self.arrays.folder):
            folder.mkdir(mode=0o700, exist_ok=True)
        if pending and upgrade:
            # A running server of an older version must not have its tables changed under it.
            is_new = 1 in pending
            with nullcontext() if is_new else self._server_lock("Stop it before upgrading."):
                migrate(self.database)

    def _create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        names = {path.name for path in self.root.iterdir()} - {"lost+found"}
        if names and DATABASE_FILE not in names:
            raise InputError(
                f"{self.root} holds other files and is not a workspace. "
                "Choose a new or empty folder."
            )
        with suppress(FileExistsError):
            self.database.path.touch(mode=0o600, exist_ok=False)

    @contextmanager
    def _server_lock(self, remedy: str) -> Iterator[None]:
        # The system frees the lock when its holder dies, so it is never stale.
        descriptor = os.open(self.root / "server.lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"Another server is using the workspace {self.root}. {remedy}"
                ) from None
            yield
        finally:
            os.close(descriptor)
