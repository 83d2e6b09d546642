"""The watershed without a user: the regions at a start, at one depth."""

import numpy as np
import xarray as xr

from silversmith.image import on_grid
from silversmith.segmentation.result import Segmentation
from silversmith.segmentation.settings import CONDUCTANCE, DEPTH, FLOOR, ITERATIONS, TIME_STEP
from silversmith.segmentation.starts import Start, start_mask
from silversmith.segmentation.tree import WatershedTree
from silversmith.segmentation.watershed import build_tree


def watershed_segment(
    image: xr.DataArray,
    start: Start | None = None,
    *,
    depth: float = DEPTH.default,
    iterations: int = ITERATIONS.default,
    conductance: float = CONDUCTANCE.default,
    time_step: float = TIME_STEP.default,
    floor: float = FLOOR.default,
) -> Segmentation:
    """Return the watershed regions that a start touches.

    Parameters
    ----------
    image
        Grey or colour, in up to four dimensions.
    start
        Indices inside the object, a list of them, or a mask. The default is the image's centre.
    depth
        Where the tree is cut, as a share of the strongest edge. At 0, each start takes the
        region whose size, times the span of depths over which it lasts, is greatest.
    iterations, conductance, time_step
        As in `diffuse`.
    floor
        As in `watershed`.

    Examples
    --------
    >>> import silversmith as ss
    >>> image = ss.as_image(np.tanh(10.5 - np.hypot(*np.ogrid[-20:21, -20:21])), "yx")
    >>> watershed_segment(image, {"y": 20, "x": 20}).mask[20].values.nonzero()[0][[0, -1]]
    array([10, 30])
    """
    depth = DEPTH.check(depth)
    tree = build_tree(
        image, iterations=iterations, conductance=conductance, time_step=time_step, floor=floor
    )
    return select(tree, start, depth=depth)


def select(
    tree: WatershedTree, start: Start | None = None, *, depth: float = DEPTH.default
) -> Segmentation:
    """As `watershed_segment`, from a tree that is built already, as in a sweep over depths."""
    depth = DEPTH.check(depth) * max(tree.strongest_edge, 0)
    basins = np.unique(tree.labels[start_mask(start, tree.basins)])
    if depth:
        regions = tree.regions(depth)
        chosen = np.isin(regions, regions[basins])
    else:
        chosen = np.zeros(len(tree.parent), bool)
        for basin in basins:
            if not chosen[basin]:
                region = _most_distinct(tree, int(basin))
                chosen[region.start : region.stop] = True
    return Segmentation(on_grid(chosen[tree.labels], tree.grid))


def _most_distinct(tree: WatershedTree, basin: int) -> range:
    """Choose among a basin's ancestors. One that reaches two sides of a slice is background."""
    ancestors = tree.lineage(basin)
    depth, region = next(ancestors)
    best, most = region, 0.0
    for end, parent in ancestors:
        sides = zip(tree.box(region)[-2:], tree.grid.shape[-2:], strict=True)
        if sum((side.start == 0) + (side.stop == size) for side, size in sides if size > 1) > 1:
            break
        if (mass := (end - depth) * tree.size(region)) > most:
            best, most = region, mass
        depth, region = end, parent
    return best
