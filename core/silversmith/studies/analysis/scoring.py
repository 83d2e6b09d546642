"""The accuracy, precision and size of the reads of one structure in one case."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations

import numpy as np
import xarray as xr

from silversmith.consensus.ballot import Ballot
from silversmith.consensus.estimate import Floats
from silversmith.errors import AmbiguousInputError, InputError
from silversmith.grid import Grid
from silversmith.metrics.agreement import dice_matrix
from silversmith.metrics.drawn import describe_part
from silversmith.metrics.scores import BOTH_EMPTY, MISSED, OK, SPURIOUS, ratio
from silversmith.phrases import listed
from silversmith.studies.analysis.folds import Folds, Truth, prepare
from silversmith.studies.analysis.measurements import (
    INCLUSIVE,
    OF_STAPLE,
    RATES,
    Measurement,
    of_trial,
)
from silversmith.studies.analysis.panel import Group, Panel
from silversmith.studies.analysis.regions import ballots_without
from silversmith.studies.analysis.settings import Options
from silversmith.studies.analysis.targets import Drawn, Target, read_name

_IDENTIFIABLE_FROM = 3
# By whether the mask, and the reference, hold anything.
_STATUSES = {(1, 1): OK, (0, 1): MISSED, (1, 0): SPURIOUS, (0, 0): BOTH_EMPTY}


@dataclass(frozen=True)
class Scored:
    """A target's measurements, and what a reader of them must know."""

    measurements: Sequence[Measurement]
    notes: Sequence[str]


def score(target: Target, panel: Panel, options: Options) -> Scored:
    """Load a target's masks and measure them."""
    try:
        scorer = _Scorer(target, panel, options)
    except AmbiguousInputError:
        raise
    except InputError as error:
        raise InputError(f"Case {target.case}, {target.structure}: {error}") from error
    measurements = [*scorer.accuracy(), *scorer.precision(), *scorer.sizes()]
    return Scored(measurements, list(dict.fromkeys(scorer.notes)))


def ballot_of(masks: Sequence[xr.DataArray], options: Options) -> Ballot:
    """Tally masks, whose drawn parts are already marked, under their places as names."""
    # A ballot takes two masks, and a study's first read is alone.
    named = {str(at): masks[at % len(masks)] for at in range(max(2, len(masks)))}
    return Ballot.of(named, binary=True, region=options.region, drawn="all", resample=False)


