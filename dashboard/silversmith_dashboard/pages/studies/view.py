"""The Studies page: design a reader study, follow its readers, and see its results."""

from functools import partial

import panel as pn

from silversmith.studies.design import Design
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.studies.rows import Study
from silversmith_dashboard.components.buttons import button, item_actions
from silversmith_dashboard.components.controls import distinct_names, select
from silversmith_dashboard.components.job_progress import JobProgress
from silversmith_dashboard.components.layout import (
    Part,
    Slot,
    empty_state,
    page_layout,
    section,
)
from silversmith_dashboard.components.text import caution, text
from silversmith_dashboard.components.toggle import tabs
from silversmith_dashboard.pages.studies.design import DesignTab
from silversmith_dashboard.pages.studies.log import log_tab
from silversmith_dashboard.pages.studies.outlook import outlook
from silversmith_dashboard.pages.studies.readers import ReadersTab
from silversmith_dashboard.pages.studies.results import ResultsTab
from silversmith_dashboard.pages.studies.state import Shown, StudiesState
from silversmith_dashboard.session import Session

_TABS = {"design": "Design", "readers": "Readers", "results": "Results", "log": "Log"}
_FIRST_TAB = {"draft": "design", "preparing": "design", "open": "readers", "closed": "results"}
_STATES = {
    "draft": "A draft. Opening it freezes the design.",
    "preparing": "The design is frozen. The study opens once its trees are computed.",
    "open": "Open to its readers. The design is frozen.",
    "closed": "Closed. Readers can do nothing but withdraw.",
}


def build(session: Session) -> pn.Row:
    return _StudiesPage(session).layout


class _StudiesPage:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._state = state = StudiesState(session, self._show)
        self._shown: Shown | None = None
        self._tab = session.query.get("tab", "")
        self._content: Part | None = None
        self._picker = select("Study", on_change=self._pick)
        self._progress = JobProgress(session, on_finish=self._prepared)
        self._retry = Slot()
        self._controls, self._status, self._outlook = Slot(), Slot(), Slot()
        self._main = Slot(sizing_mode="stretch_both")
        self._tabs = tabs("View", _TABS, self._open_tab)
        # Panel would cut a long card off at the height of the window.
        self._body = Slot(max_width=1400, styles={"max-height": "none"})
        self.layout = page_layout(
            [section("Reader studies", self._controls), self._status, self._outlook], self._main
        )
        state.refresh()

    @property
    def _study(self) -> Study | None:
        return self._shown.study if self._shown else None

    def _pick(self, study_id: int | None) -> None:
        if self._study and study_id not in {None, self._study.id}:
            self._state.choose(study_id)

    def _show(self, shown: Shown | None) -> None:
        before, self._shown = self._study, shown
        if shown is None:
            self._show_nothing()
            return
        study = shown.study
        self._picker.param.update(options=distinct_names(shown.names), value=study.id)
        self._outlook.show(*([] if study.state == "closed" else outlook(study.design)))
        self._retry.show()
        self._progress.follow(shown.job if study.state == "preparing" else None)
        if before is None or (before.id, before.state) != (study.id, study.state):
            if before is not None or self._tab not in _TABS:
                self._tab = _FIRST_TAB[study.state]
            self._status.show(self._status_of(study))
            if self._tabs.value == self._tab:
                self._open_tab(self._tab)
            self._tabs.value = self._tab
        elif isinstance(self._content, DesignTab):
            self._content.display(shown)
        if before is None:
            actions = {"New": self._new, "Copy": self._copy, "Rename": self._rename}
            self._controls.show(self._picker, item_actions(actions | {"Delete": self._delete}))
            self._main.show(self._tabs, self._body)

    def _prepared(self, job: JobStatus) -> None:
        if job.state == "done":
            self._state.refresh()
        elif self._study:
            opening = partial(self._state.studies.open, self._study.id)
            self._retry.show(button("Try again", partial(self._state.change, opening)))

    def _show_nothing(self) -> None:
        self._leave_tab()
        self._controls.show(text("This project has no studies yet.", muted=True))
        self._status.show()
        self._outlook.show()
        self._main.show(
            empty_state(
                "Compare methods in the hands of real readers",
                "Choose cases and methods, and send each reader a link. You get their accuracy, "
                "their agreement and their times.",
                button("New study", self._new, kind="primary", icon="add", width=140),
                icon="groups",
            )
        )

    def _open_tab(self, tab: str) -> None:
        self._leave_tab()
        if self._shown is not None:
            self._tab, self._content = tab, self._content_of(tab, self._shown)
            self._session.remember(tab=tab)
            self._body.show(self._content)

    def _content_of(self, tab: str, shown: Shown) -> Part:
        if tab == "design":
            return DesignTab(self._state, shown)
        if tab == "log":
            return log_tab(self._session, shown.study)
        if shown.study.state not in {"open", "closed"}:
            advice = "Finish the design and open the study. Then invite its readers."
            return empty_state(f"No {tab} yet", advice, icon="person_add")
        return (ReadersTab if tab == "readers" else ResultsTab)(self._session, shown.study)

    def _leave_tab(self) -> None:
        if isinstance(self._content, ReadersTab | ResultsTab):
            self._content.stop()
        self._content = None

    def _status_of(self, study: Study) -> pn.Column:
        state, studies = self._state, self._state.studies
        opening = partial(state.change, partial(studies.open, study.id))
        closing = partial(state.change, partial(studies.close, study.id))
        freeze = "Open the study? Its design cannot be changed afterwards."
        stop = "Close the study? Readers are stopped at once. You can open it again later."
        confirm = self._session.confirm
        actions: dict[str, list[Part]] = {
            "draft": [
                button("Open the study", partial(confirm, freeze, "Open", opening), kind="primary")
            ],
            "preparing": [
                self._progress,
                self._retry,
                button("Back to draft", closing),
            ],
            "open": [button("Close the study", partial(confirm, stop, "Close", closing))],
            "closed": [button("Open it again", opening)],
        }
        simulated = [caution("The readers of this study are simulated.")] if study.simulated else []
        return section("Status", *simulated, text(_STATES[study.state]), *actions[study.state])

    def _create(self, design: Design | None, name: str) -> None:
        work = partial(self._state.studies.create, name, design)
        self._session.run(work, lambda study: self._state.choose(study.id))

    def _new(self) -> None:
        self._session.prompt("Name of the new study", "Create", partial(self._create, None))

    def _copy(self) -> None:
        if study := self._study:
            label, create = "Name of a new draft with this design", self._create
            self._session.prompt(label, "Copy", partial(create, study.design), f"{study.name} 2")

    def _rename(self) -> None:
        if study := self._study:
            rename, change = partial(self._state.studies.rename, study.id), self._state.change
            self._session.prompt(
                "Name, which readers see too",
                "Rename",
                lambda name: change(partial(rename, name)),
                study.name,
            )

    def _delete(self) -> None:
        if study := self._study:
            self._session.confirm(
                f"Delete {study.name}, with every mask, time and answer of its readers?",
                "Delete",
                partial(self._state.change, partial(self._state.studies.delete, study.id)),
            )
