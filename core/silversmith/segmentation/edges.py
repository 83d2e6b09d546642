"""The edge map whose valleys the watershed finds."""

import numpy as np
import xarray as xr

from silversmith.grid import Grid
from silversmith.image import check_image
from silversmith.segmentation.padded import Layout, finest_spacing


def edge_map(image: xr.DataArray) -> xr.DataArray:
    """Return the gradient magnitude; for colour, the Frobenius norm of the Jacobian.

    Gradients are central differences per mm, or per pixel in an uncalibrated picture. A step in
    time counts as the finest step in space.

    Examples
    --------
    >>> import silversmith as ss
    >>> edge_map(ss.as_image([0, 0, 4, 4], "x", spacing={"x": 0.5})).values
    array([0., 4., 4., 0.], dtype=float32)
    """
    image = check_image(image)
    grid = Grid.of(image)
    layout = Layout.of(grid)
    rows = layout.pad(image.values)
    # A power of two keeps squares within float32 and loses nothing, so equal edges stay equal.
    scale = 2.0 ** -np.frexp(float(rows.max()) - float(rows.min()))[1]
    edges = layout.squared_gradients(rows, scale)
    np.sqrt(edges, out=edges)
    edges *= np.float32(1 / (scale * finest_spacing(grid)))
    return image.isel(c=0, drop=True, missing_dims="ignore").copy(
        deep=False, data=edges.reshape(grid.shape)
    )
