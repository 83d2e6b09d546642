"""The states of a trial, and which trial a reader meets next."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from silversmith.errors import InputError
from silversmith.studies.reads import Counts
from silversmith.studies.schedule import Planned
from silversmith.studies.timing import Event, Kind

_SECONDS_A_DAY = 86_400


class Status(StrEnum):
    """How far a trial has come."""

    AHEAD = "ahead"
    READING = "reading"
    PAUSED = "paused"
    #: The mask is final, and the trial's questions are open.
    SUBMITTED = "submitted"
    DONE = "done"


FINAL = frozenset({Status.SUBMITTED, Status.DONE})

# By command: the states that it leads from, the state that it leads to, and where it does nothing.
_MOVES: Mapping[Kind, tuple[set[Status], Status, Iterable[Status]]] = {
    Kind.START: ({Status.AHEAD, Status.PAUSED}, Status.READING, {Status.READING, *FINAL}),
    Kind.PAUSE: ({Status.READING}, Status.PAUSED, {Status.PAUSED, *FINAL}),
    Kind.SUBMIT: ({Status.READING}, Status.SUBMITTED, FINAL),
    Kind.REOPEN: (set(FINAL), Status.AHEAD, ()),
}


@dataclass(frozen=True)
class Trial(Planned):
    """A trial at its `position` in a reader's schedule, from 0, and when it was `submitted`."""

    position: int
    status: Status = Status.AHEAD
    submitted: float | None = None


def advance(status: Status, command: Kind) -> Status:
    """Return a trial's state after a command. One that is sent twice changes nothing more."""
    sources, target, settled = _MOVES[command]
    if status in sources:
        return target
    if status in settled:
        return status
    state = "has not been started" if status is Status.AHEAD else f"is {status}"
    raise InputError(f"This trial {state}, so there is nothing to {command}. Reload the page.")


def current_trial(trials: Sequence[Trial]) -> Trial | None:
    """Return the trial under way, or else the first that is not done; None once all are."""
    unfinished = [trial for trial in trials if trial.status is not Status.DONE]
    return min(unfinished, key=lambda t: (t.status is Status.AHEAD, t.position), default=None)


def opens_at(trial: Trial, trials: Sequence[Trial], washout: float) -> float:
    """Return the time at which a trial's session begins, `washout` days after the one before."""
    earlier = [t.submitted for t in trials if t.session < trial.session and t.submitted is not None]
    return max(earlier) + washout * _SECONDS_A_DAY if earlier and washout else 0.0


def check_reopening(trial: Trial, trials: Sequence[Trial]) -> None:
    """Refuse to reopen a trial if that would show its case again without a washout."""
    if any(t.session > trial.session and t.status is not Status.AHEAD for t in trials):
        raise InputError(
            "The reader has begun a later session, which shows the same cases. Reopening this "
            "trial would break the washout, so it stays as it was submitted."
        )


def counts_of(events: Iterable[Event], edits: Iterable[Mapping[str, Any]]) -> Counts:
    """Count a trial's clicks in its event log, and its strokes and undos in its edit log."""
    tools = Counter(edit["tool"] for edit in edits)
    return Counts(
        clicks=sum(event.kind is Kind.CLICK for event in events),
        strokes=tools["brush"] + tools["polygon"],
        undos=tools["undo"],
    )
