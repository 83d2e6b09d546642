"""How far to trust a design: its realism, and the validity check."""

import math
from functools import partial

import panel as pn

from silversmith.errors import InputError
from silversmith.reports import palette
from silversmith.reports.pictures import Outline, Picture, busiest_slice, picture
from silversmith.synthesis.library import Outlined
from silversmith.validity.realism import Realism, realism
from silversmith.validity.result import Validity
from silversmith.validity.settings import CASES
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.libraries import outline_ids
from silversmith.workspace.outlines import load_outlined
from silversmith.workspace.validity_checks import latest_check, start_check
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import control
from silversmith_dashboard.components.gallery import Card, Gallery
from silversmith_dashboard.components.job_progress import JobProgress
from silversmith_dashboard.components.layout import Slot, card, fields
from silversmith_dashboard.components.plot import Plot
from silversmith_dashboard.components.table import Table
from silversmith_dashboard.components.text import problem, text
from silversmith_dashboard.logs import explain
from silversmith_dashboard.pages.synthesize.state import Design, SynthesizeState

_MOST_IMAGES = 4
_VOXELS_FOR_ALL = 20_000_000
_SIDE = 190


class RealismPanel:
    """Follows the design while `shown` is set."""

    def __init__(self, state: SynthesizeState) -> None:
        self._state, self._shown = state, False
        self._gallery, self._edges = Gallery(side=_SIDE), text(muted=True)
        self._plots = [Plot(height=330) for _ in range(3)]
        self._body = Slot()
        state.param.watch(lambda *_: self._compare(), ["design", "problem"])

    def __panel__(self) -> pn.Column:
        return card("Real and synthetic", self._body)

    def follow(self, shown: bool) -> None:
        self._shown = shown
        self._compare()

    def _compare(self) -> None:
        state = self._state
        if self._shown and (state.design or state.problem):
            state.session.run(
                lambda: self._measure(state.shown_design()),
                self._show,
                key=self,
                failed=lambda error: self._body.show(problem(explain(error))),
            )

    def _measure(self, design: Design) -> tuple[Realism, list[Card]]:
        masks = outline_ids(design.library.entries)[:_MOST_IMAGES]
        if not masks:
            raise InputError(
                "The comparison needs a real outline, and this library has none in this project. "
                "Draw one, or pick patches from a mask, on the Patches page."
            )
        real = [load_outlined(self._state.session.project, mask_id) for mask_id in masks]
        affordable = _VOXELS_FOR_ALL // design.batch.shapes[0].mask.size
        drawn = map(design.batch.draw, range(min(max(affordable, 1), _MOST_IMAGES - 1)))
        synthetic = [(silver.image, silver.truth) for silver in drawn]
        values = real[0][0].isel(busiest_slice(real[0][1])).values
        pictured = partial(_picture, window=(float(values.min()), float(values.max())))
        cards = [
            Card(None, [pictured(real[0])], "Real"),
            Card(None, list(map(pictured, synthetic)), "Synthetic"),
        ]
        return realism(real, synthetic), cards

    def _show(self, found: tuple[Realism, list[Card]]) -> None:
        measured, cards = found
        self._gallery.show(cards)
        self._edges.object = (
            ""
            if math.isnan(measured.real_edge + measured.synthetic_edge)
            else (
                f"The steepest part of the edge lies {_offset(measured.real_edge)} the real "
                f"outline, and {_offset(measured.synthetic_edge)} the synthetic truth."
            )
        )
        for plot, chart in zip(self._plots, measured.charts, strict=True):
            plot.show(chart)
        if self._gallery not in self._body.objects:
            plots = pn.Row(*self._plots, sizing_mode="stretch_width")
            self._body.show(self._gallery, plots, self._edges)


def _offset(outward: float) -> str:
    return f"{abs(outward):.2f} px {'inside' if outward < 0 else 'outside'}"


def _picture(pair: Outlined, window: tuple[float, float]) -> Picture:
    image, mask = pair
    outline = Outline(mask, "", palette.TRUTH)
    return picture(image, [outline], at=busiest_slice(mask), window=window, size=_SIDE)


class ValidityPanel:
    """Runs the split test with the design's settings, and shows a library's latest result."""

    def __init__(self, state: SynthesizeState) -> None:
        self._state, self._session = state, state.session
        self._cases = control(CASES, max_width=200)
        self._result = Slot()
        self._progress = JobProgress(self._session, on_finish=self._show)
        state.param.watch(lambda _: self._recall(), "library")
        self._recall()

    def __panel__(self) -> pn.Column:
        advice = (
            "Do the settings that win on silver standards also win on your real scans? The check "
            "makes silver standards from half of the library's outlined scans, scores many "
            "segmenter settings on them and on the other half, and compares the two rankings."
        )
        start = button("Run the check", self._start, width=140)
        parts = text(advice, muted=True), fields(self._cases, start), self._progress, self._result
        return card("Validity check", *parts)

    def _recall(self) -> None:
        self._result.show()
        if library := self._state.library:
            latest = partial(latest_check, self._session.project, library.id)
            self._session.run(latest, self._progress.follow, key=self)

    def _start(self) -> None:
        cases = self._cases.value

        def start(design: Design) -> JobStatus:
            return start_check(
                self._session.project,
                design.library.id,
                options=design.batch.options,
                placement=design.batch.placement,
                cases=cases,
            )

        self._result.show()
        self._state.with_design(start, self._progress.follow)

    def _show(self, job: JobStatus) -> None:
        if job.state != "done":
            return
        validity = Validity.from_dict(job.result)
        columns = {"setting": "Setting", "silver": "Dice, silver", "real": "Dice, real"}
        table = Table(columns, validity.table.to_dict("records"), max_height=420)
        both = pn.Row(Plot(validity.chart, height=420), table, sizing_mode="stretch_width")
        self._result.show(text(validity.summary), both)
