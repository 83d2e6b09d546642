"""How long work reports to its caller."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the steps done and their total. It stops the work by raising `CancelledError`."""


def silent(done: int, total: int) -> None:
    """Report nothing."""
