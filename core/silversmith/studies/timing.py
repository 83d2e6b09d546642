"""The times of a trial, derived from its log of raw events.

Each load of the reading page reports its own events, and counts as showing the image only for as
long as it keeps reporting. So a reload, a crash, a sleeping laptop or a second tab needs no repair.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from operator import attrgetter

from silversmith.errors import InputError
from silversmith.settings import Number
from silversmith.studies.settings import HEARTBEAT_SECONDS, IDLE_THRESHOLD

_LONGEST_SILENCE = 4 * HEARTBEAT_SECONDS
_AGE = Number("age", "Age", "Seconds since an event.", default=0, minimum=0, maximum=1e8)


class Kind(StrEnum):
    """What can happen in a trial."""

    VISIBLE = "visible"
    HIDDEN = "hidden"
    HEARTBEAT = "heartbeat"
    INPUT = "input"
    CLICK = "click"
    WAITING = "waiting"
    READY = "ready"
    #: The reader asks for the image: at first, or after a pause.
    START = "start"
    PAUSE = "pause"
    SUBMIT = "submit"
    REOPEN = "reopen"


COMMANDS = frozenset({Kind.START, Kind.PAUSE, Kind.SUBMIT, Kind.REOPEN})
"""These change the trial's state. The other kinds are what one page observes."""

_OBSERVATIONS = tuple(kind for kind in Kind if kind not in COMMANDS)


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that happened, at a `time` in seconds on the server's clock.

    `page` tells the loads of the reading page apart, and is empty for `COMMANDS`.
    """

    time: float
    kind: Kind
    page: str = ""


@dataclass(frozen=True)
class Observed:
    """An event as a page reports it: the `number`-th of that page, `age` seconds ago."""

    page: str
    number: int
    kind: Kind
    age: float

    def __post_init__(self) -> None:
        check_age(self.age)
        named = isinstance(self.page, str) and self.page.isalnum() and len(self.page) <= 32
        numbered = isinstance(self.number, int) and 0 <= self.number < 2**31
        if not (named and numbered and self.kind in _OBSERVATIONS):
            raise InputError("The page reported an event that is not valid. Reload it.")


@dataclass(frozen=True)
class Times:
    """Where a trial's time went, in seconds.

    Attributes
    ----------
    active
        The image was on screen, and the last input was within the idle threshold.
    idle
        The image was on screen, and the last input was longer ago.
    paused
        The reader had paused, which hides the image.
    hidden
        The tab was in the background, loading or closed.
    waiting
        The reader waited for the server to apply an edit or compute a preview.
    """

    active: float = 0.0
    idle: float = 0.0
    paused: float = 0.0
    hidden: float = 0.0
    waiting: float = 0.0

    @property
    def wall(self) -> float:
        """From the first sight of the image to the submission: the sum of the others."""
        return self.active + self.idle + self.paused + self.hidden + self.waiting


def check_age(age: float) -> float:
    """Return how many seconds ago something happened, or refuse what cannot be an age."""
    return _AGE.check(age)


def times_of(
    events: Iterable[Event],
    *,
    idle_threshold: float = IDLE_THRESHOLD.default,
    until: float = math.inf,
) -> Times:
    """Divide a trial's time, optionally only `until` some moment.

    Each page's events, and the commands, come in their own order.
    The time between a submission and the next sight of a reopened trial is not counted.

    Examples
    --------
    >>> log = [Event(0, Kind.VISIBLE, "a"), Event(4, Kind.CLICK, "a"), Event(9, Kind.SUBMIT)]
    >>> times_of(log, idle_threshold=3)
    Times(active=6.0, idle=3.0, paused=0.0, hidden=0.0, waiting=0.0)
    """
    clock = _Clock(IDLE_THRESHOLD.check(idle_threshold))
    for event, following in pairwise(_timeline(events)):
        clock.note(event)
        clock.run(min(event.time, until), min(following.time, until))
    return Times(**clock.seconds)


class _Clock:
    def __init__(self, idle_threshold: float) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._idle_threshold = idle_threshold
        self._running = self._paused = self._submitted = False
        self._showing: set[str] = set()
        self._waiting: set[str] = set()
        self._idle_from = 0.0

    def note(self, event: Event) -> None:
        match event.kind:
            case Kind.VISIBLE:
                self._showing.add(event.page)
                self._running = not self._submitted
            case Kind.HIDDEN:
                self._showing.discard(event.page)
            case Kind.WAITING:
                self._waiting.add(event.page)
            case Kind.READY:
                self._waiting.discard(event.page)
            case Kind.PAUSE | Kind.START:
                self._paused = event.kind is Kind.PAUSE
            case Kind.SUBMIT | Kind.REOPEN:
                self._running = self._paused = False
                self._submitted = event.kind is Kind.SUBMIT
        if event.kind in {Kind.VISIBLE, Kind.INPUT, Kind.CLICK, Kind.READY}:
            self._idle_from = event.time + self._idle_threshold

    def run(self, start: float, end: float) -> None:
        if not self._running:
            return
        if self._paused:
            self.seconds["paused"] += end - start
        elif not self._showing:
            self.seconds["hidden"] += end - start
        elif self._showing <= self._waiting:
            self.seconds["waiting"] += end - start
        else:
            turn = min(max(start, self._idle_from), end)
            self.seconds["active"] += turn - start
            self.seconds["idle"] += end - turn


def _timeline(events: Iterable[Event]) -> list[Event]:
    streams: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        stream = streams[event.page]
        # Uneven delays on the network must not swap two events of one stream.
        late = stream and event.time < stream[-1].time
        stream.append(replace(event, time=stream[-1].time) if late else event)
    commands = streams.pop("", [])
    stops = [event.time for event in commands if event.kind in {Kind.PAUSE, Kind.SUBMIT}]
    observed = (_with_absences(_true_waits(stream), stops) for stream in streams.values())
    merged = [event for stream in (*observed, commands) for event in stream]
    return sorted(merged, key=attrgetter("time"))


def _true_waits(stream: list[Event]) -> Iterator[Event]:
    """Start each wait at the last click within it: one who goes on drawing is not waiting."""
    pending: list[Event] = []
    for event in stream:
        if pending and event.kind is Kind.CLICK:
            yield from (*pending[1:], event)
            pending = [replace(event, kind=Kind.WAITING)]
        elif pending and event.kind is Kind.READY:
            yield from (*pending, event)
            pending = []
        elif pending or event.kind is Kind.WAITING:
            pending.append(event)
        else:
            yield event
    yield from pending


def _with_absences(events: Iterable[Event], stops: list[float]) -> Iterator[Event]:
    """Hide a page from the moment it falls silent, unless a pause or submission closed it."""
    stream, shown = list(events), False
    for event, following in pairwise(stream):
        yield event
        shown = {Kind.VISIBLE: True, Kind.HIDDEN: False}.get(event.kind, shown)
        if shown and following.time - event.time > _LONGEST_SILENCE:
            yield replace(event, kind=Kind.HIDDEN)
            yield replace(following, kind=Kind.VISIBLE)
    last = stream[-1]
    closing = (stop for stop in stops if 0 <= stop - last.time <= HEARTBEAT_SECONDS)
    yield last
    yield Event(next(closing, last.time), Kind.HIDDEN, last.page)
