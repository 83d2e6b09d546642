import pytest

from support.lab import Lab
from support.provider import CLIENT, SECRET, Provider
from support.workspaces import workspace  # noqa: F401


@pytest.fixture(scope="session")
def provider():
    with Provider() as running:
        yield running


@pytest.fixture(scope="session")
def lab(tmp_path_factory, provider):
    """A server with accounts and OpenID Connect, below a prefix, and with its usual log."""
    options = ["--prefix", "/lab", "--openid-issuer", provider.issuer, "--openid-client", CLIENT]
    with Lab(
        tmp_path_factory.mktemp("lab") / "workspace",
        *options,
        program="support.bench",
        environment={"SILVERSMITH_OPENID_SECRET": SECRET},
    ) as running:
        yield running
