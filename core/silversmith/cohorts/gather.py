"""Read one case's files onto one grid, with structures paired by name, or say why that fails."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.alignment import GridMismatchError, adopt_grid, common_grid
from silversmith.cohorts.cohort import REFERENCE, Case, in_order
from silversmith.cohorts.drawings import OBJECT, Drawing, GreyImageError, read_drawing
from silversmith.cohorts.outcome import Answer, Finding
from silversmith.cohorts.settings import EACH_LABEL, Rules, structure_name
from silversmith.cohorts.sources import Bundle, Held, Source
from silversmith.consensus.tally import Tally, tally
from silversmith.errors import AmbiguousInputError, InputError
from silversmith.grid import Grid
from silversmith.io.read import read_image
from silversmith.io.settings import ALL_LABELS
from silversmith.metrics.compare import align
from silversmith.metrics.drawn import Part, drawn_by_all, mark_drawn
from silversmith.phrases import listed
from silversmith.threads import cached_property

ON_VALUES = frozenset({"1", "255", "65535", OBJECT})
"""What programs save as "inside" in a plain mask."""

AS_THEY_ARE = Answer("take the labels as they are", "label", EACH_LABEL)

_RESAMPLE = Answer("resample by nearest neighbour", "resample", True)
_KINDS = {"foreground": "polarity", "label": "labels", "threshold": "values"}


class CaseRefusedError(InputError):
    """A case cannot be scored, for the reasons in `findings`."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(findings[0].message)
        self.findings = findings


@dataclass(frozen=True, eq=False)
class Gathering:
    """A case's drawings on one grid.

    Attributes
    ----------
    part
        The part that all drew, unless that is everything.
    findings
        What came to light while the files were read.
    """

    drawings: Mapping[str, Drawing]
    image: xr.DataArray | None
    part: Part | None
    has_reference: bool
    findings: list[Finding]

    @property
    def first(self) -> xr.DataArray:
        return next(iter(self.drawings.values())).labels

    @cached_property
    def grid(self) -> Grid:
        return Grid.of(self.first)

    @cached_property
    def tally(self) -> Tally:
        maps = [drawing.labels.values for drawing in self.drawings.values()]
        return tally([each if self.part is None else each * self.part for each in maps])

    @cached_property
    def marks(self) -> dict[str, NDArray[np.bool_]]:
        """For each structure that someone drew: by (rater, pattern), whether it is marked."""
        columns = list(zip(self.drawings.values(), self.tally.patterns.T, strict=True))
        names = {name for drawing, _ in columns for name in drawing.structures}
        marks = {
            name: np.array([drawing.holds(name, votes) for drawing, votes in columns])
            for name in sorted(names, key=in_order)
        }
        return {name: marked for name, marked in marks.items() if marked.any()}

    @cached_property
    def shared(self) -> dict[str, NDArray[np.float64]]:
        """For each structure, the voxels that two raters share; their sizes are on the diagonal."""
        counts = self.tally.counts.astype(float)
        return {name: (marked * counts) @ marked.T for name, marked in self.marks.items()}


def gather(case: Case, rules: Rules, *, has_reference: bool) -> Gathering:
    """Read a case, or raise `CaseRefusedError` with every problem of the step that failed."""
    image = _read_image(case.image, rules) if case.image else None
    # A picture has no geometry to give, and would take the millimetres from masks that have.
    calibrated = image is not None and Grid.of(image).unit == "mm"
    drawings = _read_drawings(case, rules, image if calibrated else None)
    findings = [
        Finding("warning", "reading", rater, note)
        for rater, drawing in drawings.items()
        for note in drawing.notes
    ]
    for rater, drawing in drawings.items():
        if rater == REFERENCE or not has_reference:
            drawings[rater] = replace(drawing, labels=mark_drawn(drawing.labels, rules.drawn))
    drawings = _on_one_grid(drawings, rules, findings, has_reference=has_reference)
    drawings = _paired(drawings, case, rules, findings)
    if has_reference:
        _check_reference_files(drawings, case, rules)
    maps = [drawing.labels for drawing in drawings.values()]
    try:
        part = drawn_by_all(maps)
    except InputError as error:
        everywhere = Answer("empty means background", "drawn", "all")
        raise CaseRefusedError(Finding.refusal(error, "partly drawn", "", everywhere)) from None
    try:
        image = image if image is None or calibrated else adopt_grid(image, maps[0])
    except InputError as error:
        raise CaseRefusedError(Finding.refusal(error, "grid", "")) from None
    return Gathering(drawings, image, part, has_reference, findings)


