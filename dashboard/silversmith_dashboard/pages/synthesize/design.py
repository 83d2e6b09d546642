"""Turn the page's choices into a batch, and find the real image to show beside it."""

from dataclasses import dataclass

import xarray as xr

from silversmith.grid import Grid
from silversmith.settings import Choice
from silversmith.synthesis.settings import SHAPE
from silversmith.synthesis.shapes import Shape, builtin_shape
from silversmith.workspace.libraries import outline_ids
from silversmith.workspace.outlines import load_shape
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scan, Scans
from silversmith_dashboard.components.library_picker import OpenLibrary

OUTLINES = "outlines"
"""The choice of every outline that the library was made from, in turn."""

SIZE: Choice[str] = Choice(
    "size",
    "Size",
    "The grid of a built-in shape.",
    default="scan",
    options={
        "scan": "As the real scan",
        "2d": "2D: 256 × 256",
        "3d": "3D: 64 × 128 × 128",
        "4d": "4D: 10 × 24 × 128 × 128",
    },
)
_GRIDS = {
    "2d": Grid.create("yx", (256, 256)),
    "3d": Grid.create("zyx", (64, 128, 128)),
    "4d": Grid.create("tzyx", (10, 24, 128, 128)),
}


@dataclass(frozen=True)
class Subject:
    """What is imitated: the shapes, a real image with its mask if known, and the scans used."""

    shapes: list[Shape]
    real: xr.DataArray | None
    real_mask: xr.DataArray | None
    sources: list[int]


def shape_choices(library: OpenLibrary, masks: list[Scan]) -> dict[str, str]:
    """The shapes on offer, the most lifelike first. A mask is known by its id."""
    own = {OUTLINES: "The library's outlines"} if outline_ids(library.entries) else {}
    return own | dict(SHAPE.options) | {str(mask.id): f"Mask: {mask.name}" for mask in masks}


def load_subject(project: Project, library: OpenLibrary, shape: str, size: str) -> Subject:
    """Load one of `shape_choices`. A built-in shape is made in the `SIZE` given."""
    scans, outlines = Scans(project), outline_ids(library.entries)
    sources = [entry.scan_id for entry in library.entries if entry.scan_id]
    masks = outlines if shape == OUTLINES else [] if shape in SHAPE.options else [int(shape)]
    owners = ((scans.get(mask).image_id, mask) for mask in [*masks, *outlines])
    image_id, mask_id = next(
        (pair for pair in owners if pair[0]), (sources[0] if sources else None, None)
    )
    real, real_mask = (scans.load(each) if each else None for each in (image_id, mask_id))
    if masks:
        shapes = [load_shape(project, mask) for mask in masks]
    else:
        grid = _GRIDS.get(size) or (_GRIDS["2d"] if real is None else Grid.of(real))
        shapes = [Shape(builtin_shape(shape, grid))]
    return Subject(shapes, real, real_mask, [*sources, *masks])
