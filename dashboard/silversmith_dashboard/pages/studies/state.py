"""The study that the page shows, read again after each change."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from silversmith.studies.design import Design
from silversmith.studies.outlook import Significance, significance
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.studies.rows import Study
from silversmith.workspace.studies.store import Studies
from silversmith_dashboard.session import Session

T = TypeVar("T")


@dataclass(frozen=True)
class Shown:
    """The names of the project's studies by id, and the chosen one unless there are none."""

    names: dict[int, str]
    study: Study | None = None
    significance: Significance | None = None
    preparation: JobStatus | None = None


class StudiesState:
    """Makes changes through `Studies`, which checks each one, and reports the result."""

    def __init__(self, session: Session, show: Callable[[Shown], object]) -> None:
        self.session = session
        self.studies = Studies(session.project)
        self._show = show
        self._wanted = session.recall("study")

    def choose(self, study_id: int | None) -> None:
        """Show a study, or the newest if there is no such one."""
        self._wanted = study_id
        self.refresh()

    def refresh(self) -> None:
        self.session.run(partial(self._read, self._wanted), self._arrive)

    def change(self, work: Callable[[], T], done: Callable[[T], object] | None = None) -> None:
        """Make a change, and show the study as it is afterwards, even if the change is refused."""
        self.session.run(work, done)
        self.refresh()

    def revise(
        self,
        study_id: int,
        change: Callable[[Design], Design],
        done: Callable[[], object] = lambda: None,
    ) -> None:
        self.change(partial(self.studies.revise, study_id, change), lambda _: done())

    def _read(self, wanted: int | None) -> Shown:
        names = self.studies.names()
        if not names:
            return Shown(names)
        study = self.studies.get(wanted if wanted and wanted in names else max(names))
        job = self.studies.preparation(study.id) if study.state == "preparing" else None
        return Shown(names, study, significance(study.design), job)

    def _arrive(self, shown: Shown) -> None:
        self.session.remember(study=shown.study and shown.study.id)
        self._show(shown)
