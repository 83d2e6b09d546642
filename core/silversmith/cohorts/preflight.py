"""Look for what would make a case's numbers wrong although every file opens and fits."""

from collections.abc import Iterator

import numpy as np

from silversmith.cohorts.cohort import REFERENCE
from silversmith.cohorts.gather import AS_THEY_ARE, Gathering
from silversmith.cohorts.outcome import Answer, Finding
from silversmith.cohorts.settings import EACH_LABEL, Rules
from silversmith.consensus.fusion import identical_note
from silversmith.image import LABELLED, labelled_part
from silversmith.metrics.drawn import describe_part
from silversmith.phrases import listed

# Below this share of the smaller one, two drawings are hardly of the same thing.
_SLIGHT_OVERLAP = 0.1
_FEWEST_SPARSE_SLICES = 3


def inspect(case: Gathering, rules: Rules) -> list[Finding]:
    """Return all findings on a case that was read."""
    checks = (_polarity, _empty, _label_sets, _identical, _partly_drawn)
    found = [finding for check in checks for finding in check(case)]
    return [*case.findings, *found, *_skipped_slices(case, rules), *_strays(case, rules)]


def _polarity(case: Gathering) -> Iterator[Finding]:
    surrounding = np.array([drawing.surrounds for drawing in case.drawings.values()])
    if not surrounding.any() or not case.marks:
        return
    if surrounding.all():
        message = "The object fills the border in every mask. Check that it is not the background."
        yield Finding("warning", "polarity", "", message)
        return
    marked = np.any(list(case.marks.values()), axis=0)
    theirs = marked[~surrounding].any(axis=0) * case.tally.counts
    for (rater, drawing), own, surrounds in zip(
        case.drawings.items(), marked, surrounding, strict=True
    ):
        if surrounds and theirs[own].sum() < theirs[~own].sum():
            message = (
                f"{drawing.labels.name} marks the background where the others mark the object. "
                "Invert it, or give it a foreground of its own in a manifest."
            )
            yield Finding("problem", "polarity", rater, message)
        elif surrounds:
            message = f"In {drawing.labels.name} the object fills the border, unlike in the others."
            yield Finding("warning", "polarity", rater, message)


def _empty(case: Gathering) -> Iterator[Finding]:
    for rater, drawing in case.drawings.items():
        if not drawing.structures:
            message = (
                f"{drawing.labels.name} is empty, which counts as the answer that nothing is "
                "there. If it was never drawn, remove the file."
            )
            yield Finding("warning", "empty", rater, message)


def _label_sets(case: Gathering) -> Iterator[Finding]:
    for rater, drawing in case.drawings.items():
        lacking = [name for name in case.marks if name not in drawing.structures]
        if lacking and drawing.structures:
            message = f"{drawing.labels.name} lacks {listed(lacking)}, which counts as not there."
            yield Finding("warning", "labels", rater, message)


def _identical(case: Gathering) -> Iterator[Finding]:
    groups: dict[bytes, list[str]] = {}
    for at, rater in enumerate(case.drawings):
        marked = np.array([marks[at] for marks in case.marks.values()])
        if marked.any():
            groups.setdefault(np.packbits(marked).tobytes(), []).append(rater)
    for same in groups.values():
        for rater in same[1:]:
            unfused = f"{same[0]} and {rater} are identical. Check that one is not a copy."
            message = unfused if case.has_reference else identical_note([same[0], rater])
            leave_out = Answer(f"leave out {rater}", "exclude", rater)
            yield Finding("warning", "identical", rater, message, [leave_out])


def _partly_drawn(case: Gathering) -> Iterator[Finding]:
    if case.part is None:
        return
    dims = case.grid.dims
    yield Finding("note", "partly drawn", "", f"Scored only on {describe_part(case.part, dims)}.")
    for rater, drawing in case.drawings.items():
        own = labelled_part(drawing.labels)
        if own is not None and (own & ~case.part).any():
            message = (
                f"{drawing.labels.name} is drawn on {describe_part(own, dims)}, of which only "
                "those that all drew count."
            )
            yield Finding("warning", "partly drawn", rater, message)


