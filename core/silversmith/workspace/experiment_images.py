"""The images of an experiment, from what a project holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import xarray as xr

from silversmith.errors import InputError
from silversmith.experiments.images import SilverImages
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans
from silversmith.workspace.silver_batches import SilverBatches
from silversmith.workspace.workspace import Workspace


@dataclass(frozen=True)
class StoredScan:
    """An image and its mask in the array store, where a worker process can read them."""

    name: str
    source: str
    root: Path
    image: str
    mask: str

    def load(self) -> tuple[xr.DataArray, xr.DataArray]:
        with Workspace(self.root, create=False, upgrade=False) as workspace:
            return workspace.arrays.load(self.image), workspace.arrays.load(self.mask)


def scan_names(project: Project) -> dict[int, str]:
    """Name each listed image by its id. Images of equal names are told apart."""
    images = Scans(project).all(kind="image")
    uses = Counter(image.name for image in images)
    return {i.id: i.name if uses[i.name] == 1 else f"{i.name} (scan {i.id})" for i in images}


def stored_scans(project: Project, mask_ids: Sequence[int]) -> list[StoredScan]:
    """Pair masks with their images. Masks of one image share their source."""
    scans, names, found = Scans(project), scan_names(project), []
    for mask in map(scans.get, mask_ids):
        if mask.image_id is None or mask.kind != "mask":
            raise InputError(f"{mask.name} is not the mask of an image. Choose another.")
        image = scans.get(mask.image_id)
        source, root = names.get(image.id, image.name), project.workspace.root
        found.append(StoredScan(f"{source}: {mask.name}", source, root, image.array, mask.array))
    return found


def batch_images(project: Project, batch_id: int) -> SilverImages:
    """Exactly the images of a saved batch."""
    batches = SilverBatches(project)
    batch = batches.load(batch_id)
    return SilverImages(
        batch.library,
        batch.shapes,
        count=batches.get(batch_id).count,
        options=batch.options,
        placement=batch.placement,
        seed=batch.seed,
        mix_sources=True,
    )
