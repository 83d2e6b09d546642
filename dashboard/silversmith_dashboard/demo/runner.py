"""Adds a project in which every page has a result to show."""

import importlib
from collections.abc import Callable

from silversmith.workspace.administration import Administration
from silversmith.workspace.jobs.worker import run_pending
from silversmith.workspace.projects import Projects
from silversmith.workspace.users import Role
from silversmith.workspace.workspace import Workspace
from silversmith_dashboard.pages.registry import PAGES

_NAME = "Demo"
_UNFINISHED = "Demo (being prepared)"


def fill_demo(workspace: Workspace, say: Callable[[str], None]) -> int:
    """Return the id of the first administrator's demo project, which is made if it is missing."""
    users = Administration(workspace, None).users()
    administrators = [user for user in users if user.active and user.role is Role.ADMINISTRATOR]
    projects = Projects(workspace, min(administrators, key=lambda user: user.id))
    existing = {project.name: project.id for project in projects.all()}
    if _NAME in existing:
        return existing[_NAME]
    if _UNFINISHED in existing:
        projects.delete(existing[_UNFINISHED])
    project = projects.create(_UNFINISHED)
    for page in PAGES:
        if page.has_demo:
            say(f"Preparing the demo: {page.title}")
            importlib.import_module(f"{__package__}.{page.name}").fill(project)
            run_pending(workspace, project_id=project.id)
    projects.rename(project.id, _NAME)
    return project.id
