"""What every export says about how its numbers were made."""

import platform
from importlib.metadata import version
from typing import Any

from silversmith.cohorts.cohort import Cohort
from silversmith.cohorts.work import FORMAT, Work
from silversmith.consensus.estimate import CONVERGED_CHANGE

_PACKAGES = ("silversmith", "numpy", "scipy", "numba", "xarray", "pandas")
_FUSION_ONLY = ("method", "region", "prior", "ties", "max_iterations", "separately")

_MEASURES = {
    "surface": "The voxels with background, or the outside, across a face. Distances run between "
    "voxel centres, in mm (px for pictures), within each time point.",
    "hd95": "The larger of the two directed 95th percentiles, linearly interpolated.",
    "assd": "The mean of both directions' distances together.",
    "surface_dice": "The share of both surfaces' voxels within the tolerance of the other.",
    "lesions": "Voxels joined by faces, edges or corners. One shared voxel finds a lesion.",
    "empty masks": "One empty: Dice 0, infinite distances, status missed or spurious. Both empty: "
    "no value, status both empty. A missing file is no empty mask.",
    "intervals": "95% t intervals, with the case as the independent unit.",
    "icc": "Shrout and Fleiss' forms for single measurements, over the cases that all rated. "
    "Among raters, ICC(2,1) has the modified large-sample interval (Cappelleri and Ting, 2003).",
    "size bias": "Volume minus that of the reference or consensus; percentages are of the latter.",
}
_FUSION = {
    "staple": "Starts from the mean vote, which is also the prior unless one is given, and stops "
    f"when no rate changes by more than {CONVERGED_CHANGE:g}. Each case is fused on its own.",
    "rates": "Sensitivity, specificity and correct fraction are against the probabilities, within "
    "the region. Overlap, distances and lesions are against the consensus mask.",
    "leave-one-out": "Metrics that end in _loo are against the consensus of the other raters, in "
    "the same region. All others include the rater's own vote.",
    "disagreement": "One minus the mean Dice of all pairs of raters.",
}


def conventions(cohort: Cohort, work: Work) -> dict[str, Any]:
    """Describe a run as JSON values: its raters, settings, definitions and versions."""
    unused = _FUSION_ONLY if cohort.has_reference else ()
    return {
        "format": FORMAT,
        "against": "reference" if cohort.has_reference else "consensus",
        "reference": cohort.reference,
        "scored": not work.check_only,
        "raters": list(cohort.raters),
        "file_for_each_structure": cohort.has_structure_files,
        "cases_with_image": len({case.name for case in cohort.cases if case.image}),
        "notes": list(cohort.notes),
        "settings": {name: v for name, v in work.rules.to_dict().items() if name not in unused},
        "definitions": _MEASURES | ({} if cohort.has_reference else _FUSION),
        "versions": {"python": platform.python_version()} | {p: version(p) for p in _PACKAGES},
    }
