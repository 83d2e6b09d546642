"""Something that other people change too, shown as it is now."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from silversmith_dashboard.session import Session

Seen = TypeVar("Seen")
T = TypeVar("T")


class Watch(Generic[Seen]):
    """Reads on a thread every few `seconds` and after each change, and shows the newest."""

    def __init__(
        self,
        session: Session,
        seconds: float,
        read: Callable[[], Seen],
        show: Callable[[Seen], object],
    ) -> None:
        self._session, self._read, self._show = session, read, show
        self._newest = 0
        self.stop = session.every(seconds, self._look, self._arrive)

    def change(self, work: Callable[[], T], done: Callable[[T], object] | None = None) -> None:
        """Make a change, and show its effect at once."""
        self._session.run(work, done)
        self._session.run(self._look, self._arrive)

    def _look(self) -> tuple[int, Seen]:
        return time.monotonic_ns(), self._read()

    def _arrive(self, look: tuple[int, Seen]) -> None:
        # A slow poll from before a change must not take that change back.
        if look[0] >= self._newest:
            self._newest = look[0]
            self._show(look[1])
