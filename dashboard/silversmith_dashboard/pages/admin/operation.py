"""The server's folders, its jobs, and the audit log."""

from datetime import datetime
from pathlib import Path

import pandas as pd
import panel as pn

from silversmith.io.tables import write_table
from silversmith.workspace.audit import AuditEntry
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import number_input, text_input
from silversmith_dashboard.components.downloads import download_button
from silversmith_dashboard.components.job_progress import describe
from silversmith_dashboard.components.layout import card, fields
from silversmith_dashboard.components.table import Table
from silversmith_dashboard.components.text import text
from silversmith_dashboard.pages.admin.state import AUDIT_ENTRIES, AdminState, Overview

_GIGABYTE = 10**9


def folders(state: AdminState) -> pn.Column:
    """Choose the server's folders that researchers may read."""
    administration = state.administration
    path = text_input("Folder on the server", placeholder="/data/scans", on_enter=lambda: allow())
    table = Table(
        {"path": "Folder"},
        actions={"Withdraw": lambda row: state.change(administration.forbid_folder, row["path"])},
        empty="No folder is allowed, so all data comes in by upload.",
    )

    def allow() -> None:
        state.change(
            administration.allow_folder, path.value, done=lambda _: path.param.update(value="")
        )

    state.watch(lambda overview: table.show({"path": folder} for folder in overview.folders))
    return card(
        "Folders",
        text("Every researcher may read the files in and below these folders.", muted=True),
        fields(path, button("Allow", allow, kind="primary", width=110)),
        table,
    )


def jobs(state: AdminState) -> pn.Column:
    """Watch and cancel everyone's jobs, and limit their memory."""
    administration = state.administration
    budget = text(muted=True)
    gigabytes = number_input("Memory for jobs (GB)", value=None, start=0, step=1)
    table = Table(
        {"title": "Job", "user": "Started by", "created": "Submitted", "progress": "Progress"},
        actions={"Cancel": lambda row: state.change(administration.cancel_job, row["id"])},
        empty="No job is running or waiting.",
    )

    def set_budget() -> None:
        state.change(administration.set_memory_budget, round((gigabytes.value or 0) * _GIGABYTE))

    def show(overview: Overview) -> None:
        allowed = round(overview.memory_budget / _GIGABYTE, 1)
        budget.object = f"Running jobs may use {allowed:g} GB together. A larger job is refused."
        if gigabytes.value is None:
            gigabytes.value = allowed
        names = {user.id: user.name for user in overview.users}
        own = {p.id for p, users in overview.projects.items() if state.session.user in users}
        table.show(
            {
                "id": job.id,
                # A title names scans, which only the project's members may see.
                "title": job.title if job.project_id in own else f"Job {job.id}",
                "user": names.get(job.user_id),
                "created": _local_time(job.created),
                "progress": describe(job),
            }
            for job in overview.jobs
        )

    state.watch(show)
    return card("Jobs", budget, fields(gigabytes, button("Set", set_budget, width=110)), table)


def audit_log(state: AdminState) -> pn.Column:
    """Read and export the audit log."""
    table = Table(
        {"time": "Time", "actor": "Who", "action": "Did", "subject": "What", "project": "Project"}
    )

    def export(folder: Path) -> Path:
        entries = state.administration.audit_log()
        write_table(pd.DataFrame(map(_entry, entries)), path := folder / "audit-log.csv")
        return path

    state.watch(lambda overview: table.show(map(_entry, overview.audit)))
    download = download_button(
        state.session, "Download all", export, subject=lambda: "audit log", width=150
    )
    latest = text(f"The latest {AUDIT_ENTRIES} entries, in the server's time zone.", muted=True)
    return card("Audit log", fields(latest, download), table)


def _entry(entry: AuditEntry) -> dict[str, object]:
    return {
        "time": _local_time(entry.time),
        "actor": entry.actor,
        "action": entry.action,
        "subject": entry.subject,
        "project": entry.project_id and str(entry.project_id),
    }


def _local_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(" ", "seconds")
