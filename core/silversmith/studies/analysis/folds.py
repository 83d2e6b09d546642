"""Rates against references that leave readers out, computed on patterns of votes, not voxels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from silversmith.consensus.ballot import Ballot
from silversmith.consensus.estimate import Floats
from silversmith.consensus.fusion import Fusion
from silversmith.consensus.rates import Rates
from silversmith.studies.analysis.measurements import RATES
from silversmith.studies.analysis.panel import Group
from silversmith.threads import map_threads

_VOTES_WORTH_A_THREAD = 10_000


@dataclass(frozen=True, eq=False)
class Truth:
    """A reference by pattern of votes: the chance of object, and whether its mask has it."""

    chances: Floats
    inside: NDArray[np.bool_]

    def rates(self, marks: Floats, ballot: Ballot) -> Floats:
        """Score masks, given by (pattern, mask), as an array by (mask, one of `RATES`)."""
        expected = ballot.region_counts * np.array([1 - self.chances, self.chances])
        marked = (expected @ marks).T
        confusion = np.stack([(expected.sum(axis=1) - marked).clip(0), marked], axis=1)
        inside = ballot.counts * self.inside
        rates = Rates.of(
            confusion, shared=inside @ marks, sizes=ballot.counts @ marks + inside.sum()
        )
        return np.column_stack([getattr(rates, name) for name in RATES])


class Folds:
    """The STAPLE of some of a ballot's masks, without those of any chosen readers.

    Parameters
    ----------
    voters
        The masks' places in the ballot.
    readers
        Who drew each of them.
    """

    def __init__(self, ballot: Ballot, voters: Sequence[int], readers: Sequence[str]) -> None:
        self._ballot, self._marks = ballot, ballot.patterns.astype(float)
        # The voters alone have far fewer patterns, and STAPLE iterates over those.
        patterns, self._merged = np.unique(ballot.patterns[:, voters], axis=0, return_inverse=True)
        self._votes = replace(
            ballot,
            raters=tuple(ballot.raters[at] for at in voters),
            patterns=np.ascontiguousarray(patterns),
            counts=np.bincount(self._merged, ballot.counts).astype(float),
            region_counts=np.bincount(self._merged, ballot.region_counts).astype(float),
        )
        self._readers = dict(zip(self._votes.raters, readers, strict=True))
        self.worth_a_thread = patterns.size >= _VOTES_WORTH_A_THREAD
        self._rates: dict[Group, tuple[Floats, bool]] = {}
        self.converged = True

    def truth(self, without: Group) -> Truth | None:
        """Return the STAPLE of the others, or None if nobody is left."""
        voters = [mask for mask, reader in self._readers.items() if reader not in without]
        if not voters:
            return None
        fusion = Fusion.of(self._votes, voters=voters)
        if not fusion.estimate.converged:
            self.converged = False
        return Truth(fusion.estimate.posterior[self._merged, 1], fusion.winners[self._merged] == 1)

    def rates(self, without: Group) -> tuple[Floats, bool]:
        """Score all the ballot's masks against `truth`, and tell whether that holds anything."""
        without = without.intersection(self._readers.values())
        if without not in self._rates:
            if truth := self.truth(without):
                self._rates[without] = (
                    truth.rates(self._marks, self._ballot),
                    bool(truth.inside.any()),
                )
            else:
                self._rates[without] = np.full((self._marks.shape[1], len(RATES)), np.nan), True
        return self._rates[without]


def prepare(needed: Iterable[tuple[Folds, Group]]) -> None:
    """Fit many folds at once, where each is worth a thread."""
    map_threads(lambda fold: fold[0].rates(fold[1]), {f for f in needed if f[0].worth_a_thread})
