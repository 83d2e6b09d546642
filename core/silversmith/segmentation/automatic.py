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
        Where the tree is cut, as a share of the strongest edge, so that it suits any image.
    iterations, conductance, time_step
        As in `diffuse`.
    floor
        As in `watershed`.

    Examples
    --------
    >>> import silversmith as ss
    >>> image = ss.as_image([0, 0, 1, 6, 9, 9, 6, 1, 0, 0], "x")
    >>> watershed_segment(image, {"x": 4}, iterations=0).mask.values.nonzero()
    (array([3, 4, 5, 6]),)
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
    regions = tree.regions(DEPTH.check(depth) * max(tree.strongest_edge, 0))
    chosen = np.isin(regions, regions[tree.labels[start_mask(start, tree.basins)]])
    return Segmentation(on_grid(chosen[tree.labels], tree.grid))
