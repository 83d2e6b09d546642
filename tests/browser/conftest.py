"""One server and one Chromium for the whole run, and a fresh project and tab for each test."""

import pytest

from silversmith.workspace.projects import Projects
from silversmith.workspace.users import Users
from support.browser import Tab, launch_chromium, new_profile
from support.lab import Lab
from support.server import Server


@pytest.fixture(scope="session")
def chromium():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("server") / "workspace"
    with Server(root, "--debug", program="support.bench") as running:
        yield running


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """A second server, with accounts."""
    root = tmp_path_factory.mktemp("lab") / "workspace"
    with Lab(root, "--debug", program="support.bench") as running:
        yield running


@pytest.fixture(scope="session")
def profile(chromium, server):
    """The browser context of the server's single user. Its cache lasts from test to test."""
    context = new_profile(chromium)
    context.request.get(server.link, max_redirects=0)
    return context


@pytest.fixture
def project(server):
    """An empty project on the server, which the test may fill before it opens a page."""
    workspace = server.workspace
    return Projects(workspace, Users(workspace).local()).create("Test project")


@pytest.fixture
def open_tab(chromium, pytestconfig):
    """Open tabs that fail the test on a script error, an outside request or a server's fault.

    ``open_tab(server)`` is a new person's browser; pass a `profile` for a second tab of the same.
    ``open_tab(lab, project, person=lab.enrol())`` is signed in to the server with accounts.
    """
    tabs, profiles, logged = [], [], {}

    def open_one(server, project=None, profile=None, *, person=None):
        if profile is None:
            profiles.append(profile := new_profile(chromium))
        if person is not None:
            profile.add_cookies(person.browser_cookies(server.url))
        logged.setdefault(server, len(server.log))
        tabs.append(Tab(profile, server.url, project))
        if lag := pytestconfig.getoption("lag"):
            tabs[-1].add_lag(lag)
        return tabs[-1]

    yield open_one
    faults = [fault for tab in tabs for fault in tab.faults]
    for opened in [*(tab.page for tab in tabs), *profiles]:
        opened.close()
    for server, start in logged.items():
        assert "Unexpected error" not in server.log[start:], server.log[start:]
    assert not faults


@pytest.fixture
def tab(open_tab, server, project, profile):
    """A signed-in tab on `project`: ``page = tab.open("data")``."""
    profile.clear_cookies(name="silversmith-theme")
    return open_tab(server, project, profile)
