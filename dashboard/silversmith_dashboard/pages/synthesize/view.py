"""The Synthesize page: a design's controls, and four views of it."""

from functools import cache

import panel as pn

from silversmith.workspace.silver_batches import BatchInfo, SilverBatches
from silversmith_dashboard.components.buttons import link_button
from silversmith_dashboard.components.layout import (
    Composite,
    Slot,
    empty_state,
    page_layout,
    section,
)
from silversmith_dashboard.components.library_picker import OpenLibrary
from silversmith_dashboard.components.toggle import tabs
from silversmith_dashboard.pages.synthesize.batches import Batches
from silversmith_dashboard.pages.synthesize.controls import appearance_controls, source_controls
from silversmith_dashboard.pages.synthesize.evidence import RealismPanel, ValidityPanel
from silversmith_dashboard.pages.synthesize.preview import SideBySide
from silversmith_dashboard.pages.synthesize.state import SynthesizeState
from silversmith_dashboard.session import Session

_VIEWS = {"preview": "Preview", "realism": "Realism", "validity": "Validity", "batches": "Batches"}


def build(session: Session) -> Slot:
    state, shown = SynthesizeState(session), Slot(sizing_mode="stretch_both")
    preview, realism = SideBySide(state), RealismPanel(state)
    batches = Batches(state, on_saved=lambda: chooser.param.update(value="batches"))
    parts: list[Composite] = [preview, realism, ValidityPanel(state), batches]
    views = dict(zip(_VIEWS, parts, strict=True))
    view_of = cache(lambda name: views[name].__panel__())

    def show(name: str) -> None:
        session.remember(view=name)
        realism.follow(name == "realism")
        shown.show(view_of(name))

    def check_library(library: OpenLibrary | None) -> None:
        if library is None:
            session.run(SilverBatches(session.project).all, show_what_is_left)

    def show_what_is_left(saved: list[BatchInfo]) -> None:
        if saved:  # A batch outlives its library.
            chooser.value = "batches"
            return
        advice = "Silver standards are made from your own tissue. Collect some first."
        onward = link_button("Go to Patches", session.page_url("patches"))
        page.show(empty_state("No texture library yet", advice, onward, icon="auto_awesome"))

    first = session.query.get("view", "")
    first = first if first in _VIEWS else "preview"
    chooser = tabs("View", _VIEWS, show, value=first)
    show(first)
    controls = [
        source_controls(state, check_library),
        appearance_controls(state),
        section("Batch", batches.controls),
    ]
    page = Slot(page_layout(list(controls), pn.Column(chooser, shown, sizing_mode="stretch_both")))
    return page
