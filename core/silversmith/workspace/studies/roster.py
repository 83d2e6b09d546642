"""A study's readers, as its staff see them: inviting, revoking, watching and reopening."""

import sqlite3
import time
from dataclasses import asdict, dataclass
from itertools import count

from silversmith.errors import InputError
from silversmith.studies.schedule import schedule
from silversmith.studies.settings import READERS
from silversmith.studies.timing import Kind
from silversmith.studies.trials import Status, Trial, check_reopening, current_trial, opens_at
from silversmith.workspace.credentials import digest, new_token
from silversmith.workspace.database import Transaction
from silversmith.workspace.names import clean_name, one_line
from silversmith.workspace.project import Project
from silversmith.workspace.studies import rows
from silversmith.workspace.studies.store import Studies
from silversmith.workspace.users import User, Users


@dataclass(frozen=True)
class Reader:
    """A reader and their progress.

    Attributes
    ----------
    name
        Known to the study's staff alone.
    user_id
        The account by which they come in, if not by a link.
    resumes
        When their washout ends, if they are in one.
    """

    id: int
    pseudonym: str
    name: str
    user_id: int | None
    revoked: bool
    consented: bool
    withdrawn: bool
    trials: tuple[Trial, ...]
    resumes: float | None

    @property
    def done(self) -> int:
        return sum(trial.status is Status.DONE for trial in self.trials)


@dataclass(frozen=True)
class Invitation:
    """A new reader, and the token of their link, which is stored nowhere. An account needs none."""

    reader_id: int
    pseudonym: str
    token: str | None


