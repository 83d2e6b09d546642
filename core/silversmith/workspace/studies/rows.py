"""The rows that a study's staff and its readers both work on. Callers have checked who asks."""

import json
import sqlite3
import time
from dataclasses import dataclass, field
from typing import Literal, Self

from silversmith.studies.design import Design
from silversmith.studies.timing import Event, Kind
from silversmith.studies.trials import Status, Trial, advance
from silversmith.workspace.database import Transaction

State = Literal["draft", "preparing", "open", "closed"]


@dataclass(frozen=True)
class Study:
    """A study. Its design can change only while it is a draft."""

    id: int
    name: str
    state: State
    simulated: bool
    design: Design = field(repr=False)

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        design = Design.from_dict(json.loads(row["design"]))
        return cls(row["id"], row["name"], row["state"], bool(row["simulated"]), design)


def trial_from(row: sqlite3.Row) -> Trial:
    plain = ("session", "method", "structure", "repeat", "code", "position", "submitted")
    return Trial(
        **{column: row[column] for column in plain},
        case=row["case_name"],
        practice=bool(row["practice"]),
        status=Status(row["status"]),
    )


def trial_row(db: Transaction, reader_id: int, position: int) -> sqlite3.Row:
    query = "SELECT * FROM trials WHERE reader_id = ? AND position = ?"
    return db.one("trial", query, reader_id, position)


def trials_of(db: Transaction, reader_id: int) -> list[Trial]:
    query = "SELECT * FROM trials WHERE reader_id = ? ORDER BY position"
    return [trial_from(row) for row in db.execute(query, (reader_id,))]


def events_of(db: Transaction, trial_id: int) -> list[Event]:
    """Return a trial's events: each page's in its own order, and the commands in theirs."""
    query = "SELECT time, kind, page FROM trial_events WHERE trial_id = ? ORDER BY page, number"
    return [Event(when, Kind(kind), page) for when, kind, page in db.execute(query, (trial_id,))]


def obey(db: Transaction, trial: sqlite3.Row, command: Kind, when: float) -> bool:
    """Apply a command to a trial and log it. Return False if it had been applied already."""
    status = advance(Status(trial["status"]), command)
    if status == trial["status"]:
        return False
    query = "SELECT count(*), max(time) FROM trial_events WHERE trial_id = ? AND page = ''"
    number, latest = db.execute(query, (trial["id"],)).fetchone()
    when = max(when, latest or when)
    db.insert("trial_events", trial_id=trial["id"], page="", number=number, kind=command, time=when)
    db.execute("UPDATE trials SET status = ? WHERE id = ?", (status, trial["id"]))
    return True


def note(db: Transaction, study_id: int, actor: str, action: str, reason: str = "") -> None:
    """Add to a study's log, in which readers appear only by their pseudonyms."""
    entry = {"actor": actor, "action": action, "reason": reason}
    db.insert("study_log", study_id=study_id, time=time.time(), **entry)


def withdraw(db: Transaction, reader: sqlite3.Row, actor: str, *, erase: bool) -> None:
    """End a reader's part, and free their seat. Erasing leaves nothing but the pseudonym."""
    query = "UPDATE readers SET withdrawn = coalesce(withdrawn, ?) WHERE id = ?"
    db.execute(query, (time.time(), reader["id"]))
    if erase:
        for table in ("trials", "questionnaires"):
            db.execute(f"DELETE FROM {table} WHERE reader_id = ?", (reader["id"],))
        query = "UPDATE readers SET name = '', link = NULL, user_id = NULL WHERE id = ?"
        db.execute(query, (reader["id"],))
    work = "deleted" if erase else "kept"
    note(db, reader["study_id"], actor, f"{reader['pseudonym']} withdrew; their work was {work}")