def _skipped_slices(case: Gathering, rules: Rules) -> Iterator[Finding]:
    """Ask where someone drew every few slices: taking the gaps for background would be a guess."""
    dims = case.grid.dims
    if "z" not in dims or rules.drawn != "phases":
        return
    for rater, drawing in case.drawings.items():
        drawn = drawing.labels.coords.variables.get(LABELLED)
        if (case.has_reference and rater != REFERENCE) or (drawn is not None and "z" in drawn.dims):
            continue
        values = drawing.labels.values[case.tally.box]
        across = tuple(axis for axis, dim in enumerate(dims) if dim != "z")
        slices = np.flatnonzero(values.max(axis=across, initial=0))
        if len(slices) >= _FEWEST_SPARSE_SLICES and np.diff(slices).min() > 1:
            message = (
                f"{drawing.labels.name} is drawn on {len(slices)} slices with gaps between them. "
                "Set drawn (--drawn) to: slices (the gaps are unknown); all (background)."
            )
            answers = [
                Answer("the gaps were not drawn", "drawn", "slices"),
                Answer("the gaps are background", "drawn", "all"),
            ]
            yield Finding("problem", "partly drawn", rater, message, answers)


def _strays(case: Gathering, rules: Rules) -> Iterator[Finding]:
    """Find drawings that lie apart from all others: of another scan, flipped, or misnumbered."""
    for at, (rater, drawing) in enumerate(case.drawings.items()):
        if case.has_reference and rater == REFERENCE:
            continue
        file = drawing.labels.name
        apart = {name: _lies_on(case, name, at) for name in case.marks if _is_apart(case, name, at)}
        if moved := {name: other for name, other in apart.items() if other is not None}:
            places = listed([f"{name} where others drew {other}" for name, other in moved.items()])
            pairs = ",".join(f"{name}={other}" for name, other in moved.items())
            message = (
                f"{file} has {places}. If they mean the same, map them (--map {rater}:{pairs})"
            )
            # A method that confuses structures has made a mistake, which is to be scored.
            if rules.label != EACH_LABEL and not case.has_reference:
                message += "; if not, set label (--label) to each."
                answers = [Answer(f"{rater} means {pairs}", "mapping", {rater: moved}), AS_THEY_ARE]
                yield Finding("problem", "labels", rater, message, answers)
            else:
                yield Finding("warning", "labels", rater, f"{message}.")
        contested = [name for name in apart if np.count_nonzero(case.shared[name].diagonal()) > 1]
        if lost := [name for name in contested if name not in moved]:
            what = f" in {listed(lost)}" * (len(case.marks) > 1)
            message = (
                f"{file} hardly overlaps any other{what}. "
                "Check that it belongs to this scan, and is not flipped."
            )
            yield Finding("warning", "stray", rater, message)


def _is_apart(case: Gathering, name: str, at: int) -> bool:
    """Tell whether a rater drew a structure where nobody else drew it."""
    shared = case.shared[name]
    sizes = shared.diagonal()
    others = (sizes > 0) & (np.arange(len(sizes)) != at)
    near = shared[at, others] >= _SLIGHT_OVERLAP * np.minimum(sizes[at], sizes[others])
    return bool(sizes[at]) and not near.any()


def _lies_on(case: Gathering, name: str, at: int) -> str | None:
    """Name the structure that others drew in much the same shape as this rater drew `name`."""
    own = case.marks[name][at] * case.tally.counts
    for other, marks in case.marks.items():
        larger = np.maximum(case.shared[other].diagonal(), own.sum())
        if other != name and np.delete(2 * (marks @ own) > larger, at).any():
            return other
    return None
