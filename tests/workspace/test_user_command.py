import pytest

from silversmith.workspace.signin import SignIns
from silversmith.workspace.users import Users
from support.lab import PASSWORD


@pytest.fixture
def user(cli, workspace, quick_hashes):
    return lambda *words, **options: cli("user", *words, "--workspace", workspace.root, **options)


def test_accounts_are_managed_from_the_command_line(workspace, user):
    assert "first administrator" in user("add", "B", "--role", "reader").stderr
    assert "3 characters" in user("add", "A", input="abc\nabc\n").stderr
    assert not Users(workspace).have_accounts()
    assert "no accounts" in user("list").stdout
    added = user("add", "A", input=f"{PASSWORD}\n{PASSWORD}\n")
    assert "Signing in is now required" in added.stdout
    assert PASSWORD not in added.output

    workspace.set_setting("url", "https://lab.example.org/seg")
    url, _, invitation = user("add", "B").stdout.split()[-1].rpartition("/")
    assert url == "https://lab.example.org/seg/invitation"
    assert SignIns(workspace).invited(invitation).role == "researcher"
    assert user("list").stdout.split()[-2:] == ["invited", "B"]

    user("role", "b", "READER")
    user("revoke", "B")
    listed = [line.split() for line in user("list").stdout.splitlines()]
    assert listed == [["administrator", "active", "A"], ["reader", "revoked", "B"]]
    assert "Reinstate the account first" in user("reset", "B").stderr
    user("reinstate", "B")
    assert user("list").stdout.split()[-3:] == ["link", "expired", "B"]
    assert "There is no user C" in user("revoke", "C").stderr

    reset = user("reset", "A").stdout.split("/")[-1].strip()
    assert SignIns(workspace).invited(reset).name == "A"
    assert user("log", "--last", 1).stdout.endswith("(command line)  reset  A\n")
