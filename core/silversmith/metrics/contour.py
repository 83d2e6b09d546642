"""The distances of Lehmann et al. on native contours. Their overlap (eq. 9) is the Jaccard index.

References
----------
T. M. Lehmann, J. Bredno and K. Spitzer, "Silver standards obtained from Fourier-based texture
synthesis to evaluate segmentation procedures", section 2.4.
"""

from dataclasses import dataclass

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from silversmith.contour.outline import Floats, Outline, to_indices
from silversmith.contour.trace import Contour, phases
from silversmith.errors import InputError
from silversmith.extent import bounding_box
from silversmith.grid import Grid
from silversmith.image import check_mask

NEIGHBORHOOD_DIMS = {8: "yx", 26: "zyx", 80: "tzyx"}


@dataclass(frozen=True)
class Distances:
    """The mean and the largest distance of vertices.

    Both are infinite where one side is empty, and 0 where both are.
    """

    mean: float
    hausdorff: float

    @classmethod
    def of(cls, parts: list[Floats]) -> "Distances":
        pooled = np.concatenate(parts)
        return cls(float(pooled.mean()), float(pooled.max())) if pooled.size else cls(0.0, 0.0)


def manhattan_distances(
    prediction: Contour, reference: xr.DataArray, *, neighborhood: int | None = None
) -> Distances:
    """Measure from a contour's vertices to a mask's contour map, in voxel steps (eq. 10, 11).

    The map holds every voxel whose neighbourhood has both values, so it is two voxels thick.
    Parts of the reference that the prediction misses cost nothing.

    Parameters
    ----------
    prediction
        A contour on the reference's grid.
    reference
        The true mask.
    neighborhood
        8, 26 or 80: whether the map looks within slices, volumes or also across time. The
        default is all of the axes in space.

    Examples
    --------
    >>> import silversmith as ss
    >>> from silversmith.contour.polygon import Polygon
    >>> square = ss.as_mask(np.pad(np.ones((4, 4)), 4), "yx")
    >>> manhattan_distances(Polygon([[(4, 4), (4, 11), (7, 4)]]), square)
    Distances(mean=1.0, hausdorff=3.0)
    """
    reference = check_mask(reference, "The reference")
    grid = Grid.of(reference)
    if neighborhood not in (None, *NEIGHBORHOOD_DIMS):
        raise InputError(f"neighborhood is {neighborhood!r}. Use 8, 26 or 80.")
    dims = NEIGHBORHOOD_DIMS[neighborhood or 26]
    outlines = _one_for_each_phase(prediction, grid.full_shape[0], len(grid.spatial_dims))
    masks = reference.values.reshape(len(outlines), *grid.shape[-len(grid.spatial_dims) :])
    on_map = _contour_map(masks, [dim in dims for dim in ("t", *grid.spatial_dims)])
    if len(on_map) and not any(len(outline.vertices) for outline in outlines):
        return Distances(np.inf, np.inf)
    parts = []
    for phase, outline in enumerate(outlines):
        voxels = np.rint(to_indices(outline.vertices, grid)).clip(0, np.array(masks.shape[1:]) - 1)
        targets = on_map if "t" in dims else on_map[on_map[:, 0] == phase]
        distances, _ = KDTree(targets).query(np.insert(voxels, 0, phase, axis=1), p=1)
        parts.append(np.asarray(distances))
    return Distances.of(parts)


def cartesian_distances(
    prediction: Contour, reference: Contour, *, grid: Grid | None = None
) -> Distances:
    """Measure from each contour's vertices to the other contour (eq. 12, 13).

    Distances are exact, to segments or triangles, and in the contours' unit. Time is no length:
    each time point is measured alone, and all their vertices are pooled.

    Parameters
    ----------
    prediction, reference
        Contours on one grid.
    grid
        That grid, which matters only where it is sheared.

    Examples
    --------
    >>> from silversmith.contour.polygon import Polygon
    >>> square = Polygon([[(0, 0), (0, 4), (4, 4), (4, 0)]])
    >>> cartesian_distances(square.moved(lambda points: points + [0, 1]), square)
    Distances(mean=0.5, hausdorff=1.0)
    """
    references = phases(reference)
    predictions = _one_for_each_phase(prediction, len(references), references[0].vertices.shape[1])
    parts = []
    for pair in zip(predictions, references, strict=True):
        found, true = (each if grid is None else _unsheared(each, grid) for each in pair)
        parts += [true.distance(found.vertices), found.distance(true.vertices)]
    return Distances.of(parts)


def _one_for_each_phase(contour: Contour, count: int, axes: int) -> tuple[Outline, ...]:
    outlines = phases(contour)
    if len(outlines) != count or any(each.vertices.shape[1] != axes for each in outlines):
        raise InputError(
            f"The reference has {count} time points and {axes} axes in space, and the "
            "prediction's contour does not. Check that both belong to this scan."
        )
    return outlines


def _contour_map(masks: NDArray[np.bool_], looks_along: list[bool]) -> NDArray[np.intp]:
    """List the voxels with both values in their neighbourhood. Beyond the image is background."""
    box = bounding_box(masks)
    if box is None:
        return np.empty((0, masks.ndim), np.intp)
    box = (slice(0, None), *box[1:])
    margins = [0] + [1] * (masks.ndim - 1)
    crop = np.pad(masks[box], [(margin, margin) for margin in margins])
    size = [3 if looks else 1 for looks in looks_along]
    mixed = ndimage.maximum_filter(crop, size) != ndimage.minimum_filter(crop, size)
    return np.asarray(np.argwhere(mixed) + [side.start for side in box] - np.array(margins))


def _unsheared(outline: Outline, grid: Grid) -> Outline:
    axes = grid.basis / np.linalg.norm(grid.basis, axis=1, keepdims=True)
    cosines = axes @ axes.T
    if np.allclose(cosines, np.eye(len(axes)), atol=1e-6):
        return outline
    return outline.moved(lambda points: points @ np.linalg.cholesky(cosines))
