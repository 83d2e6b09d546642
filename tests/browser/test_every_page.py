"""What must hold on all pages, checked on the demo, where each has something to show."""

import pytest
from playwright.sync_api import expect

from silversmith.workspace.backup import back_up
from silversmith.workspace.projects import Projects, local_project
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.workspace import Workspace
from silversmith_dashboard.pages.registry import PAGES
from support.browser import new_profile
from support.live import LivePage
from support.server import PATIENCE, Server
from support.waiting import eventually

pytestmark = pytest.mark.timeout(900)  # the demo may be the first to need every kernel

MARKUP = """"'></script><img id=ran src=x onerror=console.error(1)> ![](y) {{7*7}}"""
NAMED_TABLES = """
    SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE c.name IN ('id', 'name') GROUP BY t.name HAVING count(*) = 2
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo, with markup in the name of everything that has one."""
    root = tmp_path_factory.mktemp("demo") / "workspace"
    with Server(root, "--demo", "--warm-up", "--debug", program="support.bench") as server:
        project = local_project(server.workspace)
        for image in Scans(project).all(kind="image"):
            Segmentations(project).create(image.id, "Marked up", structures=[MARKUP])
        with project.write() as db:
            for (table,) in db.execute(NAMED_TABLES).fetchall():
                db.execute(f"UPDATE {table} SET name = name || ?", (MARKUP,))
        eventually(lambda: "Compiled code is ready" in server.log, timeout=PATIENCE)
        yield server


@pytest.fixture(scope="module")
def visitor(chromium, demo):
    with new_profile(chromium) as profile:
        assert "project=" in profile.request.get(demo.link, max_redirects=0).headers["location"]
        yield profile


@pytest.mark.parametrize("shown", PAGES, ids=lambda page: page.name)
def test_it_has_content_named_controls_and_users_text_as_text(shown, demo, visitor, open_tab):
    tab = open_tab(demo, profile=visitor)
    page = tab.open(shown.name)
    expect(page.locator("#page").get_by_text(MARKUP).first).to_be_attached()
    expect(page.locator("#page p.icon")).to_have_count(0)  # the mark of an empty page

    views = page.locator(".MuiToggleButton-root[aria-pressed=false], .MuiListItemButton-root")
    for label in [None, *views.all_text_contents()]:
        if label is not None and (view := views.filter(has_text=label).first).is_visible():
            view.click()
            page.wait_for_timeout(200)  # views share no sign of having begun to load
            tab.ready()
        assert tab.unnamed_controls() == [], label
        assert page.locator("#ran, img[src=y], #notices .error").count() == 0, label


def test_closed_pages_leave_the_servers_memory(demo):
    def all_are_gone():
        with LivePage(client, "bench", build="support.showcase:census") as census:
            return "Alive: []." in census.received

    with demo.client() as client:
        client.get(demo.link)
        for page in PAGES:
            with LivePage(client, page.name):
                pass
        eventually(all_are_gone)


def test_all_that_the_pages_store_is_backed_up_and_deleted_with_its_project(demo, tmp_path):
    back_up(demo.workspace, tmp_path / "copy")
    with Workspace(tmp_path / "copy") as copy:
        assert copy.arrays.listed() == demo.workspace.arrays.listed()
        project = local_project(copy)
        Projects(copy, project.user).delete(project.id)
    assert not list(copy.arrays.folder.glob("*/*"))
    assert b"Chest CT" not in copy.database.path.read_bytes()
