"""Intervals and tests that treat both readers and cases as random.

This is the jackknife analysis of multi-reader, multi-case studies (Dorfman, Berbaum and Metz,
Investigative Radiology 27:723-731, 1992). For a complete table of independent scores, its terms
are the mean squares of the two-way random-effects ANOVA. Unlike that, it also holds where scores
are missing, belong to pairs of readers, or share a reference that the readers made.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, stdtr, stdtrit

from silversmith.metrics.summary import CONFIDENCE

_ROUNDING = 1e-12

Replicates = NDArray[np.float64]
"""Along the last axis: a value, and then what it would be without each reader; NaN for nothing."""

Strata = Sequence[Sequence[int]]
"""The columns of `Replicates` for each group of readers that was recruited apart."""


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error and degrees of freedom, which are NaN if unknown."""

    value: float
    error: float = math.nan
    freedom: float = math.nan

    def interval(self, lowest: float = -math.inf, highest: float = math.inf) -> tuple[float, float]:
        """Return the 95% interval.

        Means lean away from their bounds, so between two bounds it is formed on the logit scale,
        and above one on the logarithmic scale.
        """
        reach = np.array([-1, 1]) * stdtrit(self.freedom, (1 + CONFIDENCE) / 2) * self.error
        above = self.value - lowest
        if math.isinf(lowest) or not lowest < self.value < highest:
            ends = np.clip(self.value + reach, lowest, highest)
        elif math.isinf(highest):
            ends = lowest + above * np.exp(reach / above)
        else:
            share = above / (highest - lowest)
            ends = lowest + (highest - lowest) * expit(logit(share) + reach / above / (1 - share))
        return float(ends[0]), float(ends[1])

    def p_above(self, bound: float) -> float:
        """The one-sided p against a true value of `bound` or less; NaN if nothing varies."""
        if not self.error > _ROUNDING:
            return math.nan
        return float(stdtr(self.freedom, (bound - self.value) / self.error))

    @property
    def p(self) -> float:
        """The two-sided p against a true value of 0."""
        return 2 * Estimate(abs(self.value), self.error, self.freedom).p_above(0)


def jackknife(by_case: Replicates, strata: Strata) -> Estimate:
    """Estimate the mean over cases from a row for each case.

    With one case, the error covers other readers only. With one reader in a stratum, there is none.

    Examples
    --------
    Two readers who score 1 and 3 on the only case:

    >>> jackknife(np.array([[2.0, 3.0, 1.0]]), [[1, 2]])
    Estimate(value=2.0, error=1.0, freedom=1.0)
    """
    cases = len(by_case)
    with np.errstate(invalid="ignore"):
        means = np.nansum(by_case, axis=0) / np.count_nonzero(~np.isnan(by_case), axis=0)
    value = float(means[0])
    if min(map(len, strata), default=0) < 2 or np.isnan(means).any():
        return Estimate(value)

    parts = [(_spread(means[columns]), len(columns) - 1.0) for columns in map(list, strata)]
    readers = sum(variance for variance, _ in parts)
    freedom = _satterthwaite(readers, parts)
    if cases == 1:
        return Estimate(value, math.sqrt(readers), freedom)

    between_cases = float(by_case[:, 0].var(ddof=1)) / cases
    # Noise adds to the spread of both readers and cases, and must be counted only once.
    shifts = np.where(np.isnan(by_case), means, by_case) - by_case[:, :1]
    shifts -= shifts.mean(axis=0)
    noise = sum(_spread(shifts[:, list(columns)]) for columns in strata) / (cases * (cases - 1))
    # Subtracting can overshoot. Raising each part to zero instead would cover up to 99%.
    variance = max(readers + between_cases - noise, min(readers, between_cases))
    parts = [(readers, freedom), (between_cases, cases - 1), (noise, freedom * (cases - 1))]
    return Estimate(value, math.sqrt(variance), _satterthwaite(variance, parts))


def _spread(without_each: Replicates) -> float:
    """The jackknife's variance along the last axis, summed over any other."""
    return float(without_each.var(axis=-1).sum() * (without_each.shape[-1] - 1))


def _satterthwaite(variance: float, parts: Sequence[tuple[float, float]]) -> float:
    """The degrees of freedom of a variance, from its parts and theirs; never below the least."""
    noisiness = sum(part**2 / freedom for part, freedom in parts)
    fewest = float(min(freedom for _, freedom in parts))
    return max(fewest, variance**2 / noisiness) if noisiness else fewest
