"""The administration page: one topic at a time."""

from functools import cache

import panel as pn
import panel_material_ui as pmui

from silversmith_dashboard.components.layout import Slot, page_layout, section
from silversmith_dashboard.pages.admin.operation import audit_log, folders, jobs
from silversmith_dashboard.pages.admin.people import people, projects
from silversmith_dashboard.pages.admin.state import AdminState
from silversmith_dashboard.session import Session

_TOPICS = {
    "People": ("people", people),
    "Projects": ("inventory_2", projects),
    "Folders": ("folder_shared", folders),
    "Jobs": ("pending_actions", jobs),
    "Audit log": ("history", audit_log),
}


def build(session: Session) -> pn.Row:
    state, shown = AdminState(session), Slot(max_width=1040)
    topics = list(_TOPICS)
    view_of = cache(lambda topic: _TOPICS[topic][1](state))

    def show(topic: str) -> None:
        session.remember(topic=topic)
        shown.show(view_of(topic))

    def choose(topic: str) -> None:
        show(topic)
        session.focus(shown)

    first = session.query.get("topic", "")
    first = first if first in topics else topics[0]
    menu = pmui.MenuList(
        items=[{"label": topic, "icon": icon} for topic, (icon, _) in _TOPICS.items()],
        active=topics.index(first),
        on_click=lambda item: choose(item["label"]),
        dense=True,
        sizing_mode="stretch_width",
        margin=0,
    )
    show(first)
    return page_layout([section("Administration", menu)], shown)
