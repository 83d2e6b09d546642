"""Fixtures for tests that need a workspace."""

import pytest

from silversmith.workspace.projects import local_project
from silversmith.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "workspace") as opened:
        yield opened


@pytest.fixture
def project(workspace):
    return local_project(workspace)
