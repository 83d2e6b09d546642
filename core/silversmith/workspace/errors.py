"""The ways in which a workspace refuses. Each message is fit to show to the user."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from silversmith.errors import InputError


class AccessError(InputError):
    """The user may not do this, or is not who they claim to be."""


class ThrottledError(AccessError):
    """There have been too many failed attempts to sign in."""


class NotFoundError(InputError):
    """The thing asked for was deleted, or belongs to another project. Raise it with a noun."""

    def __str__(self) -> str:
        return f"This {self.args[0]} was not found. It may have been deleted; reload the page."


class DiskFullError(InputError):
    """There is no room for a change, which was therefore not made."""


@contextmanager
def naming_full_disk() -> Iterator[None]:
    """Turn the system's and SQLite's reports of a full disk into `DiskFullError`."""
    message = "The disk is full, so nothing was saved. Free some space and try again."
    try:
        yield
    except OSError as error:
        if error.errno in {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}:
            raise DiskFullError(message) from error
        raise
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
            raise DiskFullError(message) from error
        # SQLite does not tell a spent quota from any other refused write.
        if error.sqlite_errorcode in {sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_FSYNC}:
            raise DiskFullError(
                "The disk refused a write, so nothing was saved. Check its free space and quota."
            ) from error
        raise
