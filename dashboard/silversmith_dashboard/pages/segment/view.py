"""The page's two modes: the editor, and the watershed on a batch with the same settings."""

from functools import cache, partial

import panel as pn
import param

from silversmith.segmentation.settings import DEPTH
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import control
from silversmith_dashboard.components.layout import Part, Slot, page_layout, section
from silversmith_dashboard.components.toggle import toggle
from silversmith_dashboard.pages.segment.batch import BatchPanel
from silversmith_dashboard.pages.segment.editing import Editing
from silversmith_dashboard.pages.segment.smoothing import smoothing_controls
from silversmith_dashboard.pages.segment.state import Settings
from silversmith_dashboard.session import Session

_MODES = {"edit": "Edit a scan", "batch": "Run on a batch"}


def build(session: Session) -> pn.Column:
    settings, offer = Settings(), Slot()  # type: ignore[no-untyped-call]

    @cache
    def content(mode: str) -> Part:
        if mode == "edit":
            return Editing(session, settings, modes)
        sliders = [control(DEPTH, settings), offer, *smoothing_controls(settings)]
        panel = BatchPanel(session, settings.for_batch)
        return page_layout([modes, section("Watershed", *sliders)], panel)

    def switch(mode: str) -> None:
        session.remember(mode=mode)
        page.show(content(mode))

    def offer_depth(event: param.parameterized.Event) -> None:
        use = partial(settings.param.update, depth=event.new)
        offer.show(button(f"Use the editor's depth, {event.new:g}", use, kind="quiet"))

    settings.param.watch(offer_depth, "editors_depth")
    first = session.query.get("mode", "batch" if session.recall("batch") else "edit")
    first = first if first in _MODES else "edit"
    modes = toggle("Mode", _MODES, switch, value=first, margin=(8, 10, 6, 10))
    page = Slot(content(first), sizing_mode="stretch_both")
    return page
