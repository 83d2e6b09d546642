from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from silversmith.studies.timing import COMMANDS, Event, Kind, Times, times_of


def log(script):
    """Events from words such as ``visible@0`` or, for the page b, ``b.visible@0``."""
    events = []
    for word in script.split():
        name, time = word.split("@")
        page, _, kind = name.rpartition(".")
        events.append(Event(float(time), Kind(kind), "" if kind in COMMANDS else page or "a"))
    return events


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        pytest.param("", Times(), id="nothing"),
        pytest.param("start@0 submit@9", Times(), id="never seen"),
        pytest.param("start@0 visible@3 input@8 submit@10", Times(7), id="starts when visible"),
        pytest.param(
            "visible@0 heartbeat@15 input@25 submit@27", Times(active=12, idle=15), id="idle"
        ),
        pytest.param(
            "visible@0 input@2 pause@4 start@104 b.visible@105 submit@108",
            Times(active=7, paused=100, hidden=1),
            id="pause",
        ),
        pytest.param(
            "visible@0 hidden@4 heartbeat@64 visible@90 submit@93",
            Times(active=7, hidden=86),
            id="other tab",
        ),
        pytest.param(
            "visible@0 click@1 waiting@1 input@2 ready@4 submit@6",
            Times(active=3, waiting=3),
            id="waiting",
        ),
        pytest.param(
            "visible@0 waiting@1 click@3 click@7 ready@9 submit@10",
            Times(active=8, waiting=2),
            id="drawing on while the server is away",
        ),
        pytest.param(
            "visible@0 waiting@2 heartbeat@5 b.visible@60 submit@62",
            Times(active=4, waiting=3, hidden=55),
            id="crash while waiting",
        ),
        pytest.param(
            "visible@0 input@5 heartbeat@3605 input@3606 submit@3608",
            Times(active=8, hidden=3600),
            id="sleeping laptop",
        ),
        pytest.param(
            "visible@0 b.visible@2 b.hidden@4 input@6 submit@8", Times(8), id="two windows"
        ),
        pytest.param(
            "visible@0 waiting@2.25 ready@2 submit@5", Times(5), id="swapped by the network"
        ),
        pytest.param(
            "visible@0 submit@4 input@5 b.visible@6 reopen@500 start@900 c.visible@901 submit@903",
            Times(6),
            id="reopened",
        ),
    ],
)
def test_times(script, expected):
    assert times_of(log(script), idle_threshold=10) == expected


def test_the_idle_threshold_is_applied_afterwards():
    events = log("visible@0 heartbeat@15 heartbeat@30 input@40 submit@41")
    assert [times_of(events, idle_threshold=t).idle for t in (5, 30, 60)] == [35, 10, 0]


def second_by_second(events, end, threshold):
    """The times of one page that never falls silent, by asking what holds in each second."""
    seconds = dict.fromkeys(["active", "idle", "paused", "hidden", "waiting"], 0)
    for now in range(end):

        def last(*kinds, now=now):
            return [e for e in events if e.kind in kinds and e.time <= now][-1]

        if last(Kind.START, Kind.PAUSE).kind is Kind.PAUSE:
            seconds["paused"] += 1
        elif last(Kind.VISIBLE, Kind.HIDDEN).kind is Kind.HIDDEN:
            seconds["hidden"] += 1
        elif last(Kind.READY, Kind.WAITING).kind is Kind.WAITING:
            seconds["waiting"] += 1
        else:
            quiet = now - last(Kind.VISIBLE, Kind.INPUT, Kind.READY).time
            seconds["idle" if quiet >= threshold else "active"] += 1
    return Times(**seconds)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(sorted(set(Kind) - {Kind.CLICK, Kind.SUBMIT, Kind.REOPEN}))),
    st.integers(2, 9),
    st.floats(0, 2e9),
)
def test_times_match_a_count_of_seconds_whatever_the_date(kinds, threshold, date):
    end = 3 * len(kinds) + 1
    steps = (f"{kind}@{3 * n + 1} heartbeat@{3 * n + 2}" for n, kind in enumerate(kinds))
    events = log(f"start@0 ready@0 visible@0 {' '.join(steps)} submit@{end}")
    dated = [Event(event.time + date, event.kind, event.page) for event in events]
    times = times_of(dated, idle_threshold=threshold)
    expected = second_by_second(events, end, threshold)
    assert astuple(times) == pytest.approx(astuple(expected), abs=1e-4)
    assert times.wall == pytest.approx(end, abs=1e-4)
