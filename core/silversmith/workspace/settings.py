"""Roles, defaults and limits of a workspace."""

from datetime import timedelta
from enum import StrEnum
from pathlib import Path

DEFAULT_ROOT = Path.home() / "silversmith-workspace"
DEFAULT_PORT = 5006

LONGEST_NAME = 255
SHORTEST_PASSWORD = 12
LONGEST_PASSWORD = 1024

SMALLEST_MEMORY_BUDGET = 500_000_000

INVITATION_LIFE = timedelta(days=7)
RESET_LIFE = timedelta(days=1)
SIGN_IN_LIFE = timedelta(days=7)


class Role(StrEnum):
    """What a user may do."""

    #: Manages accounts and the server, and works in projects as a researcher does.
    ADMINISTRATOR = "administrator"
    #: Works in the projects of which they are a member.
    RESEARCHER = "researcher"
    #: Takes part in reader studies, and sees nothing else.
    READER = "reader"
