"""The Consensus page: a list of cohorts, and either one's results or the choice of a new one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import panel as pn

from silversmith.cohorts.digest import method_in_words
from silversmith.io.write import file_name
from silversmith.phrases import listed
from silversmith.workspace.cohorts.runs import FinishedRun
from silversmith_dashboard.components.buttons import button, item_actions
from silversmith_dashboard.components.controls import distinct_names, select
from silversmith_dashboard.components.downloads import download
from silversmith_dashboard.components.layout import Slot, empty_state, page_layout, section
from silversmith_dashboard.components.slice_viewer import SliceViewer
from silversmith_dashboard.components.text import problem, text
from silversmith_dashboard.components.toggle import tabs
from silversmith_dashboard.pages.consensus.cases import CasesView
from silversmith_dashboard.pages.consensus.files import FilesView
from silversmith_dashboard.pages.consensus.form import RulesForm
from silversmith_dashboard.pages.consensus.preflight import preflight_view
from silversmith_dashboard.pages.consensus.sources import new_comparison, new_consensus
from silversmith_dashboard.pages.consensus.state import Following, Opened
from silversmith_dashboard.pages.consensus.summary import summary_view
from silversmith_dashboard.session import Session

_NEW = 0
_TABS = {
    "cases": "Cases",
    "summary": "Summary",
    "preflight": "Pre-flight",
    "files": "Files",
    "options": "Options",
}
_DOWNLOADS = (
    ("Report (HTML)", ".html", FinishedRun.write_report),
    ("All results (ZIP)", "", FinishedRun.write),
)


def build(session: Session) -> pn.Row:
    return _Page(session).view


class _Page:
    def __init__(self, session: Session) -> None:
        self._session, self._state = session, Following(session)
        self._form: RulesForm | None = None
        self._files: FilesView | None = None
        self._state.param.watch(lambda _: self._show(), "opened")
        self._new: Callable[[], pn.Column] = partial(new_consensus, session, self._state)
        self._list = select("Open", on_change=self._choose)
        self._tabs = tabs("Results", _TABS, lambda _: self._show_tab())
        self._controls, self._outcome = Slot(), Slot()
        self._main, self._content = (
            Slot(sizing_mode="stretch_both"),
            Slot(sizing_mode="stretch_both", styles={"min-height": "0"}),
        )
        self._drawn: dict[str, pn.viewable.Viewable] = {}
        self._viewer = SliceViewer(session)
        self._check = button("Only check the files", partial(self._start, check_only=True))
        self._downloads = [
            button(label, partial(self._download, suffix, write), icon="download")
            for label, suffix, write in _DOWNLOADS
        ]
        self._running = Slot(
            button(
                "Run", partial(self._start, check_only=False), kind="primary", icon="play_arrow"
            ),
            self._state.progress,
            self._outcome,
        )
        self._housekeeping = item_actions({"Rename": self._rename, "Delete": self._delete})
        self._opening = Slot()
        beginning = section(
            "Cohorts",
            self._opening,
            button("New consensus", self._begin_consensus, icon="join_inner"),
            button("Score predictions", self._begin_comparison, icon="rule"),
        )
        self.view = page_layout([beginning, self._controls], self._main)
        self._state.open(session.recall("consensus"))

    def _begin_consensus(self) -> None:
        self._new = partial(new_consensus, self._session, self._state)
        self._state.open(_NEW)

    def _begin_comparison(self) -> None:
        opened = self._state.opened
        against = (opened.record.against or opened.record.id) if opened else None
        self._new = partial(new_comparison, self._session, self._state, against)
        self._state.open(_NEW)

    def _choose(self, cohort_id: int | None) -> None:
        opened = self._state.opened
        if cohort_id is not None and cohort_id != (opened.record.id if opened else _NEW):
            self._state.open(cohort_id)

    def _show(self) -> None:
        opened = self._state.opened
        names = {record.id: record.name for record in self._state.records} | {_NEW: "New…"}
        self._list.param.update(
            options=distinct_names(names), value=opened.record.id if opened else _NEW
        )
        choice = [self._list, *([self._housekeeping] if opened else [])]
        self._opening.show(*(choice if self._state.records else []))
        if opened is None:
            self._form = None
            self._controls.show()
            self._main.show(self._new())
            return
        self._new = partial(new_consensus, self._session, self._state)
        is_first, self._files, self._drawn = self._form is None, None, {}
        if self._form is None or not self._form.began_as(opened.record):
            self._form = RulesForm(opened.record, self._selected)
            self._controls.show(self._form.view, self._running)
        self._outcome.show(*self._describe(opened))
        self._main.show(self._tabs, self._content)
        tab = self._fitting_tab(opened, remembered=is_first)
        if tab == self._tabs.value:
            self._show_tab()
        self._tabs.value = tab

    def _start(self, *, check_only: bool) -> None:
        if self._form is not None:
            self._state.start(self._form.selection, self._form.rules(), check_only=check_only)

    def _describe(self, opened: Opened) -> list[pn.viewable.Viewable]:
        run = opened.run
        if opened.running:
            return []
        if run is None:
            stopped = opened.job is not None and opened.job.state == "cancelled"
            advice = text("Stopped. Run goes on from there.", muted=True)
            return [self._check, advice] if stopped else [self._check]
        headline = (problem if run.results.refused else text)(run.results.headline())
        if not run.results.scored:
            return [self._check, headline]
        return [
            section(
                "Results",
                headline,
                text(method_in_words(run.results), muted=True),
                *self._downloads,
            )
        ]

    def _fitting_tab(self, opened: Opened, *, remembered: bool) -> str:
        if opened.run is None:
            return "cases" if opened.running else "files"
        if remembered and self._session.query.get("tab") in _TABS:
            return self._session.query["tab"]
        results = opened.run.results
        return "preflight" if results.refused or not results.conventions["scored"] else "cases"

    def _show_tab(self) -> None:
        opened, tab = self._state.current, self._tabs.value
        self._session.remember(tab=tab if opened.run else None)
        if tab not in self._drawn:
            self._drawn[tab] = self._draw(opened, tab)
        self._content.show(self._drawn[tab])

    def _draw(self, opened: Opened, tab: str) -> pn.viewable.Viewable:
        run = opened.run
        if tab == "files" and self._form is not None:
            self._files = FilesView(self._session, self._form)
            return self._files.view
        if tab == "options" and self._form is not None:
            return self._form.options
        if run is not None and tab == "preflight":
            return preflight_view(self._session, self._state, run.results)
        if opened.running:
            return empty_state("Working", "You may leave this page meanwhile.", icon="join_inner")
        if run is None or not run.results.scored:
            return empty_state("No scores yet", "Press Run.", icon="join_inner")
        if tab == "summary":
            return summary_view(self._session, run.results)
        return CasesView(self._session, run, self._viewer).view

    def _selected(self) -> None:
        if self._files is not None:
            self._files.refresh()

    def _download(self, suffix: str, write: Callable[[FinishedRun, Path], Path]) -> None:
        run = self._state.run
        name = file_name(run.record.name, suffix)
        download(
            self._session,
            lambda folder: write(run, folder / name),
            subject=f"consensus {run.record.id}",
        )

    def _rename(self) -> None:
        record = self._state.current.record

        def rename(name: str) -> None:
            work = partial(self._state.cohorts.rename, record.id, name)
            self._session.run(work, lambda _: self._state.open(record.id))

        self._session.prompt("Name", "Rename", rename, record.name)

    def _delete(self) -> None:
        record = self._state.current.record
        work = partial(self._state.cohorts.delete, record.id)
        what = "its uploaded files and results" if record.origin == "upload" else "its results"
        scored = [each.name for each in self._state.records if each.against == record.id]
        what += f", and also {listed(scored)}" if scored else ""
        self._session.confirm(
            f"Delete {record.name}, with {what}?",
            "Delete",
            lambda: self._session.run(work, lambda _: self._state.open(None)),
        )
