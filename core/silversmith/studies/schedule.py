"""The seeded, counterbalanced order in which each reader meets methods, cases and structures.

A reader takes a numbered seat, and the schedule depends on the design and the seat alone. So
readers can join one by one, and one who replaces a reader who left restores the balance.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

import numpy as np

from silversmith.studies.design import Arm, Case, Design

Item = TypeVar("Item")

_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # Without vowels, no code spells a word.


class _Draw(IntEnum):
    """Keeps the random streams of one seed apart."""

    ARMS = 0
    CASES = 1
    REPEATS = 2
    CODES = 3


@dataclass(frozen=True)
class Planned:
    """One trial of a schedule.

    Its `code` is all that the reader learns of the case. It differs from trial to trial, so that
    it gives away neither a repeat nor another reader's case.
    """

    session: int
    method: str
    case: str
    structure: str
    repeat: int
    practice: bool
    code: str


def schedule(design: Design, seat: int) -> list[Planned]:
    """Return the trials of the reader in a seat, counted from 0, in their order.

    A session holds one method, and shows no case twice. Practice opens each method's first
    session. The repeats follow in further sessions, with the methods in the same order.
    """
    sessions = [(arm, 0) for arm in arm_order(design, seat)]
    sessions += [(arm, 1) for arm, _ in sessions if design.repeats]
    codes = _codes(design, seat, trials_per_arm(design) * design.arms_per_reader)
    return [
        Planned(session, arm.name, case.name, structure.name, repeat, case.practice, next(codes))
        for session, (arm, repeat) in enumerate(sessions)
        for place, case in enumerate(_cases(design, seat, session, repeat))
        for structure in williams_row(design.structures_of(case), seat + place)
    ]


def trials_per_arm(design: Design) -> int:
    """Return how many trials a reader has with each method that they use."""
    return sum(len(design.structures_of(case)) for case in (*design.cases, *_repeated(design)))


def arm_order(design: Design, seat: int) -> list[Arm]:
    """Return a reader's methods. Every `block_size` seats hold each order once, shuffled."""
    block, place = divmod(seat, block_size(design))
    row = _rng(design, _Draw.ARMS, block).permutation(block_size(design))[place]
    return williams_row(design.arms, int(row))[: design.arms_per_reader]


def block_size(design: Design) -> int:
    """Return the number of readers of which every multiple balances the methods."""
    count = len(design.arms)
    return 2 * count if design.layout == "crossover" and count % 2 and count > 1 else count


def williams_row(items: Sequence[Item], row: int) -> list[Item]:
    """Return one order of a Williams design, which has n rows for even n and 2n for odd n.

    Over all rows, each item takes each place equally often, and follows each other equally often.

    Examples
    --------
    >>> ["".join(williams_row("ABCD", row)) for row in range(4)]
    ['ABDC', 'BCAD', 'CDBA', 'DACB']
    """
    count = len(items)
    zigzag = ((place + 1) // 2 if place % 2 else -place // 2 for place in range(count))
    order = [items[(row + step) % count] for step in zigzag]
    return order[::-1] if count % 2 and row // count % 2 else order


def _cases(design: Design, seat: int, session: int, repeat: int) -> list[Case]:
    cases = _repeated(design) if repeat else design.scored_cases
    practice = [case for case in design.cases if case.practice and not repeat]
    # Neighbouring rows differ by one place, so a few readers take rows from all over the square.
    row = seat * max(1, len(cases) // design.readers)
    return practice + williams_row(_shuffled(cases, _rng(design, _Draw.CASES, session)), row)


def _repeated(design: Design) -> list[Case]:
    return _shuffled(design.scored_cases, _rng(design, _Draw.REPEATS))[: design.repeats]


def _codes(design: Design, seat: int, count: int) -> Iterator[str]:
    letters = len(_LETTERS)
    for number in _rng(design, _Draw.CODES, seat).choice(letters**2 * 900, count, replace=False):
        digits, pair = divmod(int(number), letters**2)
        yield f"{_LETTERS[pair // letters]}{_LETTERS[pair % letters]}-{100 + digits}"


def _shuffled(cases: Sequence[Case], rng: np.random.Generator) -> list[Case]:
    return [cases[index] for index in rng.permutation(len(cases))]


def _rng(design: Design, draw: _Draw, number: int = 0) -> np.random.Generator:
    return np.random.default_rng([design.seed, draw, number])
