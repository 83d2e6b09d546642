"""Who a reader is, and the one trial that they may reach at a time."""

import sqlite3
from dataclasses import dataclass
from typing import Self

from silversmith.workspace.credentials import digest
from silversmith.workspace.database import Transaction
from silversmith.workspace.errors import AccessError
from silversmith.workspace.project import Project
from silversmith.workspace.users import Role, User
from silversmith.workspace.workspace import Workspace

_READERS = """
    SELECT readers.*, project_id, state, studies.name AS study
    FROM readers JOIN studies ON studies.id = study_id WHERE NOT revoked
"""
_NO_ACCOUNT = User(0, "reader", Role.READER, active=True)


@dataclass(frozen=True)
class Pass:
    """What a reader shows with each request. It is checked in every transaction."""

    condition: str
    values: tuple[object, ...]

    @classmethod
    def of_link(cls, token: str) -> Self:
        return cls("link = ?", (digest(token),))

    @classmethod
    def of_account(cls, user: User, reader_id: int) -> Self:
        return cls("user_id = ? AND readers.id = ?", (user.id, reader_id))

    def holder(self, db: Transaction) -> sqlite3.Row:
        """Return the reader, with the ``study``'s name, ``state`` and ``project_id``."""
        query = f"{_READERS} AND {self.condition}"
        row: sqlite3.Row | None = db.execute(query, self.values).fetchone()
        if row is None:
            raise AccessError("This link no longer works. Ask whoever invited you for a new one.")
        return row

    def participant(self, db: Transaction) -> sqlite3.Row:
        """Return the `holder`, if they may work on the study now."""
        reader = self.holder(db)
        if reader["withdrawn"] is not None:
            raise AccessError("You have withdrawn from this study.")
        if reader["state"] != "open":
            raise AccessError("This study is closed.")
        return reader


class TrialProject(Project):
    """The project for one trial's editor. It works only while that trial is being read.

    Whoever is given it must reach nothing but the trial's own segmentation through it.
    """

    def __init__(self, workspace: Workspace, shown: Pass, project_id: int, position: int) -> None:
        super().__init__(workspace, _NO_ACCOUNT, project_id)
        self._pass, self._position = shown, position

    def _check_access(self, db: Transaction) -> None:
        query = "SELECT status FROM trials WHERE reader_id = ? AND position = ?"
        if db.value(query, self._pass.participant(db)["id"], self._position) != "reading":
            raise AccessError("This trial is not being read now. Reload the page.")


def studies_read_by(workspace: Workspace, user: User) -> dict[int, str]:
    """Return the names of the studies that an account reads, by its id as a reader in each."""
    with workspace.database.read() as db:
        found = db.execute(f"{_READERS} AND user_id = ? ORDER BY readers.id", (user.id,))
        return {row["id"]: row["study"] for row in found}