def one_structure(names: Collection[str]) -> str | None:
    """Name the one structure that all these labels can stand for, if they can.

    Examples
    --------
    >>> one_structure({"1", "255"}), one_structure({"1", "liver"}), one_structure({"1", "2"})
    ('1', 'liver', None)
    """
    numbers = {"1" if name in ON_VALUES else name for name in names}
    words = {name for name in numbers if not name.isdecimal()}
    numbers -= words
    return min(words or numbers, default=None) if max(len(words), len(numbers)) <= 1 else None


def _read_image(source: Source, rules: Rules) -> xr.DataArray:
    if isinstance(source, Held):
        return source.load()
    try:
        return read_image(
            source.path, **{**rules.reading, "name": source.name, "resample": rules.resample}
        )
    except InputError as error:
        raise CaseRefusedError(Finding.refusal(error, "image", "")) from None


def _read_drawings(case: Case, rules: Rules, like: xr.DataArray | None) -> dict[str, Drawing]:
    drawings, problems = {}, []
    for rater, source in case.masks.items():
        try:
            drawings[rater] = read_drawing(source, rater, rules, like)
        except InputError as error:
            problems.append(_unread(error, rater))
    if problems:
        raise CaseRefusedError(*problems)
    return drawings


def _unread(error: InputError, rater: str) -> Finding:
    if isinstance(error, GridMismatchError):
        return Finding.refusal(error, "grid", rater, _RESAMPLE)
    option = error.option if isinstance(error, AmbiguousInputError) else ""
    if option == "threshold" or isinstance(error, GreyImageError):
        finding = Finding.refusal(
            error, "values", rater, Answer(f"{rater} is the scan", "images", rater)
        )
        return replace(finding, message=f"{error} If it is the scan, say so (--images {rater}).")
    return Finding.refusal(error, _KINDS.get(option, "unreadable"), rater)


def _on_one_grid(
    drawings: dict[str, Drawing], rules: Rules, findings: list[Finding], *, has_reference: bool
) -> dict[str, Drawing]:
    # Slicer saves an empty segmentation as one voxel that lies nowhere in particular.
    maps = {r: d.labels for r, d in drawings.items() if d.labels.size > 1 or d.structures}
    maps = maps or {rater: drawing.labels for rater, drawing in list(drawings.items())[:1]}
    order = sorted(maps, key=lambda rater: not (has_reference and rater == REFERENCE))
    try:
        aligned, _ = align([maps[rater] for rater in order])
    except InputError:
        if not has_reference:
            order = _majority_first(maps)
        problems = list(_misfits(maps, order[0], resample=rules.resample))
        if problems:
            raise CaseRefusedError(*problems) from None
        aligned, notes = align([maps[rater] for rater in order], resample=rules.resample)
        findings += [Finding("warning", "grid", "", note) for note in notes]
    if not has_reference and all(each.size < aligned[0].size for each in maps.values()):
        findings.append(
            Finding("warning", "grid", "", "The masks are cropped, so the image is taken to be the "
                    "box round them all. Give the grey images for specificities of the whole scan.")
        )  # fmt: skip
    placed = dict(zip(order, aligned, strict=True))
    blank = aligned[0].copy(deep=False, data=np.broadcast_to(np.uint8(0), aligned[0].shape))
    return {r: replace(drawing, labels=placed.get(r, blank)) for r, drawing in drawings.items()}


