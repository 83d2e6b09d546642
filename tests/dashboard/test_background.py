from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from silversmith_dashboard.background import Background, Task
from silversmith_dashboard.components.layout import Slot


def run_behind_a_slow_task(key, *, intermediate=False):
    """Submit tasks 1 to 3 while task 0 runs. Return those that ran, and those delivered."""
    started, gate, deliveries, ran, delivered = Event(), Event(), [], [], []

    def task(number):
        def work():
            started.set()
            gate.wait()
            ran.append(number)
            return number

        return Task(work, delivered.append, pytest.fail, intermediate)

    with ThreadPoolExecutor(4) as pool:
        background = Background(pool, deliveries.append)
        for number in range(4):
            background.submit(task(number), key)
            started.wait()
        gate.set()
    for deliver in deliveries:
        assert background.busy
        deliver()
    assert not background.busy
    return ran, delivered


def test_saves_all_run_in_order():
    assert run_behind_a_slow_task(None) == ([0, 1, 2, 3], [0, 1, 2, 3])


def test_of_previews_the_latest_wins():
    assert run_behind_a_slow_task("preview") == ([0, 3], [3])
    assert run_behind_a_slow_task("preview", intermediate=True) == ([0, 3], [0, 3])


def test_a_layout_refuses_a_bare_string_which_panel_would_run_as_markup():
    with pytest.raises(TypeError, match="Wrap it in text"):
        Slot().show("<img src=x>")
