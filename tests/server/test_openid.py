import time
from itertools import count

import pytest

from silversmith.errors import InputError
from silversmith.workspace.users import Role
from silversmith_dashboard.site import provider_from
from support.provider import new_key, signed, unsigned

SUBJECTS = map(str, count())


def visit(lab, **query):
    """Go to the provider and back. Return the last answer, and whether it signed us in."""
    with lab.client() as client:
        at_provider = client.get(client.get("openid", params=query).headers["Location"])
        answer = client.get(at_provider.headers["Location"])
        return answer, client.get("password").status_code == 200


@pytest.fixture
def subject(lab, provider):
    """An identity that an invitation has tied to an account."""
    provider.behave(sub=(subject := next(SUBJECTS)))
    invitation = lab.administration.invite(f"identity {subject}", Role.RESEARCHER)
    assert visit(lab, invitation=invitation)[1]
    return subject


def test_an_invited_identity_signs_in_again_and_no_other_does(lab, provider, subject):
    assert visit(lab)[1]
    provider.behave(sub="stranger", name="admin", preferred_username="admin")
    answer, signed_in = visit(lab)
    assert not signed_in
    assert "You have no account here" in answer.text


@pytest.mark.parametrize(
    "fault",
    [
        {"iss": "https://elsewhere.test"},
        {"aud": "another client"},
        {"aud": "another client", "azp": "silversmith"},
        {"exp": int(time.time()) - 3600},
        {"nonce": "of another attempt"},
        {"sign": lambda claims: signed(claims, new_key())},
        {"sign": unsigned},
        {"sign": lambda claims: "not a token"},
        {"sign": lambda claims: None},
    ],
    ids=["issuer", "audience", "party", "age", "nonce", "key", "unsigned", "garbage", "none"],
)
def test_a_faulty_token_is_refused(lab, provider, subject, fault):
    provider.behave(sub=subject, **fault)
    answer, signed_in = visit(lab)
    assert not signed_in
    assert answer.status_code == 403
    assert "its answer was not valid" in answer.text


def test_a_sign_in_ends_only_in_the_browser_that_began_it(lab, subject):
    with lab.client() as first, lab.client() as second:
        back = first.get(first.get("openid").headers["Location"]).headers["Location"]
        assert "not started here" in second.get(back).text
        second.get("openid")
        assert "not started here" in second.get(back).text


def test_a_provider_must_be_whole_and_encrypted(monkeypatch):
    with pytest.raises(InputError, match="only in part"):
        provider_from("https://provider.test", "silversmith")
    monkeypatch.setenv("SILVERSMITH_OPENID_SECRET", "secret")
    with pytest.raises(InputError, match="not encrypted"):
        provider_from("http://provider.test", "silversmith")
