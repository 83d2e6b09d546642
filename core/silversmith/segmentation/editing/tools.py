"""Which voxels each tool selects. An edit's keys are its tool's keyword arguments."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xarray as xr

from silversmith.errors import InputError
from silversmith.extent import Box
from silversmith.grid import ROUNDING, WORLD_ORDER, Grid
from silversmith.phrases import sized
from silversmith.segmentation.editing.cleaning import holes, lesser_parts
from silversmith.segmentation.editing.drawing import outline, spanned_axes, stroke
from silversmith.segmentation.editing.interpolation import between_slices
from silversmith.segmentation.editing.patch import Patch, overlap, shifted
from silversmith.segmentation.editing.structures import Structure
from silversmith.segmentation.points import Point, point_list, section, voxel
from silversmith.segmentation.settings import CURVATURE, ERASE, REACH
from silversmith.segmentation.tree import WatershedTree


@dataclass(frozen=True)
class Selection:
    """Voxels to add or erase, and any settings that the tool chose by itself."""

    patch: Patch
    erase: bool = False
    chosen: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class PlacedTree:
    """A tree, and the part of the image that it covers."""

    tree: WatershedTree
    box: Box

    @classmethod
    def on(cls, tree: WatershedTree, grid: Grid) -> "PlacedTree":
        steps = np.linalg.solve(grid.affine, tree.grid.affine)
        first = dict(zip(WORLD_ORDER, steps[:3, 3], strict=True))
        first["t"] = (tree.grid.start - grid.start) / grid.spacing["t"]
        starts = [round(first[dim]) for dim in tree.grid.dims]
        box = tuple(slice(at, at + size) for at, size in zip(starts, tree.grid.shape, strict=True))
        whole_steps = np.eye(4)
        whole_steps[:3, 3] = [round(first[dim]) * (dim in grid.dims) for dim in WORLD_ORDER]
        if (
            tree.grid.dims != grid.dims
            or not np.allclose(steps, whole_steps, atol=ROUNDING)
            or any(s.start < 0 or s.stop > size for s, size in zip(box, grid.shape, strict=True))
        ):
            raise InputError(
                f"The tree, of {sized(tree.grid.sizes)}, does not lie on the image, of "
                f"{sized(grid.sizes)}. Build it from this image, or from a crop of it."
            )
        return cls(tree, box)

    def local(self, point: Point, grid: Grid) -> dict[str, int]:
        """Return a point of the whole image as a point of the tree."""
        sides = list(zip(grid.dims, voxel(point, grid), self.box, strict=True))
        if not all(side.start <= at < side.stop for _, at, side in sides):
            raise InputError(
                f"The point {dict(point)} lies outside the region of interest. Choose a point "
                "inside, or widen the region."
            )
        return {dim: at - side.start for dim, at, side in sides}


@dataclass(frozen=True)
class Tools:
    """The tools, for one structure on one image."""

    grid: Grid
    structure: Structure
    image: xr.DataArray | None
    placed: Callable[[], PlacedTree]

    def select(self, tool: str, details: Mapping[str, Any]) -> Selection:
        method: Callable[..., Selection] = getattr(self, tool)
        signature = inspect.signature(method)
        try:
            signature.bind(**details)
        except TypeError:
            raise InputError(
                f"The edit gives {tool} the keys {sorted(details)}. It takes "
                f"{', '.join(signature.parameters)}."
            ) from None
        return method(**details)

    def region(
        self, *, points: Sequence[Point], depth: float, at: Point | None = None, erase: bool = False
    ) -> Selection:
        placed = self.placed()
        tree = placed.tree
        regions = {tree.region(placed.local(each, self.grid), depth) for each in point_list(points)}
        limit = shifted(section(at or {}, self.grid), [-side.start for side in placed.box])
        patches = [Patch(*tree.voxels(each, overlap(tree.box(each), limit))) for each in regions]
        return Selection(Patch.union(patches, len(limit)).placed(placed.box), ERASE.check(erase))

    def brush(
        self,
        *,
        points: Sequence[Point],
        radius: float,
        plane: Sequence[str] | None = None,
        erase: bool = False,
    ) -> Selection:
        return Selection(stroke(self.grid, points, radius, plane), ERASE.check(erase))

    def polygon(
        self, *, points: Sequence[Point], plane: Sequence[str] | None = None, erase: bool = False
    ) -> Selection:
        return Selection(outline(self.grid, points, plane), ERASE.check(erase))

    def level_set(
        self,
        *,
        points: Sequence[Point],
        lower: float | None = None,
        upper: float | None = None,
        curvature: float = CURVATURE.default,
        reach: float = REACH.default,
    ) -> Selection:
        # SimpleITK takes long to import, and most sessions never use this tool.
        from silversmith.segmentation.level_set import grow

        if self.image is None:
            raise InputError("The editor has no image to grow on. Make it with Editor(image).")
        growth = grow(
            self.image, points, lower=lower, upper=upper, curvature=curvature, reach=reach
        )
        patch = Patch(growth.box, growth.field > 0).trimmed()
        return Selection(patch, chosen={"lower": growth.lower, "upper": growth.upper})

    def fill_holes(
        self, *, at: Point | None = None, plane: Sequence[str] | None = None
    ) -> Selection:
        axes = spanned_axes(self.grid, plane)
        thick = [axis for axis in axes if self.grid.shape[axis] > 1]
        return Selection(holes(self._voxels(at, across=axes), thick))

    def keep_largest(self, *, at: Point | None = None) -> Selection:
        axes = spanned_axes(self.grid, None)
        return Selection(lesser_parts(self._voxels(at, across=axes), axes), erase=True)

    def interpolate(self, *, axis: str = "z", at: Point | None = None) -> Selection:
        dims = self.grid.spatial_dims
        if len(dims) != 3 or axis not in dims:
            raise InputError(
                f"The axis is {axis!r}, and the image has {', '.join(dims)}. Interpolate along "
                "one axis of a volume."
            )
        drawn = self._voxels(at, across=spanned_axes(self.grid, None))
        spacing = [self.grid.spacing[dim] for dim in dims if dim != axis]
        return Selection(between_slices(drawn, self.grid.dims.index(axis), spacing))

    def clear(self, *, at: Point | None = None) -> Selection:
        return Selection(self._voxels(at, across=[]), erase=True)

    def _voxels(self, at: Point | None, *, across: list[int]) -> Patch:
        """Return the structure at some indices, of which those along `across` do not count."""
        box = list(section(at or {}, self.grid))
        for axis in across:
            box[axis] = slice(0, self.grid.shape[axis])
        return self.structure.within(tuple(box))
