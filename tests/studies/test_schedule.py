from collections import Counter
from dataclasses import replace
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from silversmith.studies.schedule import arm_order, block_size, schedule, williams_row
from support.studies import design_of


@pytest.mark.parametrize("count", range(2, 9))
def test_a_williams_design_balances_places_and_neighbours(count):
    copies = 1 + count % 2
    rows = [williams_row(range(count), row) for row in range(count * copies)]
    places = Counter(pair for row in rows for pair in enumerate(row))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), set(places.values())) == (count**2, {copies})
    assert (len(neighbours), set(neighbours.values())) == (count * (count - 1), {copies})


designs = st.builds(
    design_of,
    cases=st.integers(2, 9),
    structures=st.integers(1, 3),
    arms=st.integers(1, 4),
    practice=st.integers(0, 2),
    repeats=st.integers(0, 2),
    readers=st.integers(1, 9),
    layout=st.sampled_from(["crossover", "parallel"]),
    seed=st.integers(0, 99),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(designs, st.integers(0, 30))
def test_a_reader_meets_everything_once_and_no_case_twice_in_a_session(design, seat):
    trials = schedule(design, seat)
    methods = [arm.name for arm in arm_order(design, seat)]
    structures = [structure.name for structure in design.structures]
    first = [(t.method, t.case, t.structure) for t in trials if not t.repeat]
    assert sorted(first) == sorted(product(methods, [c.name for c in design.cases], structures))
    assert len({(t.session, t.case, t.structure) for t in trials}) == len(trials)
    assert len({t.code for t in trials}) == len(trials)
    assert len({(t.session, t.method) for t in trials}) == trials[-1].session + 1
    assert trials == sorted(trials, key=lambda t: (t.session, not t.practice))

    repeated = {t.case for t in trials if t.repeat}
    assert len(repeated) == design.repeats
    assert repeated == {t.case for t in schedule(design, seat + 1) if t.repeat}
    assert not any(t.practice for t in trials if t.repeat)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(designs, st.integers(0, 3))
def test_every_block_of_seats_balances_the_methods(design, block):
    size = block_size(design)
    orders = [arm_order(design, seat) for seat in range(block * size, (block + 1) * size)]
    places = Counter(pair for order in orders for pair in enumerate(order))
    assert len(places) == len(design.arms) * design.arms_per_reader
    assert len(set(places.values())) == 1


def test_each_case_takes_each_place_once_among_as_many_readers():
    design = design_of(cases=6, readers=6)
    places = Counter(
        (place, trial.case)
        for seat in range(6)
        for place, trial in enumerate(schedule(design, seat))
    )
    assert (len(places), set(places.values())) == (12 * 6, {1})


def test_with_few_readers_no_case_is_always_early_or_late():
    design = design_of(cases=40, readers=8, arms=1)
    total = Counter()
    for seat in range(8):
        total.update({trial.case: place for place, trial in enumerate(schedule(design, seat))})
    assert all(abs(places / 8 - 19.5) < 2 for places in total.values())


def test_the_seed_alone_decides():
    design = design_of(cases=8, seed=3)
    assert schedule(design, 2) == schedule(replace(design), 2)
    other = schedule(replace(design, seed=4), 2)
    assert [t.case for t in schedule(design, 2)] != [t.case for t in other]
    assert len({arm_order(replace(design, seed=seed), 0)[0] for seed in range(9)}) == 2
