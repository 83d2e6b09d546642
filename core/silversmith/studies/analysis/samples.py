"""The values of one metric under one method, and their means and contrasts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from silversmith.studies.analysis.jackknife import Estimate, Replicates, jackknife
from silversmith.studies.analysis.measurements import OBSERVED
from silversmith.studies.analysis.panel import Panel

_CASE, _STRUCTURE = OBSERVED.index("case"), OBSERVED.index("structure")


@dataclass(frozen=True, eq=False)
class Sample:
    """Defined values of first reads, with a row of `keys` and of `replicates` for each.

    Attributes
    ----------
    keys
        Text, in the columns of `OBSERVED`.
    """

    keys: NDArray[np.object_]
    replicates: Replicates
    panel: Panel

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def values(self) -> NDArray[np.float64]:
        return self.replicates[:, 0]

    def column(self, key: str) -> NDArray[np.object_]:
        return self.keys[:, OBSERVED.index(key)]

    def where(self, chosen: NDArray[np.bool_] | list[int]) -> Self:
        return replace(self, keys=self.keys[chosen], replicates=self.replicates[chosen])

    def logarithms(self) -> Self:
        """Take logarithms, and leave out zeros, which have none."""
        positive = self.where(self.values > 0)
        return replace(positive, replicates=np.log(positive.replicates))

    def mean(self) -> Estimate:
        """Estimate the mean, in which every case weighs the same however many values it has."""
        by_case = _means(self.replicates, pd.factorize(self.keys[:, _CASE])[0])
        return jackknife(by_case, self.panel.behind(self.replicates))

    def matched(self, other: Self) -> tuple[Self, Self]:
        """Line up with another method's values: by trial, or by target in parallel groups."""
        ours, theirs = (self, other) if self.panel.paired else (self._pooled(), other._pooled())
        places = {key: at for at, key in enumerate(map(tuple, theirs.keys))}
        found = np.array([places.get(key, -1) for key in map(tuple, ours.keys)], int)
        return ours.where(found >= 0), theirs.where(found[found >= 0].tolist())

    def minus(self, other: Self) -> tuple[Estimate, int]:
        """Estimate the mean difference from another method's values, and count the matches."""
        ours, theirs = self.matched(other)
        differences = ours.replicates - theirs.replicates
        behind = (
            differences if self.panel.paired else np.vstack([self.replicates, other.replicates])
        )
        by_case = _means(differences, pd.factorize(ours.keys[:, _CASE])[0])
        return jackknife(by_case, self.panel.behind(behind)), len(ours)

    def _pooled(self) -> Self:
        """Average over readers."""
        targets = [("", "", *key) for key in self.keys[:, [_CASE, _STRUCTURE]]]
        places = {target: at for at, target in enumerate(dict.fromkeys(targets))}
        groups = np.array([places[target] for target in targets], int)
        keys = np.array(list(places), object).reshape(-1, len(OBSERVED))
        return replace(self, keys=keys, replicates=_means(self.replicates, groups))


def _means(replicates: Replicates, groups: NDArray[np.intp]) -> Replicates:
    """Average the defined values of each group's rows."""
    sums, counts = np.zeros((2, groups.max(initial=-1) + 1, replicates.shape[1]))
    defined = ~np.isnan(replicates)
    np.add.at(sums, groups, np.where(defined, replicates, 0))
    np.add.at(counts, groups, defined.astype(float))
    with np.errstate(invalid="ignore"):
        return np.asarray(sums / counts)
