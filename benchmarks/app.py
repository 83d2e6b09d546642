"""A real server and a signed-in Chromium tab, as the tests drive them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from silversmith.workspace.projects import Projects
from silversmith.workspace.users import Users
from support.browser import Tab, launch_chromium, new_profile
from support.server import Server


@contextmanager
def running_app() -> Iterator[Tab]:
    """Yield a tab on an empty project, which is its `project`."""
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder, "workspace"), program="support.bench") as server,
        launch_chromium() as chromium,
    ):
        profile = new_profile(chromium)
        profile.request.get(server.link, max_redirects=0)
        projects = Projects(server.workspace, Users(server.workspace).local())
        yield Tab(profile, server.url, projects.create("Benchmark"))
