"""The record of who signed in, exported, deleted, or changed who may do what."""

import time
from dataclasses import dataclass

from silversmith.workspace.database import Transaction

COMMAND_LINE = "(command line)"
"""The actor of what is done from a shell on the server."""


@dataclass(frozen=True)
class AuditEntry:
    """One thing that someone did, at a `time` in seconds since 1970."""

    time: float
    actor: str
    action: str
    subject: str
    project_id: int | None


def record(
    db: Transaction, actor: str, action: str, subject: str = "", project_id: int | None = None
) -> None:
    """Add an entry, which stands or falls with the rest of the transaction."""
    db.insert(
        "audit_log",
        time=time.time(),
        actor=actor,
        action=action,
        subject=subject,
        project_id=project_id,
    )


def latest_entries(db: Transaction, limit: int | None) -> list[AuditEntry]:
    """Return up to `limit` entries, newest first."""
    query = (
        "SELECT time, actor, action, subject, project_id FROM audit_log ORDER BY id DESC LIMIT ?"
    )
    return [AuditEntry(*row) for row in db.execute(query, (-1 if limit is None else limit,))]
