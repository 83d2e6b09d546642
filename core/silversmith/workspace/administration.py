"""What an administrator may do: manage accounts, projects' members, folders and jobs."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from silversmith.errors import InputError
from silversmith.workspace import audit
from silversmith.workspace.credentials import digest, hash_password, new_token
from silversmith.workspace.database import Transaction
from silversmith.workspace.folders import allowed_folders, real_path
from silversmith.workspace.jobs.limits import gigabytes
from silversmith.workspace.jobs.queue import cancel_job
from silversmith.workspace.jobs.status import UNFINISHED, JobStatus
from silversmith.workspace.names import clean_name
from silversmith.workspace.projects import ProjectInfo, admit, dismiss, members_of
from silversmith.workspace.settings import INVITATION_LIFE, RESET_LIFE, SMALLEST_MEMORY_BUDGET
from silversmith.workspace.signin import end_sign_ins, forget_credentials
from silversmith.workspace.users import Role, User, Users, fold_name
from silversmith.workspace.workspace import Workspace

_USERS = """
    SELECT *, CASE
        WHEN NOT active THEN 'revoked'
        WHEN is_local OR password_hash IS NOT NULL OR id IN (SELECT user_id FROM identities)
            THEN 'active'
        WHEN id IN (SELECT user_id FROM invitations WHERE expires > ?) THEN 'invited'
        ELSE 'link expired'
    END AS status FROM users ORDER BY folded_name
