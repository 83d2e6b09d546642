from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from silversmith.cli.main import main

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption(
        "--lag",
        type=int,
        default=0,
        metavar="MS",
        help="delay each browser tab's messages, requests and scripts at random, by up to this",
    )


@pytest.fixture(scope="session")
def shared():
    """The folder of real scans and raters, which is no part of the project."""
    if not SHARED.is_dir():
        pytest.skip("needs real scans in ../shared/data, beside the checkout")
    return SHARED


@pytest.fixture
def cli():
    """Run the command line in this process: ``cli("info", path)`` gives click's result."""
    return lambda *arguments, **options: CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False, **options
    )
