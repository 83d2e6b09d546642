"""What the editor's JavaScript can ask for, limited to one segmentation and one set of tools."""

import zlib
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from silversmith.contour.outline import to_indices
from silversmith.errors import InputError
from silversmith.segmentation.editing.editor import Editor
from silversmith.segmentation.editing.history import Entry
from silversmith.segmentation.editing.patch import Patch
from silversmith.segmentation.editing.surface import surface
from silversmith.segmentation.settings import CURVATURE, REACH
from silversmith.workspace.errors import AccessError
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.trees import Trees
from silversmith_dashboard.components.slices import (
    Index,
    check_index,
    cut,
    describe_grid,
    slice_of_box,
    sparse_tile,
    tile,
)
from silversmith_dashboard.editor.measures import Reference, describe_size
from silversmith_dashboard.editor.regions import Regions
from silversmith_dashboard.editor.tools import EVERYTHING, HISTORY

Request = dict[str, Any]

_previews = count(1)


@dataclass(frozen=True)
class _Preview:
    version: int
    entry: Entry
    patch: Patch


class EditorBackend:
    """Answers one editor. It sends no names but the structures', and nothing that a tool hides.

    Every action checks the user's access, and may run on any thread.

    Attributes
    ----------
    setup : dict
        What ``static/editor/editor.js`` is mounted with.
    actions : dict of callable
        By name, functions from a JSON request to an answer for `frames.pack`.
    regions, reference
        What is clicked on and compared with. Either may be None, or be replaced at any time.
    """

    def __init__(
        self, project: Project, segmentation_id: int, *, tools: frozenset[str] = EVERYTHING
    ) -> None:
        self._store = Segmentations(project)
        self._tools = tools | HISTORY
        self._preview: _Preview | None = None
        self.segmentation = segmentation = self._store.get(segmentation_id)
        self.scan = Scans(project).get(segmentation.image_id)
        self.grid = grid = self.scan.grid
        self.reference: Reference | None = None
        self.regions: Regions | None = None
        settings = segmentation.tree_settings
        if "region" in tools and (tree := Trees(project).find(self.scan.id, settings)):
            self.regions = Regions(tree, grid, settings)
        self.setup = {
            "geometry": describe_grid(grid),
            "steps": dict(zip(grid.spatial_dims, grid.basis.tolist(), strict=True)),
            "colour": self.scan.channels > 1,
            "tools": sorted(self._tools),
            "memory": zlib.crc32(f"{segmentation.id} {segmentation.created}".encode()),
            "levelSet": {
                each.name: {"min": each.minimum, "max": each.maximum, "value": each.default}
                for each in (CURVATURE, REACH)
            },
        }
        self.actions = {
            "state": self._state,
            "slice": self._slice,
            "edit": self._edit,
            "step": self._step,
            "preview": self._grow,
            "measure": self._measure,
            "locate": self._locate,
            "surface": self._surface,
        }

    def _editor(self) -> Editor:
        return self._store.editor(self.segmentation.id)

    def _allow(self, tool: object) -> None:
        if not isinstance(tool, str) or tool not in self._tools:
            raise AccessError("This tool is not available here.")

    def _masks(self) -> dict[str, Any]:
        with self._store.still(self.segmentation.id) as editor:
            return {
                "revision": len(editor.log),
                "canUndo": editor.can_undo,
                "canRedo": editor.can_redo,
                "next": dict(zip(("name", "color"), editor.next_structure(), strict=True)),
                "structures": [
                    {"name": s.name, "color": s.color, "version": s.version, "empty": not s.count}
                    for s in editor.structures.values()
                ],
            }

    def _state(self, _: Request) -> dict[str, Any]:
        regions, reference = self.regions, self.reference
        crop = self._store.get(self.segmentation.id).tree_settings["box"]
        return self._masks() | {
            "tree": regions and regions.summary,
            "reference": reference and reference.version,
            "crop": crop if crop and "region" in self._tools else None,
        }

    def _slice(self, request: Request) -> dict[str, Any]:
        editor, index = self._editor(), check_index(self.grid, request["index"])
        return {name: self._layer(name, editor, index) for name in set(request["layers"])}

    def _layer(self, name: str, editor: Editor, index: Index) -> dict[str, Any]:
        """One layer's tile, which is empty if the layer has gone since the browser last heard."""
        kind, _, owner = name.partition(":")
        structure = editor.structures.get(owner)
        regions, reference, preview = self.regions, self.reference, self._preview
        match kind:
            case "image" if editor.image is not None:
                return tile(cut(editor.image, index))
            case "regions" if regions:
                return regions.tile(index)
            case "structure" if structure and (box := structure.box):
                return self._patch_tile(Patch(box, structure.values[box]), index)
            case "preview" if preview:
                return self._patch_tile(preview.patch, index)
            case "reference" if reference:
                return sparse_tile(cut(reference.mask, index))
            case "excess" | "missed" if reference and structure:
                drawn = structure.values[self._where(index)]
                return sparse_tile(reference.errors(kind, drawn, index))
        return {}

    def _where(self, index: Index) -> tuple[int | slice, ...]:
        return tuple(index.get(dim, slice(None)) for dim in self.grid.dims)

    def _patch_tile(self, patch: Patch, index: Index) -> dict[str, Any]:
        if (found := slice_of_box(self.grid, patch.box, index)) is None:
            return {}
        within, corner = found
        return sparse_tile(patch.inside[self._where(within)], **corner)

    def _edit(self, request: Request) -> dict[str, Any]:
        edit = dict(request["edit"])
        self._allow(edit.get("tool"))
        self._store.edit(
            self.segmentation.id,
            lambda editor: self._prepare(editor, edit),
            revision=int(request["revision"]),
            token=str(request["token"])[:64],
        )
        masks, editor = self._masks(), self._editor()
        # The changed part of the slices on screen comes along, which saves a round trip.
        changed = [s for s in masks["structures"] if s["version"] == masks["revision"]]
        tiles = [
            {"index": index, "name": name, "version": masks["revision"]}
            | self._layer(name, editor, check_index(self.grid, index))
            for name in (f"structure:{structure['name']}" for structure in changed)
            for index in request.get("shown", [])[:3]
        ]
        return masks | {"tiles": tiles}

    def _prepare(self, editor: Editor, edit: Request) -> Entry:
        regions, preview = self.regions, self._preview
        if edit["tool"] == "level_set":
            if preview is None or edit.get("preview") != preview.version:
                raise InputError("The preview has gone. Place the seeds again.")
            if edit.get("structure") not in editor.structures:
                raise InputError("There is no structure to add it to. Add one first.")
            return {**preview.entry, "structure": edit["structure"]}
        if edit["tool"] != "region":
            return editor.prepare(edit)
        if regions is None or edit.pop("tree", None) != regions.version:
            raise InputError("The regions have been computed anew. Click again.")
        editor.tree = regions.tree
        try:
            return editor.prepare(edit)
        finally:
            # The shared editor outlives this page, and must not keep an evicted tree on disk.
            editor.tree = None

    def _step(self, request: Request) -> dict[str, float]:
        self._store.get(self.segmentation.id)  # checks the access
        if self.regions is None:
            raise InputError("There are no regions yet.")
        return self.regions.step(request["point"], request["depth"], coarser=request["coarser"])

    def _grow(self, request: Request) -> dict[str, Any]:
        self._allow("level_set")
        entry = self._editor().prepare({**request, "tool": "level_set"})
        self._preview = preview = _Preview(next(_previews), entry, Patch.decode(entry["voxels"]))
        window = {end: entry[end] for end in ("lower", "upper")}
        size = describe_size(preview.patch.count, self.grid)[1]
        return {"version": preview.version, "size": size, **window}

    def _snapshot(self, request: Request) -> Patch:
        with self._store.still(self.segmentation.id) as editor:
            if request["structure"] not in editor.structures:
                return Patch.empty(len(self.grid.dims))
            return editor.snapshot(request["structure"], request["at"])

    def _measure(self, request: Request) -> dict[str, str]:
        reference = self.reference
        structure = self._editor().structures.get(request["structure"])
        if structure and not reference and not request["at"]:
            return dict([describe_size(structure.count, self.grid)])
        patch = self._snapshot(request)
        scores = reference.scores(patch, request["at"]) if reference else {}
        return dict([describe_size(patch.count, self.grid)]) | scores

    def _locate(self, request: Request) -> dict[str, int]:
        with self._store.still(self.segmentation.id) as editor:
            return editor.locate(request["structure"], request["at"])

    def _surface(self, request: Request) -> dict[str, Any]:
        patch = self._snapshot(request)
        mesh = surface(patch, self.grid)
        vertices: NDArray[np.float64] = to_indices(mesh.vertices, self.grid) @ self.grid.basis
        sides = dict(zip(self.grid.dims, patch.box, strict=True))
        return {
            "vertices": vertices.astype(np.float32),
            "faces": mesh.faces.view(np.uint32),
            "low": {dim: sides[dim].start - 0.5 for dim in self.grid.spatial_dims},
            "high": {dim: sides[dim].stop - 0.5 for dim in self.grid.spatial_dims},
        }
