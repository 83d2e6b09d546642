"""The guards that Panel's own sign-in lacks."""

from contextlib import suppress

import httpx
import pytest
from bokeh.util.token import generate_jwt_token, get_session_id, get_token_payload
from tornado.web import create_signed_value
from websockets.exceptions import ConnectionClosed, InvalidStatus

from silversmith.workspace.users import Role
from support.live import LivePage, open_socket, page_token

POLICY_VIOLATION = 1008


def test_the_token_in_a_page_carries_no_cookie_or_header(lab):
    person = lab.enrol()
    with lab.client(person) as client:
        html = client.get("project", headers={"Authorization": "of a proxy"}).text
    visible = html + str(get_token_payload(page_token(html)))
    assert person.token not in visible
    assert "of a proxy" not in visible


def test_a_page_is_joined_only_by_the_sign_in_that_opened_it(lab):
    with lab.client(lab.enrol(Role.ADMINISTRATOR)) as owner, lab.client(lab.enrol()) as other:
        token = page_token(owner.get("admin").text)
        session_id = get_session_id(token)
        for client, attempt, headers in [
            (other, token, {}),
            (owner, token, {"Origin": "https://elsewhere.test"}),
            (owner, generate_jwt_token("made-up"), {}),
        ]:
            with pytest.raises(InvalidStatus, match="403"):
                open_socket(client, "project", attempt, **headers)
        assert other.get("project", params={"bokeh-session-id": session_id}).status_code == 403
        assert other.get("project", headers={"Bokeh-Session-Id": session_id}).status_code == 403
        with open_socket(owner, "admin", generate_jwt_token(session_id)) as unsigned:
            assert not list(unsigned)
        with open_socket(owner, "admin", token) as socket:
            assert "ACK" in socket.recv()


def test_panels_own_user_cookie_counts_for_nothing(lab):
    stale = create_signed_value(lab.workspace.secret("cookies"), "user", "admin").decode()
    with lab.client(lab.enrol(Role.READER)) as client:
        client.cookies["user"] = stale
        assert client.get("admin").status_code == 403


@pytest.mark.parametrize("loss", ["sign out", "revoke", "reset", "role", "membership"])
def test_losing_access_closes_an_idle_page_and_no_one_elses(lab, loss):
    owner, member = lab.enrol(), lab.enrol()
    project_id, user_id = owner.projects.default().id, member.user.id
    owner.projects.add_member(project_id, user_id)
    with (
        lab.client(owner) as owners,
        lab.client(member) as members,
        LivePage(owners, "project") as kept,
        LivePage(members, "project", project=project_id) as lost,
    ):
        {
            "sign out": lambda: members.post("logout"),
            "revoke": lambda: lab.administration.revoke(user_id),
            "reset": lambda: lab.administration.reset(user_id),
            "role": lambda: lab.administration.set_role(user_id, Role.ADMINISTRATOR),
            "membership": lambda: owner.projects.remove_member(project_id, user_id),
        }[loss]()
        assert lost.wait_until_closed() == POLICY_VIOLATION
        kept.send("SERVER-INFO-REQ")
        kept.wait_for("SERVER-INFO-REPLY")


def test_not_one_more_message_is_handled_after_signing_out(lab):
    with lab.client(lab.enrol()) as client, LivePage(client, "project") as page:
        client.post("logout")
        with suppress(ConnectionClosed):
            page.send("SERVER-INFO-REQ")
        page.wait_until_closed()
    assert "SERVER-INFO-REPLY" not in page.received


def test_a_download_is_for_one_person_once_and_stops_when_they_are_revoked(lab):
    owner, member = lab.enrol(), lab.enrol()
    project_id = owner.projects.default().id
    owner.projects.add_member(project_id, member.user.id)
    with (
        lab.client(owner) as client,
        lab.client(member) as other,
        LivePage(client, "bench", build="support.showcase:large_download") as page,
    ):
        url = page.find(r"api/\d+/downloads/[\w-]+")[0]
        assert other.get(url).status_code == 404
        with client.stream("GET", url) as download:
            assert client.get(url).status_code == 404
            entry = lab.administration.audit_log(1)[0]
            assert (entry.actor, entry.action, entry.subject) == (
                owner.user.name,
                "export",
                "scan 1",
            )
            lab.administration.revoke(owner.user.id)
            with pytest.raises(httpx.RemoteProtocolError):
                download.read()


def test_a_change_made_while_the_server_is_replying_still_arrives(lab):
    with (
        lab.client(lab.enrol()) as client,
        LivePage(client, "bench", build="support.chatter:build") as page,
    ):
        for number in range(7 * 11 * 2):
            page.tell("Table", {"version": 1, "row": 0})
            for _ in range(number % 2):
                page.send("SERVER-INFO-REQ")
            page.wait_for(f"finished round {number}.")
