"""The results tab: the sections of a study's report, live, and its downloads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import panel as pn

from silversmith.errors import InputError
from silversmith.io.write import file_name
from silversmith.reports.blocks import Block, Notice
from silversmith.studies.analysis.mask_export import write_masks
from silversmith.studies.analysis.results import StudyResults
from silversmith.studies.analysis.sections import SECTIONS
from silversmith.studies.analysis.settings import PLAN
from silversmith.workspace.studies.live import LiveAnalysis
from silversmith.workspace.studies.rows import Study
from silversmith_dashboard.components.blocks import Blocks
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.downloads import download_button
from silversmith_dashboard.components.layout import Slot, card, empty_state, fields
from silversmith_dashboard.components.text import text
from silversmith_dashboard.components.toggle import tabs
from silversmith_dashboard.pages.studies.forms import field_for
from silversmith_dashboard.session import Session

_REFRESH_SECONDS = 5


@dataclass(frozen=True)
class _View:
    section: str
    settings: Mapping[str, Any]


class ResultsTab:
    """Follows the results of a study that has been opened, until `stop` is called."""

    def __init__(self, session: Session, study: Study) -> None:
        self._session, self._study = session, study
        self._analysis = LiveAnalysis(session.project, study.id)
        self._blocks_of = lru_cache(len(SECTIONS))(_blocks_of)
        asked = session.query.get("section", "")
        self._view = _View(asked if asked in SECTIONS else next(iter(SECTIONS)), study.design.plan)
        self._shown: list[Block] | None = None
        self._blocks, self._settings = Blocks(), Slot()
        exports = {"Report": self._report, "Tables": self._tables, "Masks": self._masks}
        downloads = (
            download_button(session, label, produce, subject=self._subject, width=110)
            for label, produce in exports.items()
        )
        settings = button("Settings", self._toggle_settings, kind="quiet", icon="tune", width=110)
        self._card = card(
            "",
            tabs(
                "Section", {each: each for each in SECTIONS}, self._open, value=self._view.section
            ),
            fields(settings, pn.Spacer(sizing_mode="stretch_width"), *downloads),
            self._settings,
            self._blocks.view,
        )
        self._layout = Slot(text("Scoring the trials…", muted=True))
        self._refresh()
        self.stop = session.every(_REFRESH_SECONDS, self._read, self._show)

    def __panel__(self) -> pn.Column:
        return self._layout

    def _open(self, section: str) -> None:
        self._session.remember(section=section)
        self._change(section=section)

    def _toggle_settings(self) -> None:
        if self._settings.objects:
            self._settings.show()
            return
        inputs = {each.name: field_for(each, self._view.settings[each.name]) for each in PLAN}
        for name, widget in inputs.items():
            widget.param.watch(partial(self._set, name), "value")
        self._settings.show(fields(*inputs.values()))

    def _set(self, name: str, event: Any) -> None:
        if event.new is not None:
            self._change(settings={**self._view.settings, name: event.new})

    def _change(self, **changes: Any) -> None:
        self._view = replace(self._view, **changes)
        self._refresh()

    def _refresh(self) -> None:
        self._session.run(self._read, self._show, key=self)

    def _read(self) -> tuple[_View, list[Block]]:
        view = self._view
        try:
            return view, self._blocks_of(self._analysis.results(**view.settings), view.section)
        except InputError as error:
            return view, [Notice(str(error))]

    def _show(self, found: tuple[_View, list[Block]]) -> None:
        view, blocks = found
        if view != self._view or blocks is self._shown:
            return
        self._blocks.show(blocks)
        if not blocks:
            advice = "Results appear here as readers work."
            self._layout.show(
                empty_state("No trial has been submitted yet", advice, icon="insights")
            )
        elif not self._shown:
            self._layout.show(self._card)
        self._shown = blocks

    def _subject(self) -> str:
        return f"results of study {self._study.id}"

    def _export(self, folder: Path, kind: str) -> tuple[StudyResults, Path]:
        results = self._analysis.results(**self._view.settings)
        results.check_scored()
        return results, folder / file_name(results.data.name, f" {kind}")

    def _report(self, folder: Path) -> Path:
        results, path = self._export(folder, "report.html")
        results.report().write(path)
        return path

    def _tables(self, folder: Path) -> Path:
        results, path = self._export(folder, "tables")
        return results.write(path, report=False)

    def _masks(self, folder: Path) -> Path:
        results, path = self._export(folder, "masks")
        write_masks(results, path)
        return path


def _blocks_of(results: StudyResults, section: str) -> list[Block]:
    return list(SECTIONS[section](results)) if results.targets else []
