import re
import shlex

import pytest
from playwright.sync_api import expect

from silversmith.workspace.users import Role
from support.lab import PASSWORD, Lab
from support.nginx import GUIDE, NGINX, free_port, nginx
from support.panes import Pane
from support.work import nifti, numbered_volume


@pytest.mark.skipif(not NGINX, reason="needs nginx")
def test_the_manuals_setup_serves_pages_uploads_and_outlasts_an_outage(tmp_path, open_tab):
    port, scan = free_port(), tmp_path / "large.nii"
    origin = f"https://localhost:{port}"
    command = re.search(r"ExecStart=.* serve (.*)", GUIDE)[1]
    options = shlex.split(command.replace("https://lab.example.org", origin))
    scan.write_bytes(nifti(numbered_volume(0, (200, 512, 512))))
    with Lab(tmp_path / "workspace", *options, port=free_port()) as lab:
        tab = open_tab(lab)
        page, tab.url = tab.page, lab.link
        statuses = set()
        page.on("response", lambda answer: statuses.add(answer.status))
        lab.administration.invite("guessed", Role.READER)

        with nginx(first := tmp_path / "nginx", port=port, upstream_port=lab.port):
            page.goto(f"{origin}/silversmith")
            page.get_by_label("Name").fill("admin")
            page.get_by_label("Password").fill(PASSWORD)
            tab.click("Sign in")
            tab.ready().locator("input[name=files]").set_input_files(scan)
            tab.expect_notice("Added large")
            page.wait_for_url("**/silversmith/data?*scan=1")
            Pane(tab.ready()).expect_index(z=100)
            assert max(statuses) < 400
            assert all(cookie["secure"] for cookie in page.context.cookies())

            forged = {"X-Real-IP": "192.0.2.1", "X-Forwarded-For": "192.0.2.1"}
            guess = {"name": "guessed", "password": "a wrong guess"}
            page.request.post(f"{lab.link}login", form=guess, headers=forged)
            assert lab.administration.audit_log(1)[0].subject == "127.0.0.1"
            assert "login" not in (first / "access.log").read_text()

        expect(page.get_by_text("The connection to the server is lost")).to_be_visible()
        with nginx(tmp_path / "nginx again", port=port, upstream_port=lab.port):
            expect(page.locator("#lost")).to_be_hidden()
            expect(tab.ready().get_by_text("200 × 512 × 512").first).to_be_visible()
            Pane(page).expect_index(z=100)
            page.goto("about:blank")
