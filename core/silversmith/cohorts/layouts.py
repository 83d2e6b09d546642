"""Propose patterns for a folder whose layout nobody has stated."""

import re
from contextlib import suppress
from pathlib import Path

from silversmith.cohorts.cohort import Cohort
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
_LIKE_A_RATER = re.compile("rater|reader|expert|person|annotator|observer|crowd", re.IGNORECASE)
_DEEPEST_WRAPPING = 8
_FULL = 0.6


def propose_layouts(folder: Path, guard: Guard) -> list[str]:
    """List the manifests and the usual patterns that find a cohort in a folder, likeliest first."""
    inside = ""
    for _ in range(_DEEPEST_WRAPPING):
        guard(folder / inside)
        names = sorted(each.name for each in (folder / inside).iterdir() if each.name[0] != ".")
        if len(names) != 1 or not (folder / inside / names[0]).is_dir():
            break
        inside += f"{names[0]}/"
    manifests = [inside + name for name in names if name.lower().endswith(TABLE_SUFFIXES)]
    # The only folder may wrap the cohort, or be its only case.
    outer = inside[:-1].rpartition("/")
    only_case = [f"{outer[0]}{outer[1]}{{case}}/{{rater}}"] if inside else []
    cohorts = {}
    for layout in [*manifests, *only_case, *(inside + pattern for pattern in _USUAL)]:
        with suppress(InputError):
            cohorts[layout] = find_cohort(layout, base=folder, guard=guard)
    return sorted(
        cohorts, key=lambda each: (each in manifests, _merit(cohorts[each])), reverse=True
    )


def _merit(cohort: Cohort) -> tuple[float, ...]:
    """Prefer many files on a full grid, then names that sound like raters', then few raters."""
    masks = sum(len(case.masks) for case in cohort.cases)
    images = len({case.name for case in cohort.cases if case.image})
    fullness = masks / (len(cohort.cases) * len(cohort.raters))
    named = any(map(_LIKE_A_RATER.search, cohort.raters))
    return fullness > _FULL, round((masks + images) * fullness), images, named, -len(cohort.raters)
