"""The log tab: what was done to a study, and its raw record."""

import time
from functools import partial

import panel as pn

from silversmith.workspace.studies.results import write_record
from silversmith.workspace.studies.rows import Study
from silversmith.workspace.studies.store import LogEntry, Studies
from silversmith_dashboard.components.downloads import download_button
from silversmith_dashboard.components.layout import card, fields
from silversmith_dashboard.components.table import Table
from silversmith_dashboard.components.text import text
from silversmith_dashboard.session import Session

_RECORD = "The raw record holds the design, each reader's schedule, every event, and this log."


def log_tab(session: Session, study: Study) -> pn.Column:
    table = Table(
        {"time": "Time", "actor": "Who", "action": "What", "reason": "Reason"},
        empty="The log begins when the study opens.",
    )

    def show(entries: list[LogEntry]) -> None:
        table.show(
            vars(entry) | {"time": time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time))}
            for entry in reversed(entries)
        )

    session.run(partial(Studies(session.project).log, study.id), show, key=log_tab)
    record = download_button(
        session,
        "Raw record",
        lambda folder: write_record(session.project, study.id, folder / "record"),
        subject=lambda: f"record of study {study.id}",
        width=140,
    )
    return card("Log", fields(text(_RECORD, muted=True), record), table)
