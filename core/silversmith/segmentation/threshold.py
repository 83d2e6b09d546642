"""The baseline that every segmenter should beat."""

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.grid import Grid
from silversmith.image import check_image, on_grid
from silversmith.segmentation.result import Segmentation
from silversmith.segmentation.settings import LEVEL, SMOOTHING
from silversmith.segmentation.starts import Start, blurred, parts_touching, start_mask
from silversmith.segmentation.surroundings import Surroundings

Singles = NDArray[np.float32]

_SAMPLES = 20_000
_ROUNDS = 20


def threshold(
    image: xr.DataArray,
    start: Start | None = None,
    *,
    level: float = LEVEL.default,
    smoothing: float = SMOOTHING.default,
) -> Segmentation:
    """Return the voxels on the object's side of a threshold that are connected to a start.

    The means of object and background come from two-means clustering, which begins with the
    start and its surroundings and ignores values far from both. So the object may be bright, dark
    or of any colour, and other tissues do not move the threshold.

    Parameters
    ----------
    image
        Grey or colour, in up to four dimensions.
    start
        Indices inside the object, a list of them, or a mask. The default is the image's centre.
    level
        Where the threshold lies, from the background's mean (0) to the object's (1).
    smoothing
        The width of a Gaussian blur, in steps of the finest spacing.

    Examples
    --------
    >>> import silversmith as ss
    >>> image = ss.as_image([1, 9, 9, 2, 1, 2, 9, 8], "x")
    >>> threshold(image, {"x": 4}, smoothing=0).mask.values.nonzero()
    (array([3, 4, 5]),)
    """
    image = check_image(image)
    level, seeds = LEVEL.check(level), start_mask(start, image)
    values = blurred(image, SMOOTHING.check(smoothing))
    around = Surroundings.of(values, seeds)
    inner, outer = around.inner(values), np.median(around.outer(values), axis=0)
    rows = values.reshape(-1, values.shape[-1])
    samples = rows[:: len(rows) // _SAMPLES | 1]
    for _ in range(_ROUNDS):
        distances = np.linalg.norm(samples - np.array([inner, outer])[:, None], axis=-1)
        near = distances.min(axis=0) < np.linalg.norm(inner - outer)
        classes = [samples[near & (distances.argmin(axis=0) == side)] for side in (0, 1)]
        if all(map(len, classes)):
            inner, outer = (members.mean(axis=0) for members in classes)
    mask = parts_touching(_beyond(values, inner, outer, level), seeds)
    return Segmentation(on_grid(mask, Grid.of(image)))


def _beyond(values: Singles, inner: Singles, outer: Singles, level: float) -> NDArray[np.bool_]:
    """Return where values lie more than `level` of the way from `outer` to `inner`."""
    way = (inner - outer) / (np.abs(inner - outer).max() or np.float32(1))
    return np.asarray(np.einsum("...c,c", values, way) > (outer + level * (inner - outer)) @ way)