"""


class Administration:
    """The powers of one administrator. Each call checks the role, and each change is audited.

    Parameters
    ----------
    workspace
        What is administered.
    user
        Who acts. None stands for the command line, whose user owns the files anyway.
    """

    def __init__(self, workspace: Workspace, user: User | None) -> None:
        self._workspace = workspace
        self._users = Users(workspace)
        self._user = user

    def users(self) -> dict[User, str]:
        """Return all users by name, with "active", "invited", "link expired" or "revoked"."""
        with self._read() as db:
            return {User.from_row(row): row["status"] for row in db.execute(_USERS, (time.time(),))}

    def enable_accounts(self, name: str, password: str) -> User:
        """Make the first administrator, who takes over all work so far. It cannot be undone."""
        name, password_hash = clean_name(name, "user"), hash_password(password)
        query = """
            UPDATE users SET name = ?, folded_name = ?, password_hash = ?, is_local = 0 WHERE id = ?
        """
        with self._write("enable accounts", name) as db:
            local = self._users.local()
            end_sign_ins(db, local.id)
            db.execute(query, (name, fold_name(name), password_hash, local.id))
            return self._users.get(local.id)

    def invite(self, name: str, role: Role) -> str:
        """Make an account, and return the token of the single-use link that opens it."""
        name, role = clean_name(name, "user"), Role(role)
        with self._write("invite", f"{name} as {role}") as db:
            if not self._users.have_accounts():
                raise InputError(
                    "This workspace has no accounts yet. Make its first administrator with "
                    "`silversmith user add NAME`."
                )
            if existing := self._users.named(name):
                raise InputError(
                    f"There is already a user {existing.name}. Choose another name, or reset "
                    "that account for a new link."
                )
            user_id = db.insert("users", name=name, folded_name=fold_name(name), role=role.value)
            return _new_link(db, user_id, INVITATION_LIFE)

    def reset(self, user_id: int) -> str:
        """Void a user's password, identity and sign-ins, and return the token of a new link."""
        with self._change_account("reset", user_id) as db:
            if not (user := self._users.get(user_id)).active:
                raise InputError(f"{user.name} has been revoked. Reinstate the account first.")
            forget_credentials(db, user_id)
            return _new_link(db, user_id, RESET_LIFE)

    def revoke(self, user_id: int) -> None:
        """Lock a user out at once, and cancel their jobs. Their work stays in its projects."""
        with self._change_account("revoke", user_id) as db:
            end_sign_ins(db, user_id)
            db.execute("UPDATE users SET active = 0 WHERE id = ?", (user_id,))
            for job in self.jobs():
                if job.user_id == user_id:
                    cancel_job(self._workspace, job.id)

    def reinstate(self, user_id: int) -> None:
        """Let a revoked user sign in again."""
        with self._change_account("reinstate", user_id) as db:
            db.execute("UPDATE users SET active = 1 WHERE id = ?", (user_id,))

    def set_role(self, user_id: int, role: Role) -> None:
        """Change a user's role. They are signed out, so that no open page keeps the old one."""
        with self._change_account(f"make {Role(role)}", user_id) as db:
            db.execute("DELETE FROM sign_ins WHERE user_id = ?", (user_id,))
            db.execute("UPDATE users SET role = ? WHERE id = ?", (Role(role).value, user_id))

    def projects(self) -> dict[ProjectInfo, list[User]]:
        """Return every project with its members. To see its data, an administrator must join."""
        with self._read() as db:
            rows = db.execute("SELECT id, name FROM projects ORDER BY id").fetchall()
            return {ProjectInfo(*row): members_of(db, row["id"]) for row in rows}

    def add_member(self, project_id: int, user_id: int) -> None:
        """Add a user to any project."""
        with self._write("add member", self._name_of(user_id), project_id) as db:
            db.one("project", "SELECT 1 FROM projects WHERE id = ?", project_id)
            admit(db, project_id, self._users.get(user_id))

    def remove_member(self, project_id: int, user_id: int) -> None:
        """Remove a user from any project."""
        with self._write("remove member", self._name_of(user_id), project_id) as db:
            dismiss(db, project_id, user_id)

    def folders(self) -> list[Path]:
        """Return the server's folders from which researchers may read."""
        with self._read() as db:
            return allowed_folders(db)

    def allow_folder(self, path: str | os.PathLike[str]) -> None:
        """Let every researcher read the files in and below a folder of the server."""
        with self._read():
            folder = real_path(path)
        if not folder.is_dir():
            raise InputError(f"{path} is not a folder on the server. Check the path.")
        with self._write("allow folder", str(folder)) as db:
            db.execute("INSERT OR IGNORE INTO allowed_folders VALUES (?)", (str(folder),))

    def forbid_folder(self, path: str | os.PathLike[str]) -> None:
        """Withdraw one of `folders`."""
        with self._write("forbid folder", str(path)) as db:
            query = "DELETE FROM allowed_folders WHERE path IN (?, ?)"
            if not db.execute(query, (str(path), str(real_path(path)))).rowcount:
                raise InputError(f"{path} is not in the list of allowed folders. Check the path.")

    def jobs(self) -> list[JobStatus]:
        """Return everyone's unfinished jobs, oldest first."""
        with self._read() as db:
            rows = db.execute(f"SELECT * FROM jobs WHERE {UNFINISHED} ORDER BY id")
            return list(map(JobStatus.from_row, rows))

    def cancel_job(self, job_id: int) -> None:
        """Cancel anyone's job."""
        with self._write("cancel", f"job {job_id}"):
            cancel_job(self._workspace, job_id)

    def set_memory_budget(self, size: int) -> None:
        """Set the bytes that all running jobs may use together."""
        with self._write("set memory budget", gigabytes(size)):
            if not size >= SMALLEST_MEMORY_BUDGET:
                raise InputError(
                    f"Jobs cannot run in {gigabytes(size)}. "
                    f"Allow at least {gigabytes(SMALLEST_MEMORY_BUDGET)}."
                )
            self._workspace.set_setting("memory_budget", size)

    def audit_log(self, limit: int | None = None) -> list[audit.AuditEntry]:
        """Return the audit log, newest first."""
        with self._read() as db:
            return audit.latest_entries(db, limit)

    def _name_of(self, user_id: int) -> str:
        with self._read():
            return self._users.get(user_id).name

    @contextmanager
    def _read(self) -> Iterator[Transaction]:
        with self._workspace.database.read() as db:
            if self._user is not None:
                self._users.require(self._user, Role.ADMINISTRATOR)
            yield db

    @contextmanager
    def _write(
        self, action: str, subject: str, project: int | None = None
    ) -> Iterator[Transaction]:
        with self._workspace.database.write() as db, self._read():
            yield db
            actor = audit.COMMAND_LINE if self._user is None else self._user.name
            audit.record(db, actor, action, subject, project)

    @contextmanager
    def _change_account(self, action: str, user_id: int) -> Iterator[Transaction]:
        with self._write(action, self._name_of(user_id)) as db:
            if not self._users.have_accounts() or (self._user and self._user.id == user_id):
                raise InputError("This is your own account. Ask another administrator.")
            yield db
            if not db.value("SELECT 1 FROM users WHERE active AND role = 'administrator'"):
                raise InputError("This is the last administrator. Appoint another one first.")


def _new_link(db: Transaction, user_id: int, life: timedelta) -> str:
    token, expires = new_token(), time.time() + life.total_seconds()
    db.insert("invitations", digest=digest(token), user_id=user_id, expires=expires)
    return token
