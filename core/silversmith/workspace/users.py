"""The people of a workspace, and their roles."""

import sqlite3
import unicodedata
from dataclasses import dataclass
from typing import Self

from silversmith.workspace.errors import AccessError
from silversmith.workspace.names import one_line
from silversmith.workspace.settings import Role
from silversmith.workspace.workspace import Workspace

__all__ = ["Role", "User", "Users", "fold_name"]


@dataclass(frozen=True)
class User:
    """A user as they were when looked up. Access is always checked afresh, by `id`."""

    id: int
    name: str
    role: Role
    active: bool

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        """Return the user in a row of the ``users`` table."""
        return cls(row["id"], row["name"], Role(row["role"]), bool(row["active"]))


def fold_name(name: str) -> str:
    """Return the form in which two spellings of one user name are equal."""
    return unicodedata.normalize("NFKC", one_line(name)).casefold()


class Users:
    """Looks users up."""

    def __init__(self, workspace: Workspace) -> None:
        self._database = workspace.database

    def have_accounts(self) -> bool:
        """Return whether signing in is required. Once it is, it stays so."""
        with self._database.read() as db:
            return not db.value("SELECT 1 FROM users WHERE is_local")

    def local(self) -> User:
        """Return the one person who uses a workspace that has no accounts."""
        with self._database.read() as db:
            row = db.execute("SELECT * FROM users WHERE is_local").fetchone()
        if row is None:
            raise AccessError("This workspace has accounts. Sign in.")
        return User.from_row(row)

    def get(self, user_id: int) -> User:
        """Return a user by id."""
        with self._database.read() as db:
            return User.from_row(db.one("user", "SELECT * FROM users WHERE id = ?", user_id))

    def named(self, name: str) -> User | None:
        """Return the user of that name, in any letter case."""
        with self._database.read() as db:
            query = "SELECT * FROM users WHERE folded_name = ?"
            row = db.execute(query, (fold_name(name),)).fetchone()
        return None if row is None else User.from_row(row)

    def require(self, user: User, *roles: Role) -> None:
        """Refuse unless `user` is active and has one of `roles` at this moment."""
        current = self.get(user.id)
        if not current.active:
            raise AccessError("Your account has been revoked. Ask an administrator.")
        if current.role not in roles:
            raise AccessError(f"A {current.role} may not do this. Ask an administrator.")
