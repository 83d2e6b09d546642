"""The study that the page shows, read again after each change."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from silversmith.studies.design import Design, Reference
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.scans import Scan, Scans
from silversmith.workspace.silver_batches import SilverBatches
from silversmith.workspace.studies.cases import reference_choices, silver_cases_under_way
from silversmith.workspace.studies.rows import Study
from silversmith.workspace.studies.store import Studies
from silversmith_dashboard.session import Session

T = TypeVar("T")


@dataclass(frozen=True)
class Stock:
    """What the project has to make cases of: images, their masks, and batches by id."""

    images: list[Scan]
    masks: dict[int, dict[Reference, str]]
    batches: dict[int, str]


@dataclass(frozen=True)
class Shown:
    """The chosen study, the names of all by id, and the job that works on it if there is one."""

    names: dict[int, str]
    study: Study
    stock: Stock
    job: JobStatus | None


class StudiesState:
    """Makes changes through `Studies`, which checks each one, and reports the result."""

    def __init__(self, session: Session, show: Callable[[Shown | None], object]) -> None:
        """`show` is given None if the project has no study."""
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

    def revise(self, study_id: int, change: Callable[[Design], Design]) -> None:
        self.change(partial(self.studies.revise, study_id, change))

    def _read(self, wanted: int | None) -> Shown | None:
        project, names = self.session.project, self.studies.names()
        if not names:
            return None
        study = self.studies.get(wanted if wanted and wanted in names else max(names))
        batches = {batch.id: batch.name for batch in SilverBatches(project).all()}
        stock = Stock(Scans(project).all(kind="image"), reference_choices(project), batches)
        if study.state == "preparing":
            return Shown(names, study, stock, self.studies.preparation(study.id))
        return Shown(names, study, stock, silver_cases_under_way(project, study.id))

    def _arrive(self, shown: Shown | None) -> None:
        self.session.remember(study=shown and shown.study.id)
        self._show(shown)
