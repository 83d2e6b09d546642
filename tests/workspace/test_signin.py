import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from silversmith.errors import InputError
from silversmith.workspace.administration import Administration
from silversmith.workspace.credentials import hash_password
from silversmith.workspace.errors import AccessError, ThrottledError
from silversmith.workspace.settings import INVITATION_LIFE, RESET_LIFE, SIGN_IN_LIFE, Role
from silversmith.workspace.signin import SignIns
from silversmith.workspace.workspace import Workspace
from support.lab import PASSWORD, enrol

OTHER = "another long password"


@pytest.fixture
def sign_ins(workspace, admin):
    return SignIns(workspace)


@pytest.fixture
def let_pass(monkeypatch):
    def move_clock(period):
        later = time.time() + period.total_seconds() + 1
        monkeypatch.setattr(time, "time", lambda: later)

    return move_clock


def outcome(attempt, *arguments, **options):
    try:
        attempt(*arguments, **options)
    except AccessError as error:
        return type(error)
    return None


def test_passwords_are_salted_argon2id_at_full_cost():
    first, second = hash_password(PASSWORD), hash_password(PASSWORD)
    assert first != second
    assert first.startswith("$argon2id$v=19$m=65536,t=3,")


def test_the_database_holds_nothing_that_signs_anyone_in(workspace, admin, sign_ins):
    secrets = [PASSWORD, sign_ins.with_password("admin", PASSWORD), admin.invite("B", Role.READER)]
    outcome(sign_ins.with_password, OTHER, "typed into the wrong field")
    stored = workspace.database.path.read_bytes()
    assert not [secret for secret in [*secrets, OTHER] if secret.encode() in stored]


def test_names_and_passwords_match_however_the_keyboard_composed_them(admin, sign_ins):
    sign_ins.with_invitation(admin.invite("Zo\u00eb", Role.READER), "caf\u00e9 au lait, merci")
    token = sign_ins.with_password(" ZOE\u0308 ", "cafe\u0301 au lait, merci")
    assert sign_ins.user(token).name == "Zo\u00eb"


@pytest.mark.parametrize(("name", "password"), [("admin", OTHER), ("no one", PASSWORD), ("B", "")])
def test_a_refusal_does_not_tell_who_has_an_account(admin, sign_ins, name, password):
    admin.invite("B", Role.READER)
    with pytest.raises(AccessError, match=r"^The name or the password is wrong"):
        sign_ins.with_password(name, password)


def test_an_invitation_works_once_even_when_used_at_the_same_moment(admin, sign_ins):
    invitation = admin.invite("B", Role.RESEARCHER)
    with ThreadPoolExecutor(4) as pool:
        outcomes = pool.map(
            lambda _: outcome(sign_ins.with_invitation, invitation, OTHER), range(4)
        )
    assert sorted(outcomes, key=bool) == [None, AccessError, AccessError, AccessError]


def test_a_short_password_does_not_use_up_the_invitation(admin, sign_ins):
    invitation = admin.invite("B", Role.RESEARCHER)
    with pytest.raises(InputError, match="5 characters"):
        sign_ins.with_invitation(invitation, "short")
    assert sign_ins.user(sign_ins.with_invitation(invitation, OTHER)).name == "B"


def test_links_and_sign_ins_expire(workspace, admin, sign_ins, let_pass):
    invitation, person = admin.invite("B", Role.READER), enrol(workspace)
    reset = admin.reset(enrol(workspace).user.id)
    let_pass(RESET_LIFE)
    assert outcome(sign_ins.invited, reset) is AccessError
    assert sign_ins.invited(invitation).name == "B"
    assert sign_ins.user(person.token)
    let_pass(max(INVITATION_LIFE, SIGN_IN_LIFE))
    assert outcome(sign_ins.with_invitation, invitation, OTHER) is AccessError
    assert sign_ins.user(person.token) is None


