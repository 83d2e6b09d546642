"""The editor: tools that make log entries, and structures that follow from the log."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from silversmith.alignment import match
from silversmith.contour.mesh import Mesh
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.image import check_image, check_mask, on_grid
from silversmith.segmentation.editing.history import FORMAT, LIST_TOOLS, Entry, History
from silversmith.segmentation.editing.patch import Patch
from silversmith.segmentation.editing.structures import Structure
from silversmith.segmentation.editing.surface import surface
from silversmith.segmentation.editing.tools import PlacedTree, Selection, Tools
from silversmith.segmentation.points import Point, section
from silversmith.segmentation.tree import WatershedTree

VOXEL_TOOLS = (
    "region",
    "brush",
    "polygon",
    "level_set",
    "fill_holes",
    "keep_largest",
    "interpolate",
    "clear",
)
TOOLS = (*VOXEL_TOOLS, *LIST_TOOLS, "undo", "redo")


class Editor:
    """Assemble masks from watershed regions and manual edits, with one undo history.

    Points are voxel indices by dim. Every edit appends an entry of JSON values to `log`. Entries
    hold the voxels that they selected, so a replay needs neither the tree nor the image, and gives
    the same masks in every version. An edit names its `structure` unless there is only one.

    Parameters
    ----------
    source
        The image, its grid, or its tree. Only the level set needs an image.
    tree
        The watershed tree, of the image or of a region of interest. It may be replaced later.
    structures
        The names of the structures to begin with.
    log
        The entries of an editor that began with the same grid and structures, to replay.

    References
    ----------
    Cates et al., section 3.2; see `diffuse`.

    Examples
    --------
    >>> import silversmith as ss
    >>> editor = Editor(ss.watershed(ss.as_image([[0, 5, 2, 3, 1]], "yx")))
    >>> editor.add({"y": 0, "x": 4}, 1)
    >>> editor.subtract({"y": 0, "x": 2}, 0)
    >>> editor.undo()
    >>> Editor(editor.grid, log=editor.log).mask.values
    array([[False, False,  True,  True,  True]])
    """

    def __init__(
        self,
        source: xr.DataArray | Grid | WatershedTree,
        *,
        tree: WatershedTree | None = None,
        structures: Iterable[str] = ("Structure 1",),
        log: Iterable[Entry] = (),
    ) -> None:
        self.image: xr.DataArray | None = None
        if isinstance(source, WatershedTree):
            self.grid, tree = source.grid, tree or source
        elif isinstance(source, Grid):
            self.grid = source
        else:
            self.image = check_image(source)
            self.grid = Grid.of(self.image)
        self.tree = tree
        names = [structures] if isinstance(structures, str) else structures
        self._history = History(self.grid.shape, names)
        for entry in log:
            self.commit(entry)

    def __repr__(self) -> str:
        counts = {name: structure.count for name, structure in self.structures.items()}
        return f"<Editor of {self.grid.sizes} after {len(self.log)} edits, with voxels {counts}>"

    @property
    def tree(self) -> WatershedTree | None:
        return self._placed.tree if self._placed else None

    @tree.setter
    def tree(self, tree: WatershedTree | None) -> None:
        self._placed = PlacedTree.on(tree, self.grid) if tree else None

    @property
    def log(self) -> list[Entry]:
        return self._history.log

    @property
    def can_undo(self) -> bool:
        return bool(self._history.done)

    @property
    def can_redo(self) -> bool:
        return bool(self._history.undone)

    @property
    def structures(self) -> dict[str, Structure]:
        return {structure.name: structure for structure in self._history.listed}

    @property
    def mask(self) -> xr.DataArray:
        """The voxels of all structures together. Later edits do not change it."""
        patches = [self.snapshot(name) for name in self.structures]
        joint = Patch.union(patches, len(self.grid.dims))
        return on_grid(joint.expanded(self.grid.shape), self.grid)

    @property
    def masks(self) -> dict[str, xr.DataArray]:
        """Each structure's mask, by name."""
        return {
            name: on_grid(self.snapshot(name).expanded(self.grid.shape), self.grid, name=name)
            for name in self.structures
        }

    def snapshot(self, structure: str | None = None, at: Point | None = None) -> Patch:
        """Return a copy of a structure's voxels: all, or those at indices such as ``{"t": 2}``."""
        return self._history.find(structure).within(section(at or {}, self.grid))

    def size(self, structure: str | None = None, at: Point | None = None) -> float:
        """Return a structure's volume, or its area in a picture, in the grid's unit."""
        count = self.snapshot(structure, at).count if at else self._history.find(structure).count
        return count * self.grid.voxel_size

    def locate(self, structure: str | None = None, at: Point | None = None) -> dict[str, int]:
        """Return a voxel of the structure, on its fullest slice and row."""
        patch = self.snapshot(structure, at)
        if not patch.inside.size:
            raise InputError("The structure is empty here. Draw it first.")
        index, inside = {}, patch.inside
        for dim, side in zip(self.grid.dims, patch.box, strict=True):
            counts = np.count_nonzero(inside.reshape(len(inside), -1), axis=1)
            fullest = np.flatnonzero(counts == counts.max())
            middle = int(fullest[len(fullest) // 2])
            index[dim], inside = side.start + middle, inside[middle]
        return index

    def surface(self, structure: str | None = None, at: Point | None = None) -> Mesh:
        """Return a structure's smoothed surface, at full resolution."""
        return surface(self.snapshot(structure, at), self.grid, most_triangles=np.inf)

    def next_structure(self) -> tuple[str, str]:
        """Return a name and a colour for one more structure."""
        return self._history.next_structure()

    def coarser(self, point: Point, depth: float) -> float:
        """Return the depth of the parent of the region at a point."""
        placed = self._placed_tree()
        return placed.tree.coarser(placed.local(point, self.grid), depth)

    def finer(self, point: Point, depth: float) -> float:
        """Return the depth of the child, at a point, of the region there."""
        placed = self._placed_tree()
        return placed.tree.finer(placed.local(point, self.grid), depth)

    def add(
        self, point: Point, depth: float, *, at: Point | None = None, structure: str | None = None
    ) -> None:
        """Add the region that holds a point at a depth: whole, or its part `at` some indices."""
        self._use("region", structure, points=[point], depth=depth, at=at, erase=False)

    def subtract(
        self, point: Point, depth: float, *, at: Point | None = None, structure: str | None = None
    ) -> None:
        """Erase the region that holds a point at a depth: whole, or its part `at` some indices."""
        self._use("region", structure, points=[point], depth=depth, at=at, erase=True)

    def brush(
        self,
        points: Sequence[Point],
        radius: float,
        *,
        plane: Sequence[str] | None = None,
        erase: bool = False,
        structure: str | None = None,
    ) -> None:
        """Paint along a path, with a ball or a disc in `plane`. `radius` is in the grid's unit."""
        self._use("brush", structure, points=points, radius=radius, plane=plane, erase=erase)

    def polygon(
        self,
        points: Sequence[Point],
        *,
        plane: Sequence[str] | None = None,
        erase: bool = False,
        structure: str | None = None,
    ) -> None:
        """Fill an outline in one slice, by default of the plane ``"yx"``."""
        self._use("polygon", structure, points=points, plane=plane, erase=erase)

    def level_set(
        self, points: Sequence[Point], *, structure: str | None = None, **settings: float
    ) -> None:
        """Add what grows from seeds, given `lower`, `upper`, `curvature` and `reach`."""
        self._use("level_set", structure, points=points, **settings)

    def fill_holes(
        self,
        *,
        plane: Sequence[str] | None = None,
        at: Point | None = None,
        structure: str | None = None,
    ) -> None:
        """Fill cavities, or the holes within each slice of `plane`."""
        self._use("fill_holes", structure, plane=plane, at=at)

    def keep_largest(self, *, at: Point | None = None, structure: str | None = None) -> None:
        """Erase all but the largest connected part of each time point."""
        self._use("keep_largest", structure, at=at)

    def interpolate(
        self, axis: str = "z", *, at: Point | None = None, structure: str | None = None
    ) -> None:
        """Fill the empty slices between drawn ones."""
        self._use("interpolate", structure, axis=axis, at=at)

    def clear(self, *, at: Point | None = None, structure: str | None = None) -> None:
        self._use("clear", structure, at=at)

    def add_mask(self, mask: xr.DataArray, *, structure: str | None = None) -> None:
        """Add an existing mask, such as a segmenter's result that needs correcting."""
        self.commit(self.prepare_mask(mask, structure))

    def add_structure(self, name: str, *, color: str | None = None) -> None:
        self._use("add_structure", name, color=color)

    def rename_structure(self, structure: str, name: str, *, color: str | None = None) -> None:
        self._use("rename_structure", structure, name=name, color=color)

    def remove_structure(self, structure: str) -> None:
        self._use("remove_structure", structure)

    def undo(self) -> None:
        """Take back the last edit that changed something, if there is one."""
        self.apply({"tool": "undo"})

    def redo(self) -> None:
        self.apply({"tool": "redo"})

    def apply(self, edit: Mapping[str, Any]) -> Entry:
        """Carry out an edit, such as ``{"tool": "clear"}``, and return its entry."""
        entry = self.prepare(edit)
        self.commit(entry)
        return entry

    def prepare(self, edit: Mapping[str, Any]) -> Entry:
        """Return an edit's entry and change nothing, so that it can be previewed or stored."""
        tool = edit.get("tool") if isinstance(edit, Mapping) else None
        if tool not in TOOLS:
            raise InputError(f"The edit's tool is {tool!r}. Use one of {', '.join(TOOLS)}.")
        if tool in VOXEL_TOOLS:
            structure = self._history.find(edit.get("structure"))
            details = {key: edit[key] for key in edit.keys() - {"tool", "structure"}}
            tools = Tools(self.grid, structure, self.image, self._placed_tree)
            return _entry(edit, structure, tools.select(tool, details))
        if tool in LIST_TOOLS:
            self._history.relisted(edit)
        kept = ("structure", "name", "color") if tool in LIST_TOOLS else ()
        return {"format": FORMAT, "tool": tool} | {key: edit[key] for key in kept if key in edit}

    def prepare_mask(self, mask: xr.DataArray, structure: str | None = None) -> Entry:
        """Return the entry that would add a mask."""
        like = on_grid(np.broadcast_to(False, self.grid.shape), self.grid)
        patch = Patch.of(match(check_mask(mask), like).values)
        return _entry({"tool": "mask"}, self._history.find(structure), Selection(patch))

    def commit(self, entry: Entry) -> None:
        """Carry out an entry from `prepare` or from a log."""
        self._history.commit(entry)

    def _use(self, tool: str, structure: str | None, **details: Any) -> None:
        self.apply({"tool": tool, "structure": structure, **details})

    def _placed_tree(self) -> PlacedTree:
        if self._placed is None:
            raise InputError("There are no regions yet. Compute the watershed first.")
        return self._placed


def _entry(edit: Mapping[str, Any], structure: Structure, selection: Selection) -> Entry:
    # The round trip copies the caller's lists, and turns NumPy's numbers into Python's.
    plain = json.loads(json.dumps({**edit, **selection.chosen}, default=lambda value: value.item()))
    settled = {"structure": structure.name, "erase": selection.erase}
    return {"format": FORMAT, **plain, **settled, "voxels": selection.patch.encode()}
