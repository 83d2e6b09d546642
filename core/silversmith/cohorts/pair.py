"""One prediction's file against one reference's, with the checks that a cohort's case gets."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from silversmith.cohorts.cohort import REFERENCE, Case
from silversmith.cohorts.drawings import OBJECT
from silversmith.cohorts.find import ONLY_CASE, ONLY_METHOD
from silversmith.cohorts.gather import CaseRefusedError, gather
from silversmith.cohorts.preflight import inspect
from silversmith.cohorts.scoring import silhouettes
from silversmith.cohorts.settings import Rules
from silversmith.cohorts.sources import File
from silversmith.metrics.compare import Comparison, compare_silhouettes


def compare_files(
    prediction: str, reference: str, *, images: str | None = None, **options: Any
) -> dict[str, Comparison]:
    """Compare each structure of two files. `images` is their scan; the options are `Rules`."""
    rules = Rules.of(**options)
    rules.check_raters([ONLY_METHOD, REFERENCE])
    masks = {
        ONLY_METHOD: File(Path(prediction), prediction),
        REFERENCE: File(Path(reference), reference),
    }
    image = File(Path(images), images) if images else None
    case = gather(Case(ONLY_CASE, "", masks, image), rules, has_reference=True)
    rules.check_label(found=bool(case.marks))
    findings = inspect(case, rules)
    if problems := [finding for finding in findings if finding.level == "problem"]:
        raise CaseRefusedError(*problems)
    notes = tuple(finding.message for finding in findings)
    return {
        name: replace(
            compare_silhouettes(*silhouettes(case, name).values(), tolerance=rules.tolerance),
            notes=notes,
        )
        for name in list(case.marks) or [OBJECT]
    }
