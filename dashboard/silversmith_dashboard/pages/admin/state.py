"""What the administration page shows, read again after each change."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from silversmith.workspace.administration import Administration
from silversmith.workspace.audit import AuditEntry
from silversmith.workspace.jobs.limits import memory_budget
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.projects import ProjectInfo
from silversmith.workspace.users import User, Users
from silversmith_dashboard.components.watch import Watch
from silversmith_dashboard.session import Session

T = TypeVar("T")

AUDIT_ENTRIES = 200
_REFRESH_SECONDS = 2


@dataclass(frozen=True)
class Overview:
    """The server at one moment."""

    has_accounts: bool
    users: dict[User, str]
    projects: dict[ProjectInfo, list[User]]
    folders: list[Path]
    jobs: list[JobStatus]
    memory_budget: int
    audit: list[AuditEntry]


class AdminState:
    """Follows the server, and makes changes through `Administration`, which checks each one."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.administration = Administration(session.site.workspace, session.user)
        self._overview: Overview | None = None
        self._views: list[Callable[[Overview], object]] = []
        self._watch = Watch(session, _REFRESH_SECONDS, self._read, self._show)

    def change(
        self, work: Callable[..., T], *arguments: object, done: Callable[[T], object] | None = None
    ) -> None:
        """Make a change, and show its effect at once."""
        self._watch.change(partial(work, *arguments), done)

    def watch(self, show: Callable[[Overview], object]) -> None:
        """Call `show` with the overview, now if there is one, and whenever it changes."""
        self._views.append(show)
        if self._overview is not None:
            show(self._overview)

    def _read(self) -> Overview:
        workspace, administration = self.session.site.workspace, self.administration
        return Overview(
            Users(workspace).have_accounts(),
            administration.users(),
            administration.projects(),
            administration.folders(),
            administration.jobs(),
            memory_budget(workspace),
            administration.audit_log(AUDIT_ENTRIES),
        )

    def _show(self, overview: Overview) -> None:
        if overview != self._overview:
            self._overview = overview
            for show in self._views:
                show(overview)
