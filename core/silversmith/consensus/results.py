"""What a consensus tells its user: the fused image, and how well each rater did."""

import html
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from silversmith.consensus.estimate import Floats
from silversmith.consensus.fusion import Fusion
from silversmith.consensus.rates import Rates
from silversmith.errors import InputError
from silversmith.metrics.scores import Score, measured
from silversmith.threads import cached_property, map_threads

_PATTERNS_WORTH_A_THREAD = 2000


@dataclass(frozen=True, eq=False, repr=False)
class _Result:
    fusion: Fusion

    @property
    def raters(self) -> tuple[str, ...]:
        return self.fusion.ballot.raters

    @property
    def region(self) -> str:
        return self.fusion.ballot.region

    @property
    def iterations(self) -> int:
        return self.fusion.estimate.iterations

    @property
    def converged(self) -> bool:
        return self.fusion.estimate.converged

    @property
    def ties(self) -> int:
        """The number of voxels that the tie rule decided."""
        return self.fusion.ties

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the numbers must know, such as that two raters are identical."""
        return self.fusion.notes

    def __repr__(self) -> str:
        head = f"<{self.fusion.method} of {', '.join(self.fusion.voters)}; region {self.region}>"
        return "\n".join([head, *self.notes])

    def _others(self, raters: tuple[str, ...]) -> Fusion:
        for rater in raters:
            self.fusion.ballot.position(rater)
        return self.fusion.among([voter for voter in self.fusion.voters if voter not in raters])

    def _folds(self) -> list[Fusion]:
        folds = [self._others((rater,)) for rater in self.raters]
        if len(self.fusion.ballot.patterns) > _PATTERNS_WORTH_A_THREAD:
            map_threads(lambda fold: fold.winners, folds)
        return folds


@dataclass(frozen=True, eq=False, repr=False)
class Consensus(_Result):
    """The consensus on one structure. Per-rater values are arrays in the order of `raters`.

    Rates are measured against the probability map within `region`, and are NaN where the region
    has no object (sensitivity) or no background (specificity); `notes` then says so.
    """

    position: int = 1
    """The structure's place among the ballot's labels."""

    @cached_property
    def probability(self) -> xr.DataArray:
        """The chance that each voxel is object (W); for a vote, the share of raters."""
        chances = self.fusion.estimate.posterior[:, self.position]
        return self.fusion.ballot.paint(chances.astype(np.float32), "probability")

    @cached_property
    def mask(self) -> xr.DataArray:
        """Where the object is more likely than anything else, or wins by the tie rule."""
        return self.fusion.ballot.paint(self.fusion.winners == self.position, "consensus")

    @cached_property
    def rates(self) -> Rates:
        shared, sizes = (each[self.position] for each in self.fusion.overlaps)
        return Rates.of(self.fusion.confusion[self.position], shared=shared, sizes=sizes)

    @property
    def sensitivity(self) -> Floats:
        return self.rates.sensitivity

    @property
    def specificity(self) -> Floats:
        return self.rates.specificity

    @property
    def correct_fraction(self) -> Floats:
        return self.rates.correct_fraction

    @property
    def notes(self) -> tuple[str, ...]:
        lacking = {"Sensitivity": "object", "Specificity": "background"}
        return self.fusion.notes + tuple(
            f"{rate} is undefined, because the region ({self.region}) holds no {what}."
            for rate, what in lacking.items()
            if np.isnan(getattr(self, rate.lower())).any()
        )

    def without(self, *raters: str) -> Self:
        """Fuse again, in the same region, with no say for these raters. They are still rated."""
        return type(self)(self._others(raters), self.position)

    def table(self) -> pd.DataFrame:
        """Return the rates, with a row for each rater."""
        return pd.DataFrame(vars(self.rates), index=pd.Index(self.raters, name="rater"))

    def _repr_html_(self) -> str:
        lines = "".join(
            f"<p>{html.escape(line.strip('<>'))}</p>" for line in repr(self).split("\n")
        )
        return lines + self.table().to_html(border=0)

    def leave_one_out(self) -> Rates:
        """Rate each rater against the consensus of the others, all in one region."""
        return Rates.diagonal([Consensus(fold, self.position).rates for fold in self._folds()])

    def scores(self, **keys: str) -> list[Score]:
        """Return each rater's rates, also left out, as rows for the score table."""
        return _rate_scores(self.raters, self.rates, self.leave_one_out(), keys)


@dataclass(frozen=True, eq=False, repr=False)
class LabelConsensus(_Result):
    """The consensus on a label map, in which each voxel belongs to one structure at most."""

    @property
    def structures(self) -> tuple[int, ...]:
        """The labels, other than background, that some rater gave."""
        return tuple(self.fusion.ballot.labels[1:].tolist())

    @cached_property
    def labels(self) -> xr.DataArray:
        """The most likely label of each voxel. Only labels that raters gave appear."""
        values = self.fusion.ballot.labels
        narrow = values.astype(np.min_scalar_type(values[-1]))
        return self.fusion.ballot.paint(narrow[self.fusion.winners], "consensus")

    @cached_property
    def confidence(self) -> xr.DataArray:
        """The probability of each voxel's label."""
        highest = self.fusion.estimate.posterior.max(axis=1)
        return self.fusion.ballot.paint(highest.astype(np.float32), "confidence", certain=1)

    @property
    def confusion(self) -> xr.DataArray:
        """The chance that each rater gives each label to a voxel of each true label."""
        joint, values = self.fusion.estimate.joint, self.fusion.ballot.labels
        with np.errstate(invalid="ignore"):
            chances = joint / joint.sum(axis=1, keepdims=True)
        coords: dict[str, Any] = {"rater": list(self.raters), "given": values, "true": values}
        return xr.DataArray(chances, coords, dims=list(coords))

    def structure(self, label: int) -> Consensus:
        """Return one structure against everything else."""
        if label not in self.structures:
            raise InputError(f"No rater gave the label {label}. Choose from {self.structures}.")
        return Consensus(self.fusion, self.structures.index(label) + 1)

    def without(self, *raters: str) -> Self:
        """Fuse again, in the same region, with no say for these raters. They are still rated."""
        return type(self)(self._others(raters))

    def leave_one_out(self) -> dict[int, Rates]:
        """For each structure, rate each rater against the consensus of the others."""
        folds = self._folds()
        return {
            label: Rates.diagonal([Consensus(fold, position).rates for fold in folds])
            for position, label in enumerate(self.structures, 1)
        }

    def scores(self, **keys: str) -> list[Score]:
        """Return the rates, also left out, by rater and structure as rows for the score table."""
        return [
            score
            for label, left_out in self.leave_one_out().items()
            for score in _rate_scores(
                self.raters, self.structure(label).rates, left_out, keys | {"structure": str(label)}
            )
        ]


def _rate_scores(
    raters: tuple[str, ...], rates: Rates, left_out: Rates, keys: dict[str, str]
) -> list[Score]:
    columns = {name: values for name, values in vars(rates).items() if name != "dice"}
    columns |= {f"{name}_loo": values for name, values in vars(left_out).items()}
    return [
        measured(keys | {"rater": rater}, metric, values[position])
        for position, rater in enumerate(raters)
        for metric, values in columns.items()
    ]
