"""Defaults and limits of a workspace."""

from datetime import timedelta
from pathlib import Path

DEFAULT_ROOT = Path.home() / "silversmith-workspace"

LONGEST_NAME = 255
SHORTEST_PASSWORD = 12
LONGEST_PASSWORD = 1024

INVITATION_LIFE = timedelta(days=7)
RESET_LIFE = timedelta(days=1)
SIGN_IN_LIFE = timedelta(days=7)