class _Scorer:
    def __init__(self, target: Target, panel: Panel, options: Options) -> None:
        self._target, self._panel, self._reads = target, panel, target.reads
        drawn = Drawn.of(target, options)
        references = [] if drawn.reference is None else [drawn.reference]
        self._ballot = self._of_reads = ballot_of([*drawn.masks, *references], options)
        readers = [read.reader for read in self._reads]
        self._ballots = ballots_without(self._ballot, readers, panel.groups)
        self.notes = [*drawn.notes, *self._copies()]
        if self._ballot.part is not None:
            part = describe_part(self._ballot.part, drawn.masks[0].dims)
            self.notes.append(f"{'Accuracy' if references else 'Everything'} is scored on {part}.")
            # Precision and size need no reference, so they cover all that the readers drew.
            self._of_reads = ballot_of(drawn.masks, options) if references else self._ballot

    def accuracy(self) -> Iterator[Measurement]:
        if self._target.reference:
            yield from self._against_reference()
        elif self._target.voters:
            yield from self._against_staple()

    def precision(self) -> Iterator[Measurement]:
        marks = self._of_reads.patterns.astype(float)
        dice = dice_matrix((marks.T * self._of_reads.counts) @ marks)
        for (row, one), (column, other) in combinations(enumerate(self._reads), 2):
            within = one.reader == other.reader
            if one.method == other.method and not one.repeat and within == bool(other.repeat):
                value = dice[row, column]
                yield of_trial(
                    one,
                    "precision_within" if within else "precision",
                    self._panel.own(value, one.reader, other.reader),
                    status=BOTH_EMPTY if np.isnan(value) else OK,
                )._replace(other_reader=other.reader)

    def sizes(self) -> Iterator[Measurement]:
        ballot = self._of_reads
        grid = Grid.of(ballot.masks[0])
        phases = grid.sizes.get("t", 1)
        if ballot.part is not None and len(ballot.part) == phases > 1:
            phases = int(ballot.part.reshape(phases, -1).any(axis=1).sum())
        unit = f"{grid.unit}^{len(grid.spatial_dims)}"
        for read, voxels in zip(self._reads, ballot.sizes[:, 1], strict=False):
            size = voxels * grid.voxel_size / phases
            yield of_trial(read, "volume", self._panel.own(size, read.reader), unit)

    def _against_staple(self) -> Iterator[Measurement]:
        folds = self._folds(self._target.voters)
        voting = [self._reads[at].reader for at in self._target.voters]
        if len(voting) - max(map(voting.count, voting)) < _IDENTIFIABLE_FROM:
            self.notes.append(
                "Once a reader's own masks are left out, fewer than three form the reference. "
                "STAPLE cannot tell who is right among so few."
            )
        prepare((folds[group], group | {reader}) for group in folds for reader in voting)
        # Without a reader, everyone else's reference changes too, and the intervals must know.
        for metrics, left_out in ((RATES, True), (INCLUSIVE, False)):
            for at, read in enumerate(self._reads):
                own = frozenset([read.reader] if left_out else [])
                values = self._panel.replicate(partial(_rates_of, folds, at, own))
                yield from self._rated(at, metrics, values, folds[frozenset()].rates(own)[1])
        if not all(each.converged for each in folds.values()):
            self.notes.append("STAPLE did not converge for every choice of readers.")

    def _against_reference(self) -> Iterator[Measurement]:
        marks, sizes = self._ballot.patterns.astype(float), self._ballot.sizes[:, 1]
        truth = Truth(marks[:, -1], marks[:, -1] > 0)
        rates = {group: truth.rates(marks, ballot) for group, ballot in self._ballots.items()}
        replicates = self._panel.replicate(rates.__getitem__)
        for at, read in enumerate(self._reads):
            yield from self._rated(at, RATES, replicates[at], sizes[-1] > 0)
            relative = self._panel.own(ratio(sizes[at], sizes[-1]), read.reader)
            yield of_trial(read, "relative_volume", relative)
        for method in dict.fromkeys(read.method for read in self._reads):
            if len(voters := self._target.first_reads(method)) >= _IDENTIFIABLE_FROM:
                values = self._panel.replicate(
                    partial(self._judge_staple, self._folds(voters), voters, truth, rates)
                )
                for metric, row in zip(OF_STAPLE, values, strict=True):
                    yield Measurement(
                        row, metric, method, "", self._target.case, self._target.structure
                    )

    def _judge_staple(
        self,
        folds: Mapping[Group, Folds],
        voters: list[int],
        truth: Truth,
        rates: Mapping[Group, Floats],
        without: Group,
    ) -> Floats:
        """Score a method's STAPLE, and its estimates of the readers' rates, by the reference."""
        staple, ballot = folds[without].truth(without), self._ballots[without]
        if staple is None:
            return np.full(len(OF_STAPLE), np.nan)
        kept = [at for at in voters if self._reads[at].reader not in without]
        estimated = staple.rates(ballot.patterns[:, kept].astype(float), ballot)
        _, sensitivity, specificity, _ = (estimated - rates[without][kept]).mean(axis=0)
        dice = truth.rates(staple.inside[:, None].astype(float), ballot)[0, 0]
        return np.array([dice, sensitivity, specificity])

    def _rated(
        self, at: int, metrics: Sequence[str], values: Floats, present: bool
    ) -> Iterator[Measurement]:
        read = self._reads[at]
        values[:, self._panel.columns[read.reader]] = np.nan
        status = _STATUSES[bool(self._ballot.sizes[at, 1]), bool(present)]
        for metric, row in zip(metrics, values, strict=True):
            yield of_trial(read, metric, row, status=status)

    def _folds(self, voters: Sequence[int]) -> dict[Group, Folds]:
        """For each group that is left out. Groups with the same region share their fits."""
        readers = [self._reads[at].reader for at in voters]
        folds_of = cache(lambda ballot: Folds(ballot, voters, readers))
        return {group: folds_of(ballot) for group, ballot in self._ballots.items()}

    def _copies(self) -> Iterator[str]:
        """Point out equal masks, except within one assisted method, where they are expected."""
        names = [*map(read_name, self._reads), "the reference"]
        sources = [*(read.method for read in self._reads), None]
        for same in self._ballot.identical_raters():
            places = [
                at for at in map(int, same) if at < len(self._reads) + bool(self._target.reference)
            ]
            voting = set(places).intersection(self._target.voters)
            if len({sources[at] for at in places}) > 1 or len(voting) > 1:
                yield (
                    f"The masks of {listed([names[at] for at in places])} are identical. "
                    "If one is a copy, leave it out."
                )


def _rates_of(folds: Mapping[Group, Folds], mask: int, own: Group, group: Group) -> Floats:
    return np.asarray(folds[group].rates(own | group)[0][mask])
