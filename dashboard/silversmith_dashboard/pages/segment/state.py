"""What the Segment page reads and changes in the workspace. All of it runs on threads."""

from dataclasses import dataclass
from typing import Any

import param

from silversmith.segmentation.settings import DEPTH, PRESETS, TREE_SETTINGS
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scan, Scans
from silversmith.workspace.segmentations import Segmentation, Segmentations
from silversmith.workspace.trees import Trees, TreeSettings, voxels_under
from silversmith_dashboard.editor.backend import EditorBackend
from silversmith_dashboard.editor.measures import Reference
from silversmith_dashboard.editor.regions import Regions

TREE_NAMES = [setting.name for setting in TREE_SETTINGS]

_MOST_VOXELS_AT_ONCE = 3_000_000
"""Up to here a tree takes under a second, which is too short to be worth a place in the queue."""


class Settings(param.Parameterized):
    """The watershed's settings, which the editor and the run on a batch share."""

    iterations = param.Integer(TREE_SETTINGS[0].default)
    conductance = param.Number(TREE_SETTINGS[1].default)
    time_step = param.Number(TREE_SETTINGS[2].default)
    floor = param.Number(TREE_SETTINGS[3].default)
    depth = param.Number(DEPTH.default)
    editors_depth = param.Number(None, doc="Where the editor's slider stands, as `depth` counts.")

    def for_tree(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TREE_NAMES}

    def for_batch(self) -> dict[str, Any]:
        return self.for_tree() | {"depth": self.depth}

    def preset(self) -> str | None:
        """Return the preset that the settings agree with, if any."""
        values = self.for_tree().items()
        return next((name for name, preset in PRESETS.items() if preset.items() <= values), None)


@dataclass(frozen=True)
class Opened:
    """A segmentation ready to edit, with its scan's other segmentations and possible references."""

    backend: EditorBackend
    segmentations: list[Segmentation]
    references: dict[str, str]


def open_segmentation(project: Project, scan: Scan, wanted: int | None) -> Opened:
    """Open the wanted segmentation of a scan, or else its newest, or else a first one."""
    store = Segmentations(project)
    listed = store.all(scan.id)
    if not listed:
        # Two tabs that open the scan at once must not make one each.
        with project.write():
            listed = store.all(scan.id) or [new_segmentation(project, scan, "Segmentation 1")]
    chosen = next((each for each in listed if each.id == wanted), listed[-1])
    return Opened(EditorBackend(project, chosen.id), listed, list_references(project, scan))


def new_segmentation(project: Project, scan: Scan, name: str) -> Segmentation:
    preset = PRESETS["cryosection" if scan.channels > 1 else "tumor"]
    return Segmentations(project).create(scan.id, name, tree_settings=preset)


def find_regions(
    project: Project, backend: EditorBackend, settings: TreeSettings, *, queue: bool
) -> Regions | JobStatus | None:
    """Keep new settings, and return their regions if they are at hand or quick to find.

    Otherwise return the job that finds them, or None unless `queue` is set.
    """
    trees, scan = Trees(project), backend.scan
    settings = Segmentations(project).change_tree(backend.segmentation.id, settings)
    tree = trees.find(scan.id, settings)
    if tree is None and voxels_under(scan, settings) <= _MOST_VOXELS_AT_ONCE:
        tree = trees.build(scan.id, settings)
    if tree is not None:
        return Regions(tree, scan.grid, settings)
    return trees.request(scan.id, settings) if queue else None


def load_reference(project: Project, key: str) -> Reference:
    """Load one of `Opened.references`."""
    scan_id, _, label = key.partition(":")
    array = Scans(project).load(int(scan_id))
    return Reference(array == int(label) if label else array.astype(bool, copy=False))


def adopt_reference(project: Project, segmentation_id: int, key: str, name: str) -> None:
    """Add a structure that starts as a copy of one of `Opened.references`."""
    store, mask = Segmentations(project), load_reference(project, key).mask
    with store.still(segmentation_id):
        added = {"tool": "add_structure", "structure": name}
        store.edit(segmentation_id, lambda editor: editor.prepare(added))
        store.edit(
            segmentation_id, lambda editor: editor.prepare_mask(mask, list(editor.structures)[-1])
        )


def list_references(project: Project, image: Scan) -> dict[str, str]:
    """Name the image's masks, and each structure of its label maps, by a key for the URL."""
    names = {}
    for scan in Scans(project).all(image_id=image.id):
        if scan.kind != "image":
            names[str(scan.id)] = scan.name
        for label, name in scan.details.get("names", {}).items() if scan.kind == "labels" else ():
            names[f"{scan.id}:{label}"] = f"{scan.name}: {name}"
    return names
