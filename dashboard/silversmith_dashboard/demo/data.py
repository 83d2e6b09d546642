"""Real images in 2D, colour, 3D and 4D, each with masks."""

from silversmith import samples
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans

_AIR = -1024  # the scanner filled the corners with a far lower value


def fill(project: Project) -> None:
    scans = Scans(project)
    chest = samples.chest()
    bones_and_lung = [
        samples.chest(name).mask for name in ("left lung", "thoracic vertebral column")
    ]
    sets = [
        (chest.image.clip(min=_AIR), [chest.mask, *bones_and_lung]),
        *((image, [mask]) for image, mask in (samples.cell(), samples.tissue(), samples.brain())),
    ]
    for image, masks in sets:
        image_id = scans.add(str(image.name), image).id
        for mask in masks:
            scans.add(str(mask.name), mask, image_id=image_id)
