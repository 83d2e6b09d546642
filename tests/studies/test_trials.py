from dataclasses import replace

import pytest

from silversmith.errors import InputError
from silversmith.studies.timing import Kind
from silversmith.studies.trials import (
    Status,
    Trial,
    advance,
    check_reopening,
    current_trial,
    opens_at,
)


def trials_of(*states):
    """Two trials to a session."""
    return [
        Trial(n // 2, "Hand", "case", "eye", 0, False, "BC-100", n, Status(state))
        for n, state in enumerate(states)
    ]


def test_every_command_of_a_reader_is_safe_to_repeat():
    status = Status.AHEAD
    for command, expected in [
        (Kind.START, Status.READING),
        (Kind.PAUSE, Status.PAUSED),
        (Kind.START, Status.READING),
        (Kind.SUBMIT, Status.SUBMITTED),
        (Kind.START, Status.SUBMITTED),
        (Kind.PAUSE, Status.SUBMITTED),
    ]:
        status = advance(status, command)
        assert status is advance(status, command) is expected


@pytest.mark.parametrize(
    ("status", "command"),
    [(Status.AHEAD, Kind.SUBMIT), (Status.PAUSED, Kind.SUBMIT), (Status.READING, Kind.REOPEN)],
)
def test_commands_out_of_turn_are_refused(status, command):
    with pytest.raises(InputError, match=f"nothing to {command}"):
        advance(status, command)


def test_a_trial_under_way_comes_before_a_reopened_one():
    assert current_trial(trials_of("ahead", "paused", "ahead")).position == 1
    assert current_trial(trials_of("ahead", "done", "ahead")).position == 0
    assert current_trial(trials_of("done", "done")) is None


def test_the_washout_runs_from_the_last_submission_of_the_session_before():
    first, second, third = trials_of("done", "done", "ahead")
    trials = [replace(first, submitted=900.0), replace(second, submitted=500.0), third]
    assert opens_at(second, trials, 2) == 0
    assert opens_at(third, trials, 2) == 900 + 2 * 86_400
    assert opens_at(third, trials, 0) == 0


def test_reopening_cannot_break_the_washout():
    trials = trials_of("done", "done", "reading")
    check_reopening(trials[0], trials[:2])
    with pytest.raises(InputError, match="washout"):
        check_reopening(trials[0], trials)
