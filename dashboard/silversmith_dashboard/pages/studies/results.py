"""The results tab: the sections of a study's report, live, and its downloads."""

from collections.abc import Callable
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
from silversmith.studies.analysis.settings import SETTINGS, Options
from silversmith.studies.settings import IDLE_THRESHOLD
from silversmith.workspace.studies.live import LiveAnalysis
from silversmith.workspace.studies.rows import Study
from silversmith_dashboard.components.blocks import Blocks
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import control
from silversmith_dashboard.components.downloads import download_button
from silversmith_dashboard.components.layout import Slot, card, fields
from silversmith_dashboard.components.toggle import toggle
from silversmith_dashboard.session import Session

_REFRESH_SECONDS = 5
_NOTHING_YET = "No trial has been submitted yet. Results appear here as readers work."


@dataclass(frozen=True)
class _View:
    section: str
    options: Options = Options()  # noqa: RUF009 - it is frozen
    idle_threshold: float = IDLE_THRESHOLD.default


class ResultsTab(pn.viewable.Viewer):
    """Follows a study's results until the function that is given to `on_leave` is called."""

    def __init__(
        self, session: Session, study: Study, on_leave: Callable[[Callable[[], object]], object]
    ) -> None:
        super().__init__()
        self._session, self._study = session, study
        self._analysis = LiveAnalysis(session.project, study.id)
        self._blocks_of = lru_cache(len(SECTIONS))(_blocks_of)
        asked = session.query.get("section", "")
        self._view = _View(asked if asked in SECTIONS else next(iter(SECTIONS)))
        self._shown: list[Block] | None = None
        self._blocks, self._settings = Blocks(), Slot()
        titles = {title: title for title in SECTIONS}
        sections = toggle("Section", titles, self._open, value=self._view.section)
        downloads = (
            download_button(session, label, produce, subject=self._subject, width=110)
            for label, produce in {
                "Report": self._report,
                "Tables": self._tables,
                "Masks": self._masks,
            }.items()
        )
        settings = button("Settings", self._toggle_settings, kind="quiet", icon="tune", width=110)
        self._layout = card(
            "",
            sections,
            fields(settings, pn.Spacer(sizing_mode="stretch_width"), *downloads),
            self._settings,
            self._blocks.view,
            max_width=1200,
        )
        self._refresh()
        on_leave(session.every(_REFRESH_SECONDS, self._read, self._show))

    def __panel__(self) -> pn.Column:
        return self._layout

    def _open(self, section: str) -> None:
        self._session.remember(section=section)
        self._change(section=section)

    def _toggle_settings(self) -> None:
        if self._settings.objects:
            self._settings.show()
            return
        view = self._view
        reference, region, drawn, margin = (
            control(
                each,
                value=getattr(view.options, each.name),
                on_change=partial(self._set, each.name),
            )
            for each in SETTINGS
        )
        idle = control(
            IDLE_THRESHOLD,
            value=view.idle_threshold,
            on_change=lambda seconds: self._change(idle_threshold=seconds),
        )
        self._settings.show(fields(reference, region, drawn), fields(margin, idle))

    def _set(self, name: str, value: Any) -> None:
        self._change(options=replace(self._view.options, **{name: value}))

    def _change(self, **changes: Any) -> None:
        self._view = replace(self._view, **changes)
        self._refresh()

    def _refresh(self) -> None:
        self._session.run(self._read, self._show, key=self)

    def _results(self, view: _View) -> StudyResults:
        return self._analysis.results(view.options, idle_threshold=view.idle_threshold)

    def _read(self) -> tuple[_View, list[Block]]:
        view = self._view
        try:
            return view, self._blocks_of(self._results(view), view.section)
        except InputError as error:
            return view, [Notice(str(error))]

    def _show(self, found: tuple[_View, list[Block]]) -> None:
        view, blocks = found
        if view == self._view and blocks is not self._shown:
            self._shown = blocks
            self._blocks.show(blocks)

    def _subject(self) -> str:
        return f"results of study {self._study.id}"

    def _export(self, folder: Path, kind: str) -> tuple[StudyResults, Path]:
        results = self._results(self._view)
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
    return list(SECTIONS[section](results)) if results.targets else [_NOTHING_YET]
