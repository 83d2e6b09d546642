"""Walks every registered route as every kind of caller, so that none can be left open."""

import re

import pytest

from silversmith.workspace.users import Role
from silversmith_dashboard.routes.base import ProjectHandler
from silversmith_dashboard.routes.registry import all_routes

METHODS = ["GET", "POST", "PUT", "DELETE"]
ROUTES = all_routes()

# Stated here a second time on purpose. Any route that is not named is for researchers.
PUBLIC = ("assets/", "static/", "health$", "login$", "invitation/", "openid$", "read/")
FOR_READERS = ("$", "components/", "feed/", "password$", "logout$", "reading")
FOR_ADMINISTRATORS = ("admin$", "admin/")


def address(route, project_id=1):
    """A URL of the route, with the project's id for each group that takes a number."""

    def example(group):
        return str(project_id) if re.fullmatch(group[0], "1") else group[1].split("|")[0]

    url = re.sub(r"\(([^()]*)\)", example, route.path).replace(r"\w+", "1")
    assert re.fullmatch(route.path, url), f"Teach this test a URL for {route.path}"
    return url


def among(patterns, url):
    return any(re.match(pattern, url) for pattern in patterns)


def statuses(client, url):
    # A streamed request that is refused takes its connection with it.
    closing = {"Connection": "close"}
    return {client.request(method, url, headers=closing).status_code for method in METHODS}


def test_a_stranger_gets_nothing(lab):
    with lab.client() as client:
        for url in map(address, ROUTES):
            if not among(PUBLIC, url):
                assert statuses(client, url) == {401}, url
            elif url not in {"health", "login", "openid"}:
                assert statuses(client, url) <= {400, 403, 404, 405}, url


@pytest.mark.parametrize("role", list(Role))
def test_each_role_gets_its_own_routes_and_no_others(lab, role):
    person = lab.enrol(role)
    project_id = 1 if role is Role.READER else person.projects.default().id
    with lab.client(person) as client:
        for url in (address(route, project_id) for route in ROUTES):
            if among(PUBLIC, url):
                continue
            allowed = {
                Role.ADMINISTRATOR: True,
                Role.RESEARCHER: not among(FOR_ADMINISTRATORS, url),
                Role.READER: among(FOR_READERS, url),
            }
            if not allowed[role]:
                assert statuses(client, url) == {403}, url
                assert f"role of {role}" in client.get(url, headers={"Connection": "close"}).text, (
                    url
                )
            elif not url.endswith("/ws"):
                assert client.head(url).status_code not in {401, 403, 500}, url


def test_no_route_opens_another_project(lab):
    project_id = lab.enrol().projects.default().id
    with lab.client(lab.enrol(Role.ADMINISTRATOR)) as client:
        for route in ROUTES:
            url = address(route, project_id)
            if "page" in route.arguments:
                assert statuses(client, f"{url}?project={project_id}") == {403}, url
            elif issubclass(route.handler, ProjectHandler):
                assert statuses(client, url) == {403}, url


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.test"},
        {"Origin": "https://elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_no_route_serves_a_page_on_another_site(lab, headers):
    closing = headers | {"Connection": "close"}
    person = lab.enrol(Role.ADMINISTRATOR)
    project_id = person.projects.default().id
    with lab.client(person) as client:
        for url in (address(route, project_id) for route in ROUTES):
            assert client.post(url, headers=closing).status_code == 403, url
            assert client.get(url, headers=closing).status_code == 403, url


def test_the_handlers_that_bokeh_and_panel_add_are_out_of_reach(lab):
    with lab.client(lab.enrol(Role.ADMINISTRATOR)) as client:
        for url in ("ws", "autoload.js", "metadata", "data/autoload.js", "../", "../static/js"):
            assert statuses(client, url) == {404}, url


def test_static_routes_stay_in_their_folders(lab):
    with lab.client() as client:
        assert client.get("assets/1/logo.svg").status_code == 200
        for url in ("assets/1/%2e%2e/site.py", "static/%2e%2e/tornado.py"):
            assert client.get(url).status_code == 403


def test_the_prefix_needs_no_closing_slash(lab):
    with lab.client() as client:
        assert client.get(lab.url.rstrip("/")).headers["Location"] == "/lab/"


def test_health_says_only_that_the_server_works(lab):
    with lab.client() as client:
        assert client.get("health").json() == {"status": "ok"}
