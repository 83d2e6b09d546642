import pytest

from silversmith.workspace.users import Role
from support.lab import PASSWORD

BROWSER = {"Accept": "text/html"}


def accept(client, invitation, password=PASSWORD, repeated=PASSWORD):
    return client.post(
        f"invitation/{invitation}", data={"password": password, "repeated": repeated}
    )


@pytest.fixture
def client(lab):
    with lab.client() as opened:
        yield opened


def test_an_invitation_is_used_up_by_its_form_and_not_by_a_mail_scanner(lab, client):
    invitation = lab.administration.invite("<b>invited</b>", Role.READER)
    assert "Welcome, &lt;b&gt;invited" in client.get(f"invitation/{invitation}").text
    assert "passwords differ" in accept(client, invitation, repeated="other").text
    accepted = accept(client, invitation)
    assert {"HttpOnly", "SameSite=Lax", "Path=/lab/"} <= {
        *accepted.headers["Set-Cookie"].split("; ")
    }
    assert client.get("").headers["Location"] == "/lab/reading"
    assert accept(client, invitation).status_code == 403


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/lab/segment?project=1&scan=2", "/lab/segment?project=1&scan=2"),
        ("//elsewhere.test/lab/data", "/lab/"),
        ("https://elsewhere.test/lab/data", "/lab/"),
    ],
)
def test_signing_in_leads_back_to_the_page_asked_for_and_never_elsewhere(client, wanted, reached):
    form = {"name": "admin", "password": PASSWORD}
    assert client.post("login", params={"next": wanted}, data=form).headers["Location"] == reached


def test_a_browser_is_sent_to_the_form_and_guesses_are_throttled(client):
    assert client.get("data", headers=BROWSER).headers["Location"] == (
        "/lab/login?next=%2Flab%2Fdata"
    )
    form = {"name": "guessed", "password": "a wrong guess"}
    # Only a proxy may say where a request comes from.
    answers = [client.post("login", data=form, headers={"X-Real-Ip": f"::{n}"}) for n in range(6)]
    assert [answer.status_code for answer in answers] == [403] * 5 + [429]
    assert "Try again in 15 min" in answers[-1].text


def test_the_log_names_no_one_and_nothing(lab):
    person = lab.enrol(name="Identifying person")
    person.projects.create("Identifying project")
    with lab.client(person) as client:
        client.get("Identifying-file.nii?patient=Identifying")
        client.post("login", data={"name": "Identifying person", "password": "Identifying guess"})
        page = client.get("bench?build=support.showcase:faulty")
    assert "Identifying project" in page.text
    assert "KeyError" in lab.log
    assert "showcase.py" in lab.log
    assert "Identifying" not in lab.log
    assert person.token not in lab.log
