"""One fit of the truth to a ballot, and what follows from it for patterns and raters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from silversmith.consensus.ballot import Ballot
from silversmith.consensus.estimate import Estimate, Floats, estimate
from silversmith.consensus.settings import MAX_ITERATIONS, METHOD, PRIOR, TIES
from silversmith.errors import InputError
from silversmith.threads import cached_property

# Probabilities closer than this differ by rounding only.
_TIED = 1e-9
_IDENTIFIABLE_FROM = 3


@dataclass(frozen=True, eq=False)
class Fusion:
    """A ballot and the rules by which it is decided. Results are computed when first asked for.

    Attributes
    ----------
    voters : tuple of str
        The raters who have a say. The others are rated against the result all the same.
    prior : mapping of int to float, or None
        The chance of each label but background, or None for the labels' shares of the votes.
    """

    ballot: Ballot
    method: str
    voters: tuple[str, ...]
    prior: Mapping[int, float] | None
    tie_rule: str
    max_iterations: int

    @classmethod
    def of(
        cls,
        ballot: Ballot,
        *,
        method: str = METHOD.default,
        voters: Sequence[str] | None = None,
        prior: Mapping[int, float] | None = None,
        ties: str = TIES.default,
        max_iterations: int = MAX_ITERATIONS.default,
    ) -> Self:
        """Check a user's options."""
        if prior is not None:
            prior = _checked_prior(prior, ballot.labels[1:].tolist())
        method, ties = METHOD.check(method), TIES.check(ties)
        everyone = cls(ballot, method, (), prior, ties, MAX_ITERATIONS.check(max_iterations))
        return everyone.among(ballot.raters if voters is None else voters)

    def among(self, voters: Sequence[str]) -> Self:
        """Decide the same ballot, in the same region, by these raters alone."""
        positions = sorted({self.ballot.position(rater) for rater in voters})
        if not positions:
            raise InputError("No rater is left to vote. Keep at least one.")
        return replace(self, voters=tuple(self.ballot.raters[at] for at in positions))

    @cached_property
    def estimate(self) -> Estimate:
        ballot = self.ballot
        prior = None
        if self.prior is not None:
            chances = [self.prior[label] for label in ballot.labels[1:].tolist()]
            prior = np.array([1 - sum(chances), *chances])
        fitted = estimate(
            ballot.patterns,
            ballot.region_counts,
            self._voter_positions,
            label_count=len(ballot.labels),
            prior=prior,
            max_iterations=self.max_iterations if self.method == "staple" else 0,
        )
        settled = np.flatnonzero(ballot.settled)
        fitted.posterior[settled] = 0
        fitted.posterior[settled, ballot.patterns[settled, 0]] = 1
        return fitted

    @cached_property
    def winners(self) -> NDArray[np.intp]:
        """For each pattern, the position in the ballot's labels of the label that it gets."""
        leaders = self._leaders
        if self.tie_rule == "highest":
            return np.asarray(leaders.shape[1] - 1 - leaders[:, ::-1].argmax(axis=1))
        winners: NDArray[np.intp] = leaders.argmax(axis=1)
        if self.tie_rule == "first":
            for votes in self.ballot.patterns.T[self._voter_positions[::-1]]:
                winners = np.where(leaders[np.arange(len(votes)), votes], votes, winners)
        return winners

    @cached_property
    def ties(self) -> int:
        return int(self.ballot.counts[self._leaders.sum(axis=1) > 1].sum())

    @cached_property
    def confusion(self) -> Floats:
        """Expected voxels in the region by (label, rater, marked or not, true or not)."""
        joint = self.estimate.joint
        hit = joint.diagonal(axis1=1, axis2=2)
        marked, true = joint.sum(axis=2), joint.sum(axis=1)
        neither = true.sum(axis=1, keepdims=True) - true - (marked - hit)
        return np.array([[neither, true - hit], [marked - hit, hit]]).clip(0).transpose(3, 2, 0, 1)

    @cached_property
    def overlaps(self) -> tuple[Floats, Floats]:
        """By (label, rater): the voxels shared with the result, and both sizes added up."""
        ballot = self.ballot
        agreeing = ballot.counts * (self.winners == ballot.patterns.T)
        shared = [np.bincount(self.winners, each, len(ballot.labels)) for each in agreeing]
        fused = np.bincount(self.winners, ballot.counts, len(ballot.labels))
        return np.transpose(shared), (ballot.sizes + fused).T

    @cached_property
    def notes(self) -> tuple[str, ...]:
        groups = self.ballot.identical_raters()
        voting = ([rater for rater in group if rater in self.voters] for group in groups)
        copies = [identical_note(same) for same in voting if len(same) > 1]
        return (*self.ballot.notes, *copies, *self.cautions)

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        """The notes that concern the fit, and not the masks."""
        notes = []
        if self.method == "staple" and len(self.voters) < _IDENTIFIABLE_FROM:
            notes.append(
                "Two raters cannot identify STAPLE's model: where they disagree, nothing tells "
                "who is right, so the rates reflect the starting point. Use three or more."
            )
        if not self.estimate.converged:
            notes.append(f"STAPLE did not converge in {self.max_iterations} iterations.")
        if self.ties:
            rule = TIES.options[self.tie_rule].lower()
            notes.append(f"{self.ties} voxels were tied, and went to the {rule}.")
        return tuple(notes)

    @cached_property
    def _leaders(self) -> NDArray[np.bool_]:
        posterior = self.estimate.posterior
        return np.asarray(posterior >= posterior.max(axis=1, keepdims=True) - _TIED)

    @property
    def _voter_positions(self) -> NDArray[np.int32]:
        return np.array([self.ballot.position(rater) for rater in self.voters], np.int32)


def identical_note(raters: Sequence[str]) -> str:
    return (
        f"{', '.join(raters[:-1])} and {raters[-1]} are identical. If one is a copy, "
        "leave it out: it votes again and pulls the consensus towards itself."
    )


def _checked_prior(prior: Mapping[int, float], labels: list[int]) -> dict[int, float]:
    if not isinstance(prior, Mapping) or not set(labels) <= set(prior):
        raise InputError(f"The prior is {prior}. Give a chance for each of the labels {labels}.")
    chances = {label: PRIOR.check(prior[label]) for label in labels}
    if sum(chances.values()) > PRIOR.maximum:
        raise InputError(
            f"The priors add up to {sum(chances.values()):g}. Leave a share for the background."
        )
    return chances
