"""The handle through which one user reaches one project's data."""

from collections.abc import Iterator
from contextlib import contextmanager

from silversmith.workspace import audit
from silversmith.workspace.database import Transaction
from silversmith.workspace.errors import AccessError
from silversmith.workspace.users import User
from silversmith.workspace.workspace import Workspace

_IS_MEMBER = """
    SELECT 1 FROM members JOIN users ON users.id = user_id
    WHERE project_id = ? AND user_id = ? AND active AND role != 'reader'
"""


class Project:
    """One project as one user sees it.

    Every transaction checks first that the user is still a member, so a handle that an open
    page holds stops working when access is taken away. Stores such as `Scans` are built on it,
    and limit each query to ``project_id = project.id``.
    """

    def __init__(self, workspace: Workspace, user: User, project_id: int) -> None:
        self.workspace = workspace
        self.arrays = workspace.arrays
        self.user = user
        self.id = project_id

    @property
    def name(self) -> str:
        """The project's present name."""
        with self.read() as db:
            return str(db.value("SELECT name FROM projects WHERE id = ?", self.id))

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """Open a consistent view, if the user has access."""
        with self.workspace.database.read() as db:
            self._check_access(db)
            yield db

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Open an all-or-nothing change, if the user has access."""
        with self.workspace.database.write() as db:
            self._check_access(db)
            yield db

    def audit(self, action: str, subject: str) -> None:
        """Record an `action` such as ``"export"`` or ``"delete"``.

        The `subject` names things by id (``"scan 12"``), as names may identify patients and the
        log outlives them.
        """
        with self.write() as db:
            audit.record(db, self.user.name, action, subject, self.id)

    def _check_access(self, db: Transaction) -> None:
        if not db.value(_IS_MEMBER, self.id, self.user.id):
            raise AccessError("You have no access to this project. Ask a member to add you.")
