"""Propose patterns for a folder whose layout nobody has stated."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from silversmith.cohorts.cohort import REFERENCE, Cohort, Entry
from silversmith.cohorts.find import find_cohort
from silversmith.cohorts.manifest import TABLE_SUFFIXES
from silversmith.cohorts.sources import Guard
from silversmith.errors import InputError

_USUAL = (
    "{case}/{case}_{rater}",
    "{rater}/{case}_{rater}",
    "{case}/{rater}",
    "{rater}/{case}",
    "{case}/{rater}/{structure}.*",
    "{rater}/{case}/{structure}.*",
    "{case}_{rater}.*",
    "{rater}_{case}.*",
    "{case}-{rater}.*",
    "{rater}",
)
_OF_PREDICTIONS = (
    "{case}",
    "{method}/{case}",
    "{case}/{method}",
    "{case}/{structure}.*",
    "{method}/{case}/{structure}.*",
)
_LIKE_A_REFERENCE = re.compile(
    r"(?<![a-z])(ref|gt(?![a-z])|gold|manual|label)|truth", re.IGNORECASE
)
_LIKE_A_RATER = re.compile(
    f"rater|reader|expert|person|annotator|observer|crowd|{_LIKE_A_REFERENCE.pattern}",
    re.IGNORECASE,
)
_DEEPEST_WRAPPING = 8
_FULL = 0.6


def propose_layouts(folder: Path, guard: Guard, references: Sequence[Entry] = ()) -> list[str]:
    """List the manifests and the usual patterns that find a cohort in a folder, likeliest first.

    With `references`, the folder holds the predictions for them.
    """
    inside = ""
    for _ in range(_DEEPEST_WRAPPING):
        guard(folder / inside)
        names = sorted(each.name for each in (folder / inside).iterdir() if each.name[0] != ".")
        if len(names) != 1 or not (folder / inside / names[0]).is_dir():
            break
        inside += f"{names[0]}/"
    manifests = [inside + name for name in names if name.lower().endswith(TABLE_SUFFIXES)]
    # The only folder may wrap the cohort, or be its only case or method.
    outer = "".join(inside[:-1].rpartition("/")[:2])
    only = [outer + ("{method}/{case}" if references else "{case}/{rater}")] if inside else []
    patterns = _OF_PREDICTIONS if references else _USUAL
    reference = REFERENCE if references else None
    cohorts = {}
    for layout in [*manifests, *only, *(inside + each for each in patterns)]:
        with suppress(InputError):
            cohorts[layout] = find_cohort(
                layout, reference=reference, known=references, base=folder, guard=guard
            )
    return sorted(
        cohorts, key=lambda each: (each in manifests, _merit(cohorts[each])), reverse=True
    )


def likely_reference(raters: Sequence[str]) -> str:
    """Return the one rater whose name sounds like that of references, or nothing."""
    likely = list(filter(_LIKE_A_REFERENCE.search, raters))
    return likely[0] if len(likely) == 1 else ""


def _merit(cohort: Cohort) -> tuple[float, ...]:
    """Prefer many files on a full grid, then names like raters', few doubts and few raters."""
    masks = sum(len(case.masks) for case in cohort.cases)
    images = len({case.name for case in cohort.cases if case.image})
    fullness = masks / (len(cohort.cases) * len(cohort.raters))
    named = any(map(_LIKE_A_RATER.search, cohort.raters))
    files = round((masks + images) * fullness)
    return fullness > _FULL, files, images, named, -len(cohort.notes), -len(cohort.raters)
