"""The Experiments page: one experiment's results, or the form for a new one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import panel as pn

from silversmith.errors import InputError
from silversmith.experiments.results import Results
from silversmith.experiments.sections import SECTIONS
from silversmith.experiments.wording import extent
from silversmith.io.tables import write_table
from silversmith.io.write import file_name
from silversmith.workspace.experiments import ExperimentInfo, Experiments, StoredTrials
from silversmith_dashboard.components.buttons import button, item_actions, link_button
from silversmith_dashboard.components.controls import distinct_names, select
from silversmith_dashboard.components.downloads import download
from silversmith_dashboard.components.layout import Part, Slot, empty_state, page_layout, section
from silversmith_dashboard.components.text import text
from silversmith_dashboard.components.toggle import tabs
from silversmith_dashboard.pages.experiments.form import Offer, PlanForm
from silversmith_dashboard.pages.experiments.results import ResultsView
from silversmith_dashboard.pages.experiments.state import Following
from silversmith_dashboard.session import Session

_NEW = 0


def build(session: Session) -> pn.Column:
    return _Page(session).view


class _Page:
    def __init__(self, session: Session) -> None:
        self._session, self._experiments = session, Experiments(session.project)
        self._listed: dict[int, ExperimentInfo] = {}
        self._chosen: int | None = None
        tab = session.query.get("tab", "")
        tab = tab if tab in SECTIONS else next(iter(SECTIONS))
        self._following = Following(session, SECTIONS[tab])
        self._following.param.watch(lambda *_: self._describe(), ["info", "stopped"])
        sections = tabs("Results", {name: name for name in SECTIONS}, self._switch, value=tab)
        self._results = [sections, ResultsView(session, self._following).view]
        self._list = select("Experiment", on_change=self._choose)
        self._extent, self._resume = text(muted=True), Slot()
        self._resume_button = button("Resume", self._following.resume, icon="play_arrow")
        self._actions, self._main = Slot(), Slot(sizing_mode="stretch_both")
        self._action_parts = self._make_actions()
        page = page_layout([section("Experiments", self._list), self._actions], self._main)
        self.view = Slot(page, sizing_mode="stretch_both")
        self._reload(session.recall("experiment"))

    def _make_actions(self) -> list[Part]:
        downloads = {"Report (HTML)": _report, "Scores (CSV)": _scores, "All, to rerun (ZIP)": _all}
        return [
            item_actions({"Rename": self._rename, "Delete": self._delete}),
            button("New experiment", partial(self._choose, _NEW), kind="primary", icon="add"),
            button("Edit a copy", lambda: self._show_form(self._current().id), icon="edit"),
            section("Run", self._extent, self._following.progress, self._resume),
            section(
                "Download",
                *(
                    button(label, partial(self._download, write), icon="download")
                    for label, write in downloads.items()
                ),
            ),
            text("Click a point in any plot to see its image.", muted=True),
        ]

    def _reload(self, wanted: int | None) -> None:
        def listed(experiments: list[ExperimentInfo]) -> None:
            self._listed = {each.id: each for each in experiments}
            names = {each.id: each.name for each in experiments} | {_NEW: "New experiment"}
            chosen = wanted if wanted in names else next(iter(names))
            self._chosen = chosen
            self._list.param.update(options=distinct_names(names), value=chosen)
            self._open(chosen or _NEW)

        self._session.run(self._experiments.all, listed, key=self._list)

    def _choose(self, experiment_id: int | None) -> None:
        if experiment_id is not None and experiment_id != self._chosen:
            self._open(experiment_id)

    def _open(self, experiment_id: int) -> None:
        if experiment_id == _NEW:
            self._show_form(None)
            return
        self._select(experiment_id)
        self._actions.show(*self._action_parts)
        self._main.show(*self._results)

    def _select(self, experiment_id: int) -> None:
        self._chosen = self._list.value = experiment_id
        self._session.remember(experiment=experiment_id)
        self._following.open(experiment_id or None)

    def _show_form(self, original_id: int | None) -> None:
        def offered(offer: Offer) -> None:
            if self._chosen != _NEW:
                return
            if offer.stock.is_empty and not offer.original:
                (self._main if self._listed else self.view).show(self._nothing_to_run_on())
                return
            form = PlanForm(self._session, offer, lambda added: self._reload(added.id))
            self._main.show(form.view)

        self._select(_NEW)
        self._actions.show()
        self._main.show()
        self._session.run(partial(Offer.of, self._session.project, original_id), offered, key=self)

    def _nothing_to_run_on(self) -> Part:
        advice = (
            "An experiment needs scans with masks, however rough, or a texture library. "
            "Of a label map, first make one structure a mask."
        )
        data = link_button("Add scans", self._session.page_url("data"))
        return empty_state("Nothing to run on yet", advice, data, icon="science")

    def _switch(self, tab: str) -> None:
        self._session.remember(tab=tab)
        self._following.section = SECTIONS[tab]

    def _describe(self) -> None:
        info, results = self._following.info, self._following.results
        self._extent.object = extent(results.plan) if results else ""
        if info and self._following.stopped:
            self._resume.show(text(f"Stopped after {info.done:,}."), self._resume_button)
        else:
            self._resume.show()

    def _current(self) -> ExperimentInfo:
        if self._chosen not in self._listed:
            raise InputError("No experiment is open. Choose one from the list.")
        return self._listed[self._chosen]

    def _download(self, write: Callable[[Results, Path], Path]) -> None:
        info, project = self._current(), self._session.project

        def produce(folder: Path) -> Path:
            return write(StoredTrials(project, info.id).results(), folder)

        download(self._session, produce, subject=f"experiment {info.id}")

    def _rename(self) -> None:
        info = self._current()

        def rename(name: str) -> None:
            work = partial(self._experiments.rename, info.id, name)
            self._session.run(work, lambda _: self._reload(info.id))

        self._session.prompt("Name", "Rename", rename, info.name)

    def _delete(self) -> None:
        info = self._current()

        def delete() -> None:
            self._following.open(None)
            work = partial(self._experiments.delete, info.id)
            self._session.run(work, lambda _: self._reload(None))

        self._session.confirm(f"Delete {info.name} and its results?", "Delete", delete)


def _report(results: Results, folder: Path) -> Path:
    results.report().write(path := folder / file_name(results.plan.title, ".html"))
    return path


def _scores(results: Results, folder: Path) -> Path:
    return write_table(results.scores(), folder / file_name(results.plan.title, ".csv"))


def _all(results: Results, folder: Path) -> Path:
    return results.write(folder / file_name(results.plan.title, "")).parent
