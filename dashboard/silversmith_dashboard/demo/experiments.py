"""A finished experiment: two segmenters, tuned on silver standards of slices of the lung."""

from silversmith.experiments.images import SilverImages
from silversmith.experiments.plan import Plan, Segmenter
from silversmith.workspace.experiments import Experiments
from silversmith.workspace.libraries import Libraries, library_of, outline_ids
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans

_SLICES = {"Base": 12, "Middle": 18, "Apex": 24}


def fill(project: Project) -> None:
    libraries = Libraries(project)
    entries = libraries.entries(
        next(each.id for each in libraries.all() if each.name == "Chest CT")
    )
    masks = outline_ids(entries)
    lung = Scans(project).load(masks[0])
    shapes = [lung.isel(z=z).rename(name) for name, z in _SLICES.items()]
    plan = Plan(
        SilverImages(library_of(entries), shapes, count=9),
        [
            Segmenter("watershed", {"depth": [0, 0.01, 0.02, 0.05, 0.1]}),
            Segmenter("threshold", {"level": [0.2, 0.4, 0.6, 0.8], "smoothing": [0, 1, 3]}),
        ],
        title="Lung: watershed against threshold",
        robustness={"noise": [1, 2, 4], "w": [0, 2, 6]},
    )
    Experiments(project).add(plan, sources=masks)
