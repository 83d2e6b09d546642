"""An experiment's live results, beside the image of whichever point was clicked."""

import panel as pn

from silversmith.experiments.trials import Inspection
from silversmith.reports import palette
from silversmith.threads import cached_property
from silversmith_dashboard.components.blocks import Blocks
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.layout import Part, Slot, card, fields
from silversmith_dashboard.components.slice_viewer import Mark, Overlay, SliceViewer
from silversmith_dashboard.components.text import text
from silversmith_dashboard.pages.experiments.state import Following
from silversmith_dashboard.session import Session

_INSPECTOR_WIDTH = 420
_SCROLLING = {"overflow": "hidden auto", "min-height": "0", "min-width": "0"}


class ResultsView:
    """Fills its container with the section that `following` has read."""

    def __init__(self, session: Session, following: Following) -> None:
        self._session, self._following = session, following
        blocks = Blocks(following.inspect)
        scrolled = pn.Column(card("", blocks.view), sizing_mode="stretch_both", styles=_SCROLLING)
        self._caption = text()
        self._side = Slot(sizing_mode="stretch_height", width=0)
        self.view = pn.Row(
            scrolled, self._side, sizing_mode="stretch_both", styles={"min-height": "0"}
        )
        following.param.watch(lambda event: blocks.show(event.new), "blocks", onlychanged=False)
        following.param.watch(
            lambda event: self._inspect(event.new), "inspection", onlychanged=False
        )

    @cached_property
    def _viewer(self) -> SliceViewer:
        return SliceViewer(self._session)

    @cached_property
    def _inspector(self) -> Part:
        close = button("Close", lambda: self._inspect(None), kind="quiet", width=64)
        return card("", fields(self._caption, close), self._viewer, sizing_mode="stretch_both")

    def _inspect(self, inspection: Inspection | None) -> None:
        if inspection is None:
            self._side.param.update(objects=[], width=0)
            return
        overlays = [
            Overlay(inspection.truth, "Truth", color=palette.TRUTH, style="outline"),
            Overlay(inspection.result, "Result", color=palette.RESULT, style="outline"),
        ]
        self._caption.object = inspection.caption
        self._viewer.show(inspection.image, overlays, reset=True)
        self._viewer.set_marks([Mark(inspection.start, "Start")] if inspection.start else [])
        self._viewer.go_to(inspection.at)
        if not self._side.objects:
            self._side.param.update(objects=[self._inspector], width=_INSPECTOR_WIDTH)
