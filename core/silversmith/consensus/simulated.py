"""Simulated raters, for trying the tools where no people have drawn."""

import numpy as np
import xarray as xr
from scipy import ndimage

from silversmith.extent import padded_box
from silversmith.grid import Grid
from silversmith.image import check_mask

# All are shares of the object's greatest depth.
_LARGEST_BIAS = 0.06
_WOBBLES = (0.06, 0.12)
_WOBBLE_LENGTH = 0.4


def simulate_raters(
    truth: xr.DataArray, *, count: int = 5, rng: int | np.random.Generator | None = None
) -> dict[str, xr.DataArray]:
    """Make masks that wander about a true one, by name: "simulated 1", "simulated 2" and so on.

    The first draws smallest and steadiest, and the last largest and shakiest.

    Examples
    --------
    >>> from silversmith.image import as_mask
    >>> list(simulate_raters(as_mask(np.pad(np.ones((20, 20)), 5), "yx"), count=2, rng=0))
    ['simulated 1', 'simulated 2']
    """
    truth, generator = check_mask(truth), np.random.default_rng(rng)
    grid = Grid.of(truth)
    steps = np.array([np.inf if dim == "t" else grid.spacing[dim] for dim in grid.dims])
    box = padded_box(truth.values, [size // 10 + 1 for size in grid.shape])
    inside, sampling = truth.values[box], np.minimum(steps, 1e6)
    inward, outward = (
        np.asarray(ndimage.distance_transform_edt(m, sampling)) for m in (inside, ~inside)
    )
    scale = inward.max()
    raters = {}
    habits = np.linspace(-_LARGEST_BIAS, _LARGEST_BIAS, count), np.linspace(*_WOBBLES, count)
    for number, (bias, wobble) in enumerate(zip(*habits, strict=True), 1):
        noise = ndimage.gaussian_filter(
            generator.normal(size=inside.shape), _WOBBLE_LENGTH * scale / steps, mode="wrap"
        )
        values = np.zeros(grid.shape, bool)
        values[box] = (
            inward - outward + scale * (bias + wobble * (noise - noise.mean()) / noise.std()) > 0
        )
        name = f"simulated {number}"
        raters[name] = truth.copy(deep=False, data=values).rename(name)
    return raters
