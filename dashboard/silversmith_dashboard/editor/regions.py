"""A watershed tree, as the browser asks for it."""

import json
import zlib
from typing import Any

import numpy as np

from silversmith.grid import Grid
from silversmith.segmentation.editing.tools import PlacedTree
from silversmith.segmentation.points import Point
from silversmith.segmentation.tree import WatershedTree
from silversmith.workspace.trees import TreeSettings
from silversmith_dashboard.components.slices import Index, slice_of_box, tile

_FIRST_CUT = 0.3
"""How far along the depth slider starts: most structures are then a few regions each."""


class Regions:
    """A tree on an image's grid. The browser cuts its slices at any depth by itself."""

    def __init__(self, tree: WatershedTree, grid: Grid, settings: TreeSettings) -> None:
        self.tree = tree
        self._grid = grid
        self._placed = PlacedTree.on(tree, grid)
        #: Stays the same across restarts, so that a click which is sent again finds its regions.
        self.version = zlib.crc32(json.dumps(settings).encode())
        depths, counts = tree.depth_scale()
        self.summary = {
            "version": self.version,
            "depths": depths.tolist(),
            "counts": counts.tolist(),
            "start": int(_FIRST_CUT * len(depths)),
        }

    def tile(self, index: Index) -> dict[str, Any]:
        """Return a slice's basins and their merges, or nothing outside the region of interest."""
        if (found := slice_of_box(self._grid, self._placed.box, index)) is None:
            return {}
        within, corner = found
        plane = self.tree.plane(within)
        narrowest = np.min_scalar_type(len(plane.ids))
        # The ids only choose colours, for which their low bits are enough.
        tables = {"ids": plane.ids.astype(np.uint16), "parent": plane.parent.astype(narrowest)}
        basins = tile(plane.index.astype(narrowest), **corner)
        return basins | tables | {"saliency": plane.saliency}

    def step(self, point: Point, depth: float, *, coarser: bool) -> dict[str, float]:
        """Return the cut at which the region at a point has become its parent, or its child."""
        step = self.tree.coarser if coarser else self.tree.finer
        depth = step(self._placed.local(point, self._grid), depth)
        return {"depth": depth, "count": self.tree.count(depth)}
