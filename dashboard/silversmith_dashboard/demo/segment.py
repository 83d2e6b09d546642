"""Both lungs, each from one simulated click, so that the editor opens on a result."""

from functools import partial

import numpy as np
import xarray as xr
from scipy import ndimage

from silversmith.segmentation.editing.editor import Editor
from silversmith.segmentation.editing.history import Entry
from silversmith.segmentation.tree import WatershedTree
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.trees import Trees


def fill(project: Project) -> None:
    scans, store = Scans(project), Segmentations(project)
    chest = scans.all(kind="image")[0]
    lungs = [mask for mask in scans.all(image_id=chest.id) if mask.name.endswith("lung")]
    made = store.create(chest.id, "Simulated clicks", structures=[lung.name for lung in lungs])
    tree = Trees(project).build(chest.id, made.tree_settings)
    for lung in lungs:
        store.edit(made.id, partial(_click, tree, scans.load(lung.id)))


def _click(tree: WatershedTree, truth: xr.DataArray, editor: Editor) -> Entry:
    """Click in the middle, at the depth where the region is nearest to the right size."""
    inward = ndimage.distance_transform_edt(truth.values)
    point = dict(zip("zyx", map(int, np.unravel_index(inward.argmax(), truth.shape)), strict=True))

    def surplus(depth: float) -> int:
        return abs(tree.size(tree.region(point, depth)) - int(truth.values.sum()))

    editor.tree = tree
    depth = min(tree.depth_scale()[0].tolist(), key=surplus)
    edit = {"tool": "region", "points": [point], "depth": depth}
    return editor.prepare({"structure": truth.name, **edit})
