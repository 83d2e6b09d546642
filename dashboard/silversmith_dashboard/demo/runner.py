"""Adds a project in which every page has a result to show."""

import importlib
import importlib.util
from collections.abc import Callable

from silversmith.errors import InputError
from silversmith.workspace.jobs.worker import run_pending
from silversmith.workspace.projects import Projects
from silversmith.workspace.users import Users
from silversmith_dashboard.pages.registry import PAGES
from silversmith_dashboard.site import Site

_NAME = "Demo"
_UNFINISHED = "Demo (being prepared)"


def fill_demo(site: Site, say: Callable[[str], None]) -> None:
    """Run the demo step of each page that has one, unless the demo project exists."""
    if site.needs_accounts():
        raise InputError(
            "The demo is for a workspace without accounts. "
            "Leave out --demo, or give it a --workspace of its own."
        )
    workspace = site.workspace
    projects = Projects(workspace, Users(workspace).local())
    existing = {project.name: project.id for project in projects.all()}
    if _NAME in existing:
        return
    if _UNFINISHED in existing:
        projects.delete(existing[_UNFINISHED])
    project = projects.create(_UNFINISHED)
    for page in PAGES:
        step = f"{__package__}.{page.name}"
        if importlib.util.find_spec(step):
            say(f"Preparing the demo: {page.title}")
            importlib.import_module(step).fill(project)
            run_pending(workspace)
    projects.rename(project.id, _NAME)