class Roster:
    """The readers of one study."""

    def __init__(self, project: Project, study_id: int) -> None:
        self._project = project
        self._study_id = study_id

    def all(self) -> list[Reader]:
        """Return the readers in the order of their invitation."""
        query = "SELECT * FROM readers WHERE study_id = ? ORDER BY id"
        with self._project.read() as db:
            washout = self._study().design.washout
            found = db.execute(query, (self._study_id,)).fetchall()
            return [_reader(row, rows.trials_of(db, row["id"]), washout) for row in found]

    def accounts(self) -> list[User]:
        """Return the accounts with the role of reader that could still be invited."""
        query = """
            SELECT * FROM users WHERE active AND role = 'reader' AND NOT EXISTS
            (SELECT 1 FROM readers WHERE study_id = ? AND user_id = users.id) ORDER BY folded_name
        """
        with self._project.read() as db:
            return [User.from_row(row) for row in db.execute(query, (self._study().id,))]

    def invite(self, name: str) -> Invitation:
        """Add a reader who comes in by a personal link."""
        with self._project.write() as db:
            reader = self._seat(db, clean_name(name, "reader"), None)
            return Invitation(reader["id"], reader["pseudonym"], _new_link(db, reader["id"]))

    def invite_account(self, user_id: int) -> Invitation:
        """Add a reader who comes in by signing in, unless they are one already."""
        query = "SELECT * FROM readers WHERE study_id = ? AND user_id = ?"
        with self._project.write() as db:
            name = Users(self._project.workspace).get(user_id).name
            reader = db.execute(query, (self._study().id, user_id)).fetchone()
            reader = reader or self._seat(db, name, user_id)
            return Invitation(reader["id"], reader["pseudonym"], None)

    def revoke(self, reader_id: int) -> None:
        """Lock a reader out at once. Their work and their seat stay."""
        with self._project.write() as db:
            reader = self._row(db, reader_id)
            db.execute("UPDATE readers SET revoked = 1, link = NULL WHERE id = ?", (reader_id,))
            self._note(db, f"revoked the access of {reader['pseudonym']}")

    def renew(self, reader_id: int) -> Invitation:
        """Let a reader in again. One who has no account gets a new link, which voids the old."""
        with self._project.write() as db:
            reader = self._participant(db, reader_id)
            db.execute("UPDATE readers SET revoked = 0 WHERE id = ?", (reader_id,))
            self._note(db, f"renewed the access of {reader['pseudonym']}")
            token = None if reader["user_id"] else _new_link(db, reader_id)
            return Invitation(reader_id, reader["pseudonym"], token)

    def withdraw(self, reader_id: int, *, erase: bool) -> None:
        """Record that a reader has left. The next one to be invited takes their seat."""
        with self._project.write() as db:
            rows.withdraw(db, self._row(db, reader_id), self._project.user.name, erase=erase)
            if erase:
                self._project.audit("delete", f"reader {reader_id} of study {self._study_id}")

    def reopen(self, reader_id: int, position: int, reason: str) -> None:
        """Hand a submitted trial back to its reader. It stands until they submit again."""
        if not one_line(reason):
            raise InputError("Reopening a trial needs a reason. Give one for the study's log.")
        with self._project.write() as db:
            reader, trial = (
                self._participant(db, reader_id),
                rows.trial_row(db, reader_id, position),
            )
            check_reopening(rows.trial_from(trial), rows.trials_of(db, reader_id))
            rows.obey(db, trial, Kind.REOPEN, time.time())
            self._note(db, f"reopened trial {position + 1} of {reader['pseudonym']}", reason)

    def _seat(self, db: Transaction, name: str, user_id: int | None) -> sqlite3.Row:
        study = self._study()
        if study.state != "open":
            raise InputError(f"{study.name} is not open. Open it, and then invite readers.")
        query = "SELECT seat, withdrawn FROM readers WHERE study_id = ?"
        others = db.execute(query, (study.id,)).fetchall()
        taken = {other["seat"] for other in others if other["withdrawn"] is None}
        if len(taken) >= READERS.maximum:
            raise InputError(f"{study.name} has {len(taken)} readers, which is the most allowed.")
        seat = next(seat for seat in count() if seat not in taken)
        pseudonym = f"R{len(others) + 1:02d}"
        reader_id = db.insert(
            "readers", study_id=study.id, pseudonym=pseudonym, name=name, seat=seat, user_id=user_id
        )
        for position, planned in enumerate(schedule(study.design, seat)):
            columns = asdict(planned)
            columns["case_name"] = columns.pop("case")
            db.insert("trials", reader_id=reader_id, position=position, **columns)
        self._note(db, f"invited {pseudonym}")
        return self._row(db, reader_id)

    def _study(self) -> rows.Study:
        return Studies(self._project).get(self._study_id)

    def _row(self, db: Transaction, reader_id: int) -> sqlite3.Row:
        query = "SELECT * FROM readers WHERE id = ? AND study_id = ?"
        return db.one("reader", query, reader_id, self._study().id)

    def _participant(self, db: Transaction, reader_id: int) -> sqlite3.Row:
        reader = self._row(db, reader_id)
        if reader["withdrawn"] is not None:
            raise InputError(f"{reader['pseudonym']} has withdrawn. Invite someone in their place.")
        return reader

    def _note(self, db: Transaction, action: str, reason: str = "") -> None:
        rows.note(db, self._study_id, self._project.user.name, action, one_line(reason))


def _new_link(db: Transaction, reader_id: int) -> str:
    token = new_token()
    db.execute("UPDATE readers SET link = ? WHERE id = ?", (digest(token), reader_id))
    return token


def _reader(row: sqlite3.Row, trials: list[Trial], washout: float) -> Reader:
    trial = current_trial(trials)
    opens = opens_at(trial, trials, washout) if trial else 0.0
    return Reader(
        id=row["id"],
        pseudonym=row["pseudonym"],
        name=row["name"],
        user_id=row["user_id"],
        revoked=bool(row["revoked"]),
        consented=row["consented"] is not None,
        withdrawn=row["withdrawn"] is not None,
        trials=tuple(trials),
        resumes=opens if opens > time.time() else None,
    )
