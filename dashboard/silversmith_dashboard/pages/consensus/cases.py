"""The cases by disagreement, and the chosen one at its worst slice."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import panel as pn

from silversmith.cohorts.digest import case_table
from silversmith.cohorts.results import CohortResults
from silversmith.cohorts.view import CONSENSUS_COLOR, CaseView, rater_colors
from silversmith.errors import InputError
from silversmith.metrics.scores import OK
from silversmith.workspace.cohorts.runs import FinishedRun
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.layout import Part, Slot, fields
from silversmith_dashboard.components.slice_viewer import Overlay, SliceViewer
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import caution, problem, text
from silversmith_dashboard.components.toggle import toggle
from silversmith_dashboard.session import Session

_MOST_ROWS = 5000
_SAYINGS: dict[str, Callable[[str], Part]] = {
    "problem": problem,
    "warning": caution,
    "note": partial(text, muted=True),
}
_LOOKS = {"outlines": "Outlines", "probability": "Probability", "both": "Both"}


class CasesView:
    """A list beside the viewer, with the chosen case's scores below it."""

    def __init__(self, session: Session, run: FinishedRun, viewer: SliceViewer) -> None:
        self._session, self._run, self._viewer = session, run, viewer
        self._chosen: Row = {}
        self._case: CaseView | None = None
        rows = [
            _listed(row, run.results)
            for row in run.results.cases.head(_MOST_ROWS).to_dict("records")
        ]
        heading = "1 − Dice" if run.results.has_reference else "Disagreement"
        columns = {"title": "Case", "disagreement": heading}
        listing = Table(columns, rows, on_select=self._choose, sizing_mode="stretch_both")
        self._scores = Table({}, empty="", max_height=172)
        self._notes = Slot(max_height=190, styles={"overflow": "hidden auto"})
        self._look = toggle(
            "Overlay", _LOOKS, lambda _: viewer.set_overlays(self._overlays()), value="both"
        )
        worst = button("Worst slice", self._go_to_worst)
        actions: list[Part] = [worst]
        if not run.results.has_reference:
            actions = [self._look, fields(worst, button("Save mask", self._keep))]
        left = pn.Column(listing, self._notes, *actions, width=268, sizing_mode="stretch_height")
        right = pn.Column(
            viewer, self._scores, sizing_mode="stretch_both", styles={"min-width": "0"}
        )
        self.view = pn.Row(left, right, sizing_mode="stretch_both", styles={"min-height": "0"})
        recalled = [n for n, row in enumerate(rows) if row["title"] == session.query.get("case")]
        scored = [n for n, row in enumerate(rows) if row["status"] == OK]
        listing.selected = [*recalled, *scored, 0][0]
        viewer.placeholder = ""
        viewer.show(None)
        self._choose(rows[listing.selected])

    def _choose(self, row: Row) -> None:
        self._chosen = row
        self._session.remember(case=row["title"])
        self._session.run(partial(self._describe, row), self._show_numbers, key=self._scores)
        view = partial(self._run.view, row["case"], row["structure"])
        self._session.run(view, self._show, key=self._viewer, failed=self._refuse)

    def _describe(self, row: Row) -> tuple[pd.DataFrame, pd.DataFrame]:
        findings = self._run.results.preflight
        own = (findings["case"] == row["case"]) & findings["structure"].isin(["", row["structure"]])
        return case_table(self._run.results, row["case"], row["structure"]), findings[own]

    def _show_numbers(self, tables: tuple[pd.DataFrame, pd.DataFrame]) -> None:
        scores, findings = tables
        self._scores.show(
            scores.to_dict("records"), {heading: heading for heading in scores.columns}
        )
        self._notes.show(
            *(
                _SAYINGS[level](message)
                for level, message in zip(findings["level"], findings["message"], strict=True)
            )
        )

    def _show(self, case: CaseView) -> None:
        self._case = case
        # The viewer would stretch the votes up to white, under the white outline.
        image = (
            case.image
            if case.has_image
            else case.image.copy(deep=False, data=np.broadcast_to(np.uint8(0), case.image.shape))
        )
        self._viewer.show(image, self._overlays(), reset=True)
        self._go_to_worst()

    def _refuse(self, error: BaseException) -> None:
        self._case = None
        self._viewer.show(None)
        if isinstance(error, InputError):
            self._viewer.placeholder = str(error)
        else:
            self._session.fail(error)

    def _overlays(self) -> list[Overlay]:
        if self._case is None:
            return []
        colors, look = rater_colors(self._run.results), self._look.value
        overlays = []
        if look != "outlines" and self._case.probability is not None:
            overlays.append(Overlay(self._case.probability, "Probability"))
        if look != "probability":
            overlays += [
                Overlay(mask, rater, color=colors[rater], style="outline")
                for rater, mask in self._case.masks.items()
            ]
        if self._case.consensus is not None:
            overlays.append(
                Overlay(self._case.consensus, "Consensus", color=CONSENSUS_COLOR, style="outline")
            )
        return overlays

    def _go_to_worst(self) -> None:
        if self._case is not None:
            self._viewer.go_to(self._case.worst)
            self._viewer.zoom_to(self._case.box)

    def _keep(self) -> None:
        work = partial(self._run.keep_consensus, self._chosen["case"], self._chosen["structure"])
        self._session.run(
            work, lambda scan: self._session.notify(f"{scan.name} is now on the Data page.")
        )


def _listed(row: Row, results: CohortResults) -> Row:
    title = row["case"] + f", {row['structure']}" * (
        len(results.structures) > 1 and bool(row["structure"])
    )
    status = "" if row["status"] == OK else f" ({row['status'].partition(':')[0]})"
    return {**row, "title": title + status}
