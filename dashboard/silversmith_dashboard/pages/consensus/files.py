"""How a cohort's files are named, and which cases and raters that gives."""

from dataclasses import replace
from functools import partial

from silversmith.cohorts.cohort import Cohort
from silversmith.errors import InputError
from silversmith.workspace.cohorts.files import CohortFiles
from silversmith.workspace.cohorts.record import Selection
from silversmith_dashboard.components.controls import distinct_names, select, text_input
from silversmith_dashboard.components.layout import Slot, card
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import caution, problem, text
from silversmith_dashboard.pages.consensus.form import RulesForm
from silversmith_dashboard.session import Session

_ROWS_SHOWN = 1000
_ADVICE = (
    "Files are paired by name. In a pattern, {{case}}, {{{who}}} and {{structure}} stand for those "
    "names, and * for anything. A manifest is a table with the columns case, rater and path."
)


class FilesView:
    """Shows what the form's selection finds, before anything is read."""

    def __init__(self, session: Session, form: RulesForm) -> None:
        self._session, self._form = session, form
        self._files: CohortFiles | None = None
        self._found = Slot()
        self._table = Table({}, empty="", max_height=420)
        self._masks = text_input("Pattern or manifest", value=form.selection.masks)
        self._masks.param.watch(lambda event: form.select(masks=event.new), "value")
        images = text_input(
            "Grey images (optional)",
            value=form.selection.images,
            placeholder="images/{case}.nii.gz",
        )
        images.param.watch(lambda event: form.select(images=event.new), "value")
        self._others = Table(
            {"layout": "Layouts that fit"}, on_select=self._take, empty="", max_height=140
        )
        self._who = "method" if form.record.compares else "rater"
        advice = text(_ADVICE.format(who=self._who), muted=True)
        naming = card("File names", advice, self._masks, images, self._others)
        self._reference = select("References", on_change=self._refer, max_width=320)
        self._chooses = form.record.compares and form.record.against is None
        choice = [self._reference] if self._chooses else []
        found = card(f"Cases and {self._who}s", *choice, self._found, self._table)
        self.view = Slot(*([found] if form.record.origin == "scans" else [naming, found]))
        session.run(
            lambda: [{"layout": each} for each in self._opened().layouts()],
            self._others.show,
            key=self._others,
        )
        self.refresh()

    def refresh(self) -> None:
        self._session.run(
            partial(self._find, self._form.selection), self._show, key=self, failed=self._refuse
        )

    def _take(self, row: Row) -> None:
        self._masks.value = row["layout"]

    def _opened(self) -> CohortFiles:
        files = self._files = self._files or CohortFiles(self._session.project, self._form.record)
        return files

    def _refer(self, rater: str | None) -> None:
        if rater and rater != self._form.selection.reference:
            self._form.select(reference=rater)

    def _find(self, selection: Selection) -> Cohort:
        """While the references are being chosen, they are listed under their own name."""
        return self._opened().find(
            replace(selection, reference=None) if self._chooses else selection
        )

    def _show(self, cohort: Cohort) -> None:
        if self._chooses:
            chosen = self._form.selection.reference
            names = {"": "Choose…"} | {rater: rater for rater in cohort.raters}
            self._reference.param.update(
                options=distinct_names(names), value=chosen if chosen in names else ""
            )
        summary = cohort.summary("Methods and references" if self._who == "method" else "Raters")
        self._found.show(text(summary), *map(caution, cohort.notes))
        rows = [
            {"case": case.name, self._who: rater, "structure": case.structure, "file": source.name}
            for case in cohort.cases[:_ROWS_SHOWN]
            for rater, source in case.masks.items()
        ][:_ROWS_SHOWN]
        keys = [key for key in rows[0] if any(row[key] for row in rows)] if rows else []
        self._table.show(rows, {key: key.capitalize() for key in keys})

    def _refuse(self, error: BaseException) -> None:
        if not isinstance(error, InputError):
            self._session.fail(error)
            return
        self._found.show(problem(str(error)))
        self._table.show([])
