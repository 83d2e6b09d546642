import pytest
from argon2 import PasswordHasher

from silversmith.workspace import credentials
from silversmith.workspace.administration import Administration
from support.lab import PASSWORD
from support.workspaces import project, workspace  # noqa: F401


@pytest.fixture
def quick_hashes(monkeypatch):
    monkeypatch.setattr(credentials, "_HASHER", PasswordHasher(1, 8, 1))


@pytest.fixture
def admin(workspace, quick_hashes):  # noqa: F811
    """The powers of the first administrator, "admin", of a workspace with accounts."""
    user = Administration(workspace, None).enable_accounts("admin", PASSWORD)
    return Administration(workspace, user)
