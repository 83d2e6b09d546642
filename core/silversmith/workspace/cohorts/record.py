"""What a workspace knows of a cohort without opening its files."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Literal, Self

from silversmith.cohorts.settings import Rules
from silversmith.workspace.project import Project

Origin = Literal["scans", "upload", "server"]


@dataclass(frozen=True)
class Selection:
    """Which files form the cohort: the arguments of `find_cohort`, within the cohort's folder.

    An empty `reference` says that one of the raters is to be the reference, but not yet which.
    """

    masks: str = ""
    images: str = ""
    exclude: tuple[str, ...] = ()
    reference: str | None = None


@dataclass(frozen=True)
class CohortRecord:
    """A cohort, with the selection and rules of its latest run.

    Attributes
    ----------
    folder
        The server's folder that holds its files, if one does.
    against
        The cohort whose consensus its masks are scored against.
    finished
        Whether the latest run has ended, so that there are results.
    """

    id: int
    name: str
    origin: Origin
    folder: str
    against: int | None
    selection: Selection
    rules: Rules
    finished: bool

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        """Return the cohort in a row of the ``cohorts`` table."""
        chosen = json.loads(row["selection"])
        return cls(
            **{column: row[column] for column in ("id", "name", "origin", "folder", "against")},
            selection=Selection(**chosen | {"exclude": tuple(chosen["exclude"])}),
            rules=Rules.of(**json.loads(row["rules"])),
            finished=row["conventions"] is not None,
        )

    @property
    def compares(self) -> bool:
        """Whether its masks are predictions to score, and not raters' to fuse."""
        return self.selection.reference is not None

    @property
    def subject(self) -> str:
        """What its jobs work on."""
        return f"cohort:{self.id}"


def cohort_row(project: Project, cohort_id: int) -> sqlite3.Row:
    """Return a cohort's row, if it is this project's."""
    with project.read() as db:
        query = "SELECT * FROM cohorts WHERE id = ? AND project_id = ?"
        return db.one("consensus", query, cohort_id, project.id)
