"""One structure of one case, with all reads of it on one grid."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

import numpy as np
import xarray as xr

from silversmith.cohorts.cohort import in_order
from silversmith.errors import InputError
from silversmith.extent import bounding_box, joint_box
from silversmith.grid import Grid
from silversmith.image import LABELLED, check_mask, subject, with_labelled
from silversmith.metrics.compare import align
from silversmith.metrics.drawn import mark_drawn
from silversmith.metrics.settings import DRAWN
from silversmith.studies.analysis.settings import Options
from silversmith.studies.reads import Load, Outcome, Read, StudyData
from silversmith.threads import map_threads

_SLICES_OF_A_VOLUME = 3


@dataclass(frozen=True)
class Target:
    """The reads of one structure in one case, and what they are scored against.

    Attributes
    ----------
    reads
        All but practice and "cannot do".
    voters
        The places among `reads` of those whose STAPLE is the reference.
    reference
        The independent reference, if that is used.
    """

    case: str
    structure: str
    reads: Sequence[Read]
    voters: Sequence[int]
    reference: Load | None

    def first_reads(self, method: str) -> list[int]:
        return [at for at, r in enumerate(self.reads) if r.method == method and not r.repeat]


@dataclass(frozen=True)
class Drawn:
    """A target's masks, in the order of its reads, and its independent reference on their grid."""

    masks: Sequence[xr.DataArray]
    reference: xr.DataArray | None
    notes: Sequence[str]

    @classmethod
    def of(cls, target: Target, options: Options) -> Self:
        """Load the masks, and mark where those that form the reference were drawn."""
        count = len(target.reads)
        loads = [read.mask for read in target.reads] + [target.reference] * bool(target.reference)
        loaded = map_threads(lambda load: load and check_mask(load()), loads)
        some = next(mask for mask in loaded if mask is not None)
        blank = some.copy(deep=False, data=np.zeros(some.shape, bool))
        masks = [blank if mask is None else mask for mask in loaded]
        names = [*map(read_name, target.reads), "the reference"]
        notes = [note for mask in masks for note in mask.attrs.get("notes", ())]
        masks, resampled = align(
            [mask.rename(subject(mask, name)) for mask, name in zip(masks, names, strict=False)],
            resample=options.resample,
        )
        giving = [count] if target.reference else list(target.voters)
        only = _only_slice(masks, giving) if options.drawn == DRAWN.default else {}
        if only:
            notes.append(
                "The reference covers one slice of a volume, so accuracy is measured on that "
                "slice. If the structure ends there, set the drawn part to everywhere."
            )
        for at in giving:
            mask = mark_drawn(masks[at], options.drawn)
            masks[at] = with_labelled(mask, mask.coords.get(LABELLED), **only) if only else mask
        return cls(masks[:count], masks[count] if target.reference else None, notes + resampled)


def read_name(read: Read) -> str:
    return f"{read.reader} ({read.method}{', repeat' * bool(read.repeat)})"


def choose_reference(data: StudyData, wanted: str) -> str:
    """Settle what accuracy is measured against. One kind serves all cases, so that they compare."""
    referenced = {
        _reference(data, trial.case, trial.structure) is not None
        for trial in (*data.reads, *data.missing)
        if not trial.practice
    }
    if wanted == "auto":
        return "independent" if referenced == {True} else "manual" if data.manual else "pooled"
    if wanted == "independent" and referenced == {False}:
        raise InputError("No case has an independent reference. Choose another kind of reference.")
    if wanted == "manual" and data.manual is None:
        raise InputError(
            f"None of the methods ({', '.join(data.methods)}) is known to be hand contouring. "
            "Name it (--manual), or choose another kind of reference."
        )
    return wanted


def targets_of(data: StudyData, reference: str) -> list[Target]:
    """Group the reads by case and structure, in an order that the order of reading leaves alone."""
    grouped: dict[tuple[str, str], list[Read]] = defaultdict(list)
    for read in sorted(answered(data.reads), key=_place):
        grouped[read.case, read.structure].append(read)
    voting = {"independent": [], "manual": [data.manual], "pooled": data.methods}[reference]
    targets = (
        Target(
            *key,
            reads,
            [at for at, read in enumerate(reads) if read.method in voting and not read.repeat],
            _reference(data, *key) if reference == "independent" else None,
        )
        for key, reads in grouped.items()
    )
    return [each for each in targets if each.reference or any(read.mask for read in each.reads)]


def answered(reads: Iterable[Read]) -> list[Read]:
    """The reads that are scored. "Structure absent" is an answer, and "cannot do" is none."""
    return [read for read in reads if not read.practice and read.outcome != Outcome.CANNOT]


def _place(read: Read) -> tuple[object, ...]:
    return *map(in_order, (read.case, read.structure, read.method, read.reader)), read.repeat


def _reference(data: StudyData, case: str, structure: str) -> Load | None:
    return data.cases[case].references.get(structure) if case in data.cases else None


def _only_slice(masks: Sequence[xr.DataArray], giving: Sequence[int]) -> dict[str, list[int]]:
    """Find the one slice to which the reference keeps, where most others drew a volume."""
    grid = Grid.of(masks[0])
    if len(grid.spatial_dims) < 3:
        return {}
    box = joint_box(bounding_box(masks[at].values) for at in giving) or ()
    flat = [
        at for at, side in enumerate(box) if side.stop - side.start == 1 and grid.dims[at] != "t"
    ]
    if len(flat) != 1:
        return {}
    others = (bounding_box(mask.values) for at, mask in enumerate(masks) if at not in giving)
    depths = [each[flat[0]].stop - each[flat[0]].start for each in others if each]
    if not depths or median(depths) < _SLICES_OF_A_VOLUME:
        return {}
    return {grid.dims[flat[0]]: [box[flat[0]].start]}
