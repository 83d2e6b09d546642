"""Where readers agree (figure 6 of Cates et al.), and where methods differ (figures 8 and 9)."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.alignment import adopt_grid
from silversmith.consensus.ballot import Ballot
from silversmith.extent import padded_box
from silversmith.reports import palette
from silversmith.reports.pictures import Outline, Picture, busiest_slice, picture
from silversmith.studies.analysis.folds import Folds, Truth
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.studies.analysis.scoring import ballot_of
from silversmith.studies.analysis.targets import Drawn, Target

_SIZE = 240
_MARGIN = 0.15
_PALE = (-9, 1)
"""The window that makes the empty backdrop of a case without an image light grey."""


def least_agreed(study: MeasuredStudy) -> list[Target]:
    """Order the targets by their readers' agreement, with the worst of each structure first."""
    pairs = study.table[study.table["metric"] == "precision"]
    agreement = pairs.groupby(["case", "structure"])["value"].mean().dropna().to_dict()
    ordered = sorted(study.targets, key=lambda each: agreement.get((each.case, each.structure), 2))
    worst = {target.structure: target for target in reversed(ordered)}
    return sorted(ordered, key=lambda target: worst[target.structure] is not target)


def staple_by_method(target: Target, ballot: Ballot) -> dict[str, Truth]:
    """Fuse each method's first reads."""
    fused = {}
    for method in dict.fromkeys(read.method for read in target.reads if not read.repeat):
        voters = target.first_reads(method)
        folds = Folds(ballot, voters, [target.reads[at].reader for at in voters])
        if truth := folds.truth(frozenset()):
            fused[method] = truth
    return fused


def maps(study: MeasuredStudy, target: Target) -> Iterator[Picture]:
    """Draw the slice with the most disagreement, cropped to the structure."""
    drawn = Drawn.of(target, study.options)
    references = [] if drawn.reference is None else [drawn.reference]
    ballot = ballot_of([*drawn.masks, *references], study.options)
    votes = ballot.patterns.mean(axis=1)
    at = busiest_slice(ballot.paint((votes * (1.01 - votes)).astype(np.float32), "disputed"))
    marked = ballot.paint(votes > 0, "marked").isel(at)
    margin = max(4, round(_MARGIN * np.sqrt(int(marked.sum()))))
    box = padded_box(marked.values, [margin] * marked.ndim)
    view = at | dict(zip(map(str, marked.dims), box, strict=True))

    def shown(values: NDArray[Any]) -> xr.DataArray:
        return ballot.paint(values, "map").isel(view)

    case = study.data.cases.get(target.case)
    draw = partial(picture, shown(np.zeros(len(votes), np.float32)), window=_PALE, size=_SIZE)
    if case and case.image:
        draw = partial(picture, _image_under(case.image(), ballot).isel(view), size=_SIZE)
    where = "".join(f", {dim} = {index}" for dim, index in at.items())
    fused = staple_by_method(target, ballot)
    outlines = [
        Outline(shown(fused[method].inside), method, palette.color(place))
        for place, method in enumerate(study.data.methods)
        if method in fused
    ]
    bases = {study.baseline: fused[study.baseline].chances} if study.baseline in fused else {}
    if references:
        bases = {"reference": ballot.patterns[:, -1].astype(float)}
        color = palette.color(len(study.data.methods))
        outlines.append(Outline(shown(bases["reference"] > 0), "reference", color))
    yield draw(outlines, caption=f"{target.case}, {target.structure}{where}")
    for method in fused:
        shares = ballot.patterns[:, target.first_reads(method)].mean(axis=1)
        yield draw(heat=shown(shares.astype(np.float32)), caption=f"Agreement: {method}")
    for base, chances in bases.items():
        for method, truth in fused.items():
            if references or method != base:
                difference = shown((truth.chances - chances).astype(np.float32))
                yield draw(heat=difference, signed=True, caption=f"{method} − {base}")


def _image_under(image: xr.DataArray, ballot: Ballot) -> xr.DataArray:
    # As floats, the image may be cropped to masks that were saved cropped.
    like = ballot.masks[0]
    return adopt_grid(
        image if image.shape[: like.ndim] == like.shape else image.astype(np.float32), like
    )