def test_a_reset_voids_the_password_the_sign_ins_and_earlier_links(admin, sign_ins):
    token = sign_ins.with_invitation(admin.invite("B", Role.RESEARCHER), PASSWORD)
    user = sign_ins.user(token)
    earlier, latest = admin.reset(user.id), admin.reset(user.id)
    assert sign_ins.user(token) is None
    assert outcome(sign_ins.with_password, "B", PASSWORD) is AccessError
    assert outcome(sign_ins.with_invitation, earlier, OTHER) is AccessError
    assert sign_ins.user(sign_ins.with_invitation(latest, OTHER)) == user


def test_a_revoked_user_stays_out_until_reinstated(admin, sign_ins):
    token = sign_ins.with_invitation(admin.invite("B", Role.RESEARCHER), PASSWORD)
    user = sign_ins.user(token)
    admin.revoke(user.id)
    assert outcome(sign_ins.with_password, "B", PASSWORD) is AccessError
    admin.reinstate(user.id)
    assert sign_ins.user(token) is None
    assert sign_ins.user(sign_ins.with_password("B", PASSWORD)) == user


def test_signing_out_ends_one_sign_in_and_a_new_password_all(sign_ins):
    first, second, third = (sign_ins.with_password("admin", PASSWORD) for _ in range(3))
    sign_ins.sign_out(first)
    assert [bool(sign_ins.user(token)) for token in (first, second)] == [False, True]
    assert outcome(sign_ins.change_password, second, "a wrong guess", OTHER) is AccessError
    new = sign_ins.change_password(second, PASSWORD, OTHER)
    assert [bool(sign_ins.user(token)) for token in (second, third, new)] == [False, False, True]


def test_guessing_is_throttled_across_restarts_but_spares_the_owner(workspace, sign_ins, let_pass):
    guesses = [outcome(sign_ins.with_password, "admin", OTHER, address="a") for _ in range(6)]
    assert guesses == [AccessError] * 5 + [ThrottledError]
    with Workspace(workspace.root) as restarted, pytest.raises(ThrottledError, match="15 min"):
        SignIns(restarted).with_password("ADMIN", PASSWORD, address="a")
    assert outcome(sign_ins.with_password, "admin", OTHER, address="b") is AccessError
    let_pass(timedelta(minutes=15))
    assert sign_ins.with_password("admin", PASSWORD, address="a")


@pytest.mark.parametrize(("name", "address", "most"), [("admin", "{}", 25), ("{}", "a", 50)])
def test_guesses_that_are_spread_out_are_throttled_too(sign_ins, name, address, most):
    guesses = [
        outcome(sign_ins.with_password, name.format(n), OTHER, address=address.format(n))
        for n in range(most + 1)
    ]
    assert guesses == [AccessError] * most + [ThrottledError]


def test_an_identity_opens_only_the_account_that_it_was_invited_to(admin, sign_ins):
    assert outcome(sign_ins.with_identity, "issuer", "admin") is AccessError
    user = sign_ins.user(sign_ins.with_identity("issuer", "7", admin.invite("B", Role.READER)))
    assert sign_ins.user(sign_ins.with_identity("issuer", "7")) == user
    assert outcome(sign_ins.with_identity, "another issuer", "7") is AccessError
    second = admin.invite("C", Role.ADMINISTRATOR)
    assert outcome(sign_ins.with_identity, "issuer", "7", second) is AccessError
    admin.revoke(user.id)
    assert outcome(sign_ins.with_identity, "issuer", "7") is AccessError


def test_accounts_end_the_single_users_access_and_keep_the_work(workspace, project, quick_hashes):
    sign_ins = SignIns(workspace)
    token = sign_ins.as_local_user()
    user = Administration(workspace, None).enable_accounts("admin", PASSWORD)
    assert sign_ins.user(token) is None
    assert outcome(sign_ins.as_local_user) is AccessError
    assert user.id == project.user.id
