import signal
import socket
from queue import SimpleQueue

import pytest

from silversmith.errors import InputError
from silversmith.workspace.administration import Administration
from silversmith.workspace.signin import SignIns
from silversmith_dashboard import launch
from silversmith_dashboard.site import Site
from support.lab import PASSWORD
from support.live import LivePage
from support.server import PATIENCE, Server


def test_one_person_gets_in_by_the_link_until_there_are_accounts(tmp_path, cli):
    with Server(tmp_path / "workspace") as server, server.client() as client:
        assert server.link.startswith("http://127.0.0.1:")
        assert client.get("project").status_code == 401
        for token in ("", "a guess", "é"):
            assert client.get("login", params={"token": token}).status_code == 403
        assert client.post("login", data={"name": "local", "password": ""}).status_code == 403
        assert client.get(server.link, headers={"Host": "rebound.test"}).status_code == 403
        assert client.get(server.link).status_code == 303

        second = cli("serve", "--workspace", server.root, "--port", 0)
        assert "Another server is using the workspace" in second.stderr
        assert server.url.rstrip("/") in second.stderr

        with LivePage(client, "project") as page:
            Administration(server.workspace, None).enable_accounts("admin", PASSWORD)
            page.wait_until_closed()
        assert client.get(server.link).status_code == 403
        assert client.get("project").status_code == 401

        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(PATIENCE) == 0
        assert "Traceback" not in server.log


@pytest.mark.parametrize(
    "options", [{"login": True}, {"address": "0.0.0.0"}, {"public_url": "https://lab.test"}]
)
def test_a_shared_server_takes_neither_the_link_nor_its_cookie(workspace, options):
    cookie, site = SignIns(workspace).as_local_user(), Site(workspace, **options)
    assert Site(workspace).user(cookie)
    assert site.user(cookie) is None
    assert site.open_link(site.link_token) is None


def test_a_single_user_gets_another_port_when_the_usual_one_is_taken(workspace, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(launch, "DEFAULT_PORT", port := taken.getsockname()[1])
        with launch.listen(Site(workspace), None)[0] as free:
            assert free.getsockname()[1] != port
        for site, wanted in [(Site(workspace), port), (Site(workspace, login=True), None)]:
            with pytest.raises(InputError, match=f"Cannot listen on port {port}"):
                launch.listen(site, wanted)


def test_the_browser_is_given_the_link_in_a_private_file(workspace, monkeypatch):
    opened, site = SimpleQueue(), Site(workspace)
    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr(launch.webbrowser, "open", opened.put)
    launch.announce(site, 1234, project_id=None, browser=True, say=print)
    page = workspace.scratch / "open.html"
    assert opened.get(timeout=PATIENCE) == page.as_uri()
    assert site.link_token in page.read_text()
    assert page.stat().st_mode & 0o777 == 0o600
