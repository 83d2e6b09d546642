"""A texture library for each of the demo's scans."""

from silversmith.workspace.libraries import Libraries
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans

_PATCHES_PER_TISSUE = 4


def fill(project: Project) -> None:
    scans, libraries = Scans(project), Libraries(project)
    # A grey picture comes first, as the demo's batch is made from it.
    for image in sorted(
        scans.all(kind="image"), key=lambda scan: (len(scan.grid.dims), scan.channels)
    ):
        library = libraries.create(image.name)
        mask = scans.all(kind="mask", image_id=image.id)[0]
        libraries.add_outline(library.id, mask.id, patch_count=_PATCHES_PER_TISSUE)
