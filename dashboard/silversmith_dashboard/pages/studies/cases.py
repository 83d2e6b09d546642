"""The card of a study's cases: scans, silver standards, and their references."""

from dataclasses import dataclass, field, replace
from functools import partial

import panel as pn
from panel.viewable import Viewer

from silversmith.errors import InputError
from silversmith.studies.design import Case, Design, Reference
from silversmith.studies.revisions import with_images, with_references
from silversmith.studies.settings import SILVER_CASES
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scan, Scans
from silversmith.workspace.silver_batches import SilverBatches
from silversmith.workspace.studies.cases import add_silver_cases, reference_choices, silver_subject
from silversmith.workspace.studies.rows import Study
from silversmith_dashboard.components.controls import select, text_input
from silversmith_dashboard.components.job_progress import JobProgress
from silversmith_dashboard.components.layout import fields
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import heading, text
from silversmith_dashboard.pages.studies.forms import checkbox, typed
from silversmith_dashboard.pages.studies.parts import Form, Listing, PartsCard, opener
from silversmith_dashboard.pages.studies.state import StudiesState


@dataclass(frozen=True)
class _Stock:
    """What the project has to make cases of."""

    images: list[Scan] = field(default_factory=list)
    masks: dict[int, dict[Reference, str]] = field(default_factory=dict)
    batches: dict[int, str] = field(default_factory=dict)
    adding: JobStatus | None = None


def _stock(project: Project, study_id: int) -> _Stock:
    batches = {batch.id: batch.name for batch in SilverBatches(project).all()}
    job = Jobs(project).latest(silver_subject(study_id))
    adding = job if job and not job.finished else None
    return _Stock(Scans(project).all(kind="image"), reference_choices(project), batches, adding)


class CasesCard(Viewer):
    """Lists a study's cases, and adds to them."""

    def __init__(self, state: StudiesState, study: Study) -> None:
        super().__init__()
        self._state, self._study_id, self._design = state, study.id, study.design
        self._stock = _Stock()
        self._offered: Table | None = None
        listing = Listing(
            "cases",
            "Cases",
            "Readers see a neutral code, never a name. Without a reference, accuracy is judged "
            "against the STAPLE of the hand contours.",
            {"name": "Case", "use": "Use", "references": "Reference"},
            self._cells,
            self._case_form,
        )
        buttons = [
            opener("Add scans", self._add_scans),
            opener("Add silver standards", self._add_silver),
            opener("Match references", self._match_references, "link"),
        ]
        self._card = PartsCard(state, study, listing, buttons)
        session = state.session
        self._progress = JobProgress(session, on_finish=lambda _: state.refresh())
        self._card.card.append(self._progress)
        session.run(partial(_stock, session.project, study.id), self._take_stock, key=self)

    def __panel__(self) -> pn.Column:
        return self._card.card

    def display(self, design: Design) -> None:
        self._design = design
        self._card.display(design)
        if self._offered is not None:
            self._offered.show({"name": scan.name, "id": scan.id} for scan in self._unused())

    def _take_stock(self, stock: _Stock) -> None:
        self._stock = stock
        self._progress.follow(stock.adding)
        self.display(self._design)

    def _unused(self) -> list[Scan]:
        used = {case.image for case in self._design.cases}
        return [scan for scan in self._stock.images if scan.id not in used]

    def _cells(self, case: Case) -> Row:
        names = self._stock.masks.get(case.image, {})
        listed = "; ".join(
            f"{key}: {names.get(each, '…')}" for key, each in case.references.items()
        )
        return {
            "name": case.name,
            "use": "Practice" if case.practice else "Scored",
            "references": "Known truth" if case.known_truth and listed else listed or "None",
        }

    def _case_form(self, case: Case) -> Form:
        practice = checkbox("For practice", case.practice)
        options: dict[Reference | None, str] = {None: "None"}
        options.update(self._stock.masks.get(case.image, {}).items())
        lists = {
            each.name: select(f"Reference for {each.name}", options, value=chosen)
            for each in self._design.structures
            if (chosen := case.references.get(each.name)) in options and not case.known_truth
        }

        def result() -> Case:
            chosen = {**case.references, **{name: each.value for name, each in lists.items()}}
            references = {name: each for name, each in chosen.items() if each}
            return replace(case, practice=practice.value, references=references)

        return Form([heading(case.name), practice, *lists.values()], result)

    def _add_scans(self) -> None:
        def add(row: Row) -> None:
            images = [(row["name"], row["id"])]
            self._state.revise(self._study_id, partial(with_images, images=images))

        self._offered = Table(
            {"name": "Scans of this project"},
            actions={"Add": add},
            empty="There are no more scans. Upload others on the Data page.",
            max_height=220,
        )
        self.display(self._design)
        form = Form([self._offered], lambda: [(scan.name, scan.id) for scan in self._unused()])
        self._card.forms.revise(form, with_images, "Add all")

    def _add_silver(self) -> None:
        if not self._stock.batches:
            raise InputError("This project has no silver standards. Save a batch on Synthesize.")
        batch = select("Batch", self._stock.batches)
        count = typed(SILVER_CASES, SILVER_CASES.default)
        hint = text(
            "Readers, and STAPLE itself, are then scored against a known truth.", muted=True
        )
        form = Form([hint, fields(batch, count)], lambda: (batch.value, count.value))
        add = partial(add_silver_cases, self._state.session.project, self._study_id)
        self._card.forms.open(form, lambda chosen: add(*chosen), "Add", self._progress.follow)

    def _match_references(self) -> None:
        names = {each.name: each.name for each in self._design.structures}
        if not names:
            raise InputError("The study has no structure to find references for. Add one first.")
        structure, words = select("Structure", names), text_input("The mask's name contains")
        hint = text("Each case takes the one of its masks whose name matches.", muted=True)
        form = Form([hint, fields(structure, words)], lambda: (structure.value, words.value))
        self._card.forms.revise(
            form,
            lambda design, at: with_references(design, at[0], at[1], self._stock.masks),
            "Match",
        )
