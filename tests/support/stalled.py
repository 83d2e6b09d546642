"""The Synthesize page, with a button after which no new design reaches its preview."""

from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.layout import Slot
from silversmith_dashboard.pages.synthesize.state import SynthesizeState
from silversmith_dashboard.pages.synthesize.view import build


def synthesize_page(session):
    run = session.run

    def run_all_but_designs(*work, key=None, **options):
        if not isinstance(key, SynthesizeState):
            run(*work, key=key, **options)

    def stall():
        session.run = run_all_but_designs

    return Slot(button("Stall previews", stall), build(session), sizing_mode="stretch_both")
