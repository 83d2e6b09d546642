"""How a cohort's files are named, and which cases and raters that gives."""

from functools import partial

from silversmith.errors import InputError
from silversmith.workspace.cohorts.files import CohortFiles
from silversmith.workspace.cohorts.record import Selection
from silversmith_dashboard.components.controls import text_input
from silversmith_dashboard.components.layout import Slot, card
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import problem, text
from silversmith_dashboard.pages.consensus.form import RulesForm
from silversmith_dashboard.session import Session

_ROWS_SHOWN = 1000
_ADVICE = (
    "Files are paired by name. A pattern holds {rater}, and may hold {case}, {structure} and *. "
    "A manifest is a table with the columns case, rater and path."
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
        naming = card("File names", text(_ADVICE, muted=True), self._masks, images, self._others)
        found = card("Cases and raters", self._found, self._table)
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

    def _find(self, selection: Selection) -> tuple[str, tuple[str, ...], list[Row]]:
        files = self._opened()
        cohort = files.find(selection)
        rows: list[Row] = [
            {"case": case.name, "rater": rater, "structure": case.structure, "file": source.name}
            for case in cohort.cases[:_ROWS_SHOWN]
            for rater, source in case.masks.items()
        ]
        return str(cohort), cohort.notes, rows[:_ROWS_SHOWN]

    def _show(self, found: tuple[str, tuple[str, ...], list[Row]]) -> None:
        summary, notes, rows = found
        self._found.show(text(summary), *map(problem, notes))
        keys = [
            key for key in ("case", "rater", "structure", "file") if any(row[key] for row in rows)
        ]
        self._table.show(rows, {key: key.capitalize() for key in keys})

    def _refuse(self, error: BaseException) -> None:
        if not isinstance(error, InputError):
            self._session.fail(error)
            return
        self._found.show(problem(str(error)))
        self._table.show([])
