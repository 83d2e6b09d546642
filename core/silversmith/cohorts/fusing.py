"""Fuse a case's structures, together or one by one, and write the consensus."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from silversmith.cohorts.gather import ON_VALUES, Gathering
from silversmith.cohorts.settings import Rules
from silversmith.consensus.ballot import MAX_LABEL_VALUE, Ballot
from silversmith.consensus.fusion import Fusion
from silversmith.consensus.results import Consensus, LabelConsensus
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.io.write import SEGMENTATION, keeps_drawn_part, write
from silversmith.threads import cached_property

_LIKE_THE_INPUT = {".nrrd": ".nrrd", ".nhdr": ".nrrd", ".mha": ".mha", ".mhd": ".mha"}


@dataclass(frozen=True, eq=False)
class Layer:
    """Structures that are fused together, each with its label in the result."""

    labels: Mapping[str, int]
    fusion: Fusion

    def structure(self, name: str) -> Consensus:
        return LabelConsensus(self.fusion).structure(self.labels[name])

    @cached_property
    def by_vote(self) -> "Layer":
        if self.fusion.method == "vote":
            return self
        return Layer(
            self.labels, Fusion.of(self.fusion.ballot, method="vote", ties=self.fusion.tie_rule)
        )

    @cached_property
    def fused(self) -> xr.DataArray:
        """The consensus as a label map."""
        return LabelConsensus(self.fusion).labels

    def write(self, folder: Path, *, like: str, chosen: bool) -> list[Path]:
        """Write the consensus, the vote and the probabilities, in the format of the file `like`.

        Names are kept, unless the structure was `chosen` by the folder's name.
        """
        grid = Grid.of(self.fused)
        volume = _LIKE_THE_INPUT.get(Path(like).suffix.lower(), ".nii.gz")
        suffix = volume = volume if grid.unit == "mm" and grid.positioned else ".tif"
        if not keeps_drawn_part(self.fused, volume):
            suffix = volume = ".nii.gz"
        named = {number: name for name, number in self.labels.items() if name != str(number)}
        # A case that has only one of the cohort's structures must still say which.
        has_name = not chosen and grid.unit == "mm" and not ON_VALUES.issuperset(self.labels)
        is_mask = list(self.labels.values()) == [1] and not has_name
        if is_mask and grid.unit == "px" and grid.dims == ("y", "x"):
            suffix = ".png"
        elif named and not is_mask:
            suffix = SEGMENTATION

        def stored(labels: xr.DataArray) -> xr.DataArray:
            mask = labels.copy(deep=False, data=labels.values.view(bool)) if is_mask else None
            return labels.assign_attrs(names=named) if mask is None else mask

        arrays = {each.fusion.method + suffix: stored(each.fused) for each in (self, self.by_vote)}
        if len(self.labels) == 1:
            arrays[f"probability{volume}"] = self.structure(*self.labels).probability
        else:
            arrays[f"confidence{volume}"] = LabelConsensus(self.fusion).confidence
        return [write(array, folder / name) for name, array in arrays.items()]


def structure_groups(case: Gathering, rules: Rules) -> list[list[str]]:
    """Group the structures that are fused together: all of them, unless some overlap."""
    names = list(case.marks)
    overlap = len(names) > 1 and np.sum(list(case.marks.values()), axis=0).max() > 1
    return [[name] for name in names] if names and (rules.separately or overlap) else [names]


def fuse(case: Gathering, names: list[str], rules: Rules) -> Layer:
    """Fuse some structures. No structure gives an empty consensus."""
    labels = _numbered(names or ["1"], alone=rules.separately or len(names) < len(case.marks))
    binary = list(labels.values()) == [1]
    dtype = bool if binary else np.min_scalar_type(max(labels.values()))

    def votes() -> Iterator[xr.DataArray]:
        for at, drawing in enumerate(case.drawings.values()):
            if binary:
                yield drawing.mask(*labels)
            else:
                given = sum(case.marks[name][at] * label for name, label in labels.items())
                painted = case.tally.paint(np.asarray(given, dtype), outside=0)
                yield drawing.labels.copy(deep=False, data=painted)

    maps = dict(zip(case.drawings, votes(), strict=True))
    ballot = Ballot.of(maps, binary=binary, region=rules.region, drawn="all", resample=False)
    prior = _prior(labels, rules) if names else None
    options = {"method": rules.method, "ties": rules.ties}
    return Layer(
        labels, Fusion.of(ballot, prior=prior, max_iterations=rules.max_iterations, **options)
    )


def _numbered(names: list[str], *, alone: bool) -> dict[str, int]:
    if len(names) == 1 and (alone or names[0] in ON_VALUES):
        return {names[0]: 1}
    if all(name.isdecimal() and 0 < int(name) <= MAX_LABEL_VALUE for name in names):
        return {name: int(name) for name in names}
    return {name: number for number, name in enumerate(names, 1)}


def _prior(labels: Mapping[str, int], rules: Rules) -> dict[int, float] | None:
    if rules.prior is None:
        return None
    if not isinstance(rules.prior, Mapping):
        return dict.fromkeys(labels.values(), rules.prior)
    chances = {name.casefold(): chance for name, chance in rules.prior.items()}
    if lacking := [name for name in labels if name.casefold() not in chances]:
        raise InputError(f"No prior is given for {lacking[0]}. Give one for every structure.")
    return {label: chances[name.casefold()] for name, label in labels.items()}
