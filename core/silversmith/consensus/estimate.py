"""The expectation-maximisation of STAPLE, over vote patterns instead of voxels.

Binary STAPLE is the case of two labels, so one loop serves both. It follows Warfield, Zou and
Wells (IEEE TMI 23, 2004) in logarithms, so that any number of raters can vote.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]

CONVERGED_CHANGE = 1e-7
"""The estimate has converged when no rate changes by more than this in one iteration."""

# exp() of less than this is lost beside 1, and subnormal results are slow.
_NEGLIGIBLE_LOG = -80.0


@dataclass(frozen=True, eq=False)
class Estimate:
    """What the votes say about the truth and about the raters.

    Attributes
    ----------
    posterior : ndarray of shape (patterns, labels)
        The probability of each true label, given each pattern of votes.
    joint : ndarray of shape (raters, labels, labels)
        The expected number of voxels by rater, label given and true label.
    iterations : int
    converged : bool
    """

    posterior: Floats
    joint: Floats
    iterations: int
    converged: bool


def estimate(
    patterns: Indices,
    counts: Floats,
    voters: Indices,
    *,
    label_count: int,
    prior: Floats | None,
    max_iterations: int,
) -> Estimate:
    """Start from the voters' shares of the vote, and refine them; no iteration is plain voting.

    Raters who are not among `voters` have no say, but are rated like the others. Without a
    `prior`, each label's share of all votes is taken.
    """
    posterior = np.zeros((len(patterns), label_count))
    _share_votes(patterns, voters, posterior)
    if prior is None:
        prior = counts @ posterior / max(counts.sum(), 1)
    joint = np.zeros((patterns.shape[1], label_count, label_count))
    iterations, converged = _iterate(
        patterns, counts, voters, prior, max_iterations, posterior, joint
    )
    return Estimate(posterior, joint, iterations, converged or max_iterations == 0)


@njit(cache=True, nogil=True)
def _share_votes(patterns: Indices, voters: Indices, posterior: Floats) -> None:
    for pattern in range(len(patterns)):
        for rater in voters:
            posterior[pattern, patterns[pattern, rater]] += 1 / len(voters)


@njit(cache=True, nogil=True)
def _iterate(
    patterns: Indices,
    counts: Floats,
    voters: Indices,
    prior: Floats,
    max_iterations: int,
    posterior: Floats,
    joint: Floats,
) -> tuple[int, bool]:
    rates, log_rates = np.zeros(joint.shape), np.zeros(joint.shape)
    log_prior = np.empty(len(prior))
    for truth in range(len(prior)):
        log_prior[truth] = np.log(prior[truth])
    _count_jointly(patterns, counts, posterior, joint)
    for iteration in range(max_iterations):
        change = _update_rates(joint, voters, rates, log_rates)
        _update_posterior(patterns, voters, log_prior, log_rates, posterior)
        _count_jointly(patterns, counts, posterior, joint)
        if change <= CONVERGED_CHANGE:
            return iteration + 1, True
    return max_iterations, False


@njit(cache=True, nogil=True)
def _count_jointly(patterns: Indices, counts: Floats, posterior: Floats, joint: Floats) -> None:
    joint.fill(0.0)
    for pattern in range(len(patterns)):
        for truth in range(posterior.shape[1]):
            voxels = counts[pattern] * posterior[pattern, truth]
            if voxels > 0:
                for rater in range(patterns.shape[1]):
                    joint[rater, patterns[pattern, rater], truth] += voxels


@njit(cache=True, nogil=True)
def _update_rates(joint: Floats, voters: Indices, rates: Floats, log_rates: Floats) -> float:
    """Set each voter's chance of giving each label for each truth; return the largest change."""
    label_count = joint.shape[1]
    totals = np.zeros(label_count)
    for given in range(label_count):
        for truth in range(label_count):
            totals[truth] += joint[0, given, truth]
    change = 0.0
    for rater in voters:
        for given in range(label_count):
            for truth in range(label_count):
                voxels = joint[rater, given, truth]
                rate = voxels / totals[truth] if voxels > 0 else 0.0
                change = max(change, abs(rate - rates[rater, given, truth]))
                rates[rater, given, truth] = rate
                log_rates[rater, given, truth] = np.log(rate) if rate > 0 else -np.inf
    return change


@njit(cache=True, nogil=True)
def _update_posterior(
    patterns: Indices, voters: Indices, log_prior: Floats, log_rates: Floats, posterior: Floats
) -> None:
    label_count = len(log_prior)
    logs = np.empty(label_count)
    for pattern in range(len(patterns)):
        for truth in range(label_count):
            logs[truth] = log_prior[truth]
        for rater in voters:
            given = patterns[pattern, rater]
            for truth in range(label_count):
                logs[truth] += log_rates[rater, given, truth]
        highest = -np.inf
        for truth in range(label_count):
            highest = max(highest, logs[truth])
        if highest == -np.inf:
            continue  # No truth explains these votes, so their shares stand.
        total = 0.0
        for truth in range(label_count):
            gap = logs[truth] - highest
            logs[truth] = np.exp(gap) if gap > _NEGLIGIBLE_LOG else 0.0
            total += logs[truth]
        for truth in range(label_count):
            posterior[pattern, truth] = logs[truth] / total
