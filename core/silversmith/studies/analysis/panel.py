"""A study's readers, arranged for the jackknife."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from silversmith.cohorts.cohort import in_order
from silversmith.studies.analysis.jackknife import Replicates, Strata
from silversmith.studies.reads import Assignment
from silversmith.threads import cached_property

Group = frozenset[str]
"""Readers who are left out together."""

MOST_GROUPS = 16
"""Beyond this, readers are left out in groups, since each omission costs a STAPLE per reader."""


@dataclass(frozen=True)
class Panel:
    """The readers, and how they were assigned to methods.

    Attributes
    ----------
    groups
        The readers that are left out together: one each, unless there are very many.
    strata
        The groups' columns, from 1: all together, or by method in parallel groups.
    paired
        Most readers were given several methods, so that each is their own control.
    """

    groups: tuple[Group, ...]
    strata: tuple[tuple[int, ...], ...]
    paired: bool

    @classmethod
    def of(cls, assignments: Iterable[Assignment]) -> Self:
        methods: dict[str, set[str]] = defaultdict(set)
        for each in assignments:
            methods[each.reader].add(each.method)
        crossing = sum(len(used) > 1 for used in methods.values())
        recruited: dict[str, list[str]] = defaultdict(list)
        for reader in sorted(methods, key=in_order):
            recruited["" if crossing else min(methods[reader])].append(reader)
        groups: list[Group] = []
        strata = []
        for readers in recruited.values():
            count = min(len(readers), MOST_GROUPS)
            strata.append(tuple(range(len(groups) + 1, len(groups) + count + 1)))
            groups += [frozenset(readers[first::count]) for first in range(count)]
        return cls(tuple(groups), tuple(strata), 2 * crossing > len(methods))

    @cached_property
    def columns(self) -> dict[str, int]:
        """For each reader, the column of `Replicates` in which they are left out."""
        return {reader: at for at, group in enumerate(self.groups, 1) for reader in group}

    def own(self, value: float, *readers: str) -> Replicates:
        """Replicate a value that depends on these readers alone."""
        values = np.full(len(self.groups) + 1, value, float)
        values[[self.columns[reader] for reader in readers]] = np.nan
        return values

    def replicate(self, without: Callable[[Group], Replicates]) -> Replicates:
        """Compute values anew for each group that is left out."""
        return np.stack([without(group) for group in (Group(), *self.groups)], axis=-1)

    def split(self, *parts: Iterable[str]) -> Self:
        """Take sets of readers for parallel groups, which are strata unless they overlap."""
        strata = tuple(tuple(sorted({self.columns[reader] for reader in part})) for part in parts)
        apart = sum(map(len, strata)) == len(set().union(*strata))
        return replace(self, strata=strata if apart else self.strata, paired=False)

    def behind(self, rows: Replicates) -> Strata:
        """Return the strata, with only those readers who have a part in some of these values."""
        involved, needed = (rows != rows[:, :1]).any(axis=0), np.isnan(rows).sum(axis=0)
        kept = []
        for stratum in map(list, self.strata):
            if needed[stratum].any():
                kept.append([column for column in stratum if involved[column]])
            # Where readers only shift the values of others, a shift of nothing counts too.
            elif involved[stratum].any() and len(stratum) > 1:
                kept.append(stratum)
        return kept
