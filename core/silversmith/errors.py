"""The exceptions that Silversmith raises on purpose."""

from collections.abc import Mapping
from typing import Any


class InputError(ValueError):
    """A user's input was refused. The message gives the subject, what was found and the remedy."""


class AmbiguousInputError(InputError):
    """The input has several readings, and one option settles which is meant.

    Attributes
    ----------
    option
        The name of the keyword argument that settles it.
    choices
        The values that the option can take, by the words that describe each to a user.
    """

    # The defaults let pickle rebuild the error when it crosses from a worker process.
    def __init__(
        self, message: str, *, option: str = "", choices: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.option = option
        self.choices = dict(choices or {})


class CancelledError(Exception):
    """The user stopped the work."""