def _majority_first(maps: Mapping[str, xr.DataArray]) -> list[str]:
    """Put the raters on the commonest grid first, so that the odd one out gets the blame."""
    groups: list[list[str]] = []
    for rater, labels in maps.items():
        fitting = next((group for group in groups if not _misfit(maps[group[0]], labels)), None)
        if fitting is None:
            groups.append([rater])
        else:
            fitting.append(rater)
    return [rater for group in sorted(groups, key=len, reverse=True) for rater in group]


def _misfit(anchor: xr.DataArray, labels: xr.DataArray) -> InputError | None:
    try:
        common_grid([anchor, labels])
    except InputError as error:
        return error
    return None


def _misfits(maps: Mapping[str, xr.DataArray], anchor: str, *, resample: bool) -> Iterator[Finding]:
    for rater, labels in maps.items():
        error = _misfit(maps[anchor], labels)
        if error and not isinstance(error, GridMismatchError):
            yield Finding.refusal(error, "grid", rater)
        elif error and not resample:
            yield Finding.refusal(error, "grid", rater, _RESAMPLE)


def _check_reference_files(drawings: Mapping[str, Drawing], case: Case, rules: Rules) -> None:
    """A missing file is no empty mask: a structure without one would be scored as spurious."""
    bundle = case.masks[REFERENCE]
    if not isinstance(bundle, Bundle) or bundle.is_complete:
        return
    mapping = rules.mapping_of(REFERENCE)
    named = (mapping.get(name, name) for name in map(structure_name, bundle.structures))
    predicted = {name for drawing in drawings.values() for name in drawing.structures}
    if lacking := sorted(predicted - {*named, *drawings[REFERENCE].structures}, key=in_order):
        message = (
            f"{case.name} has no reference file for {listed(lacking)}. Add one, which may be "
            f"empty, or leave the structure out (--map {lacking[0]}=0)."
        )
        raise CaseRefusedError(Finding("problem", "missing", REFERENCE, message))


def _paired(
    drawings: dict[str, Drawing], case: Case, rules: Rules, findings: list[Finding]
) -> dict[str, Drawing]:
    """Give one name to what raters saved under different values, unless that is a guess."""
    sets = {r: set(drawing.structures) for r, drawing in drawings.items() if drawing.structures}
    names = set().union(*sets.values())
    crowded = [rater for rater, own in sets.items() if len(own) > 1]
    joined = Answer("all labels are one object", "label", ALL_LABELS)
    if case.structure and crowded:
        message = (
            f"holds several labels, but stands for {case.structure} alone. Set label (--label)."
        )
        raise CaseRefusedError(
            *(
                Finding("problem", "labels", r, f"{case.masks[r].name} {message}", [joined])
                for r in crowded
            )
        )
    if not case.structure and (len(names) < 2 or rules.label == EACH_LABEL):
        return drawings
    if name := case.structure or (not crowded and one_structure(names)):
        if not case.structure and not names <= ON_VALUES:
            message = f"The values {listed(sorted(names))} were taken for the same structure."
            findings.append(Finding("note", "labels", "", message))
        return {r: drawing.renamed(dict.fromkeys(names, name)) for r, drawing in drawings.items()}
    problems = []
    for rater, own in sets.items():
        others = set().union(*(theirs for other, theirs in sets.items() if other != rater))
        if others and own.isdisjoint(others):
            message = (
                f"{case.masks[rater].name} has the labels {listed(sorted(own))}, and the others "
                f"have {listed(sorted(others))}. Map them (--map {rater}:OLD=NEW), or set label "
                "(--label) to: all (one object); each (different structures)."
            )
            problems.append(Finding("problem", "labels", rater, message, [joined, AS_THEY_ARE]))
    if problems:
        raise CaseRefusedError(*problems)
    return drawings
