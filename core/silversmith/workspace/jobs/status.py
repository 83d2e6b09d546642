"""What can be seen of a job from outside."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Any, Literal, Self

State = Literal["queued", "running", "done", "failed", "cancelled"]

UNFINISHED = "state IN ('queued', 'running')"


@dataclass(frozen=True)
class JobStatus:
    """A job at one moment.

    Attributes
    ----------
    done, total
        Its progress in steps; `total` is 0 until it has reported any.
    result
        What its function returned, once it is done.
    error
        Why it failed, in words for its user.
    created, started, ended
        Seconds since 1970; `started` is that of the latest attempt.
    """

    id: int
    project_id: int
    user_id: int
    title: str
    subject: str | None
    state: State
    done: int
    total: int
    result: Any
    error: str | None
    created: float
    started: float | None
    ended: float | None

    @property
    def finished(self) -> bool:
        return self.state not in ("queued", "running")

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        """Return the job in a row of the ``jobs`` table."""
        columns = {name: row[name] for name in cls.__dataclass_fields__}
        return cls(**columns | {"result": json.loads(row["result"])})
