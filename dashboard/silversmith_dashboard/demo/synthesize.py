"""A batch of silver standards of the demo's first library."""

from silversmith.synthesis.batch import Batch
from silversmith.synthesis.placement import Placement
from silversmith.workspace.libraries import Libraries, library_of, outline_ids
from silversmith.workspace.outlines import load_shape
from silversmith.workspace.project import Project
from silversmith.workspace.silver_batches import SilverBatches


def fill(project: Project) -> None:
    library = Libraries(project).all()[0]
    entries = Libraries(project).entries(library.id)
    masks = outline_ids(entries)
    shapes = [load_shape(project, mask_id) for mask_id in masks]
    batch = Batch(library_of(entries), shapes, placement=Placement())
    SilverBatches(project).add(f"{library.name}, moved at random", batch, count=20, sources=masks)
