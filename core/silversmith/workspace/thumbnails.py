"""The small picture that stands for a scan in lists."""

import io

import numpy as np
import xarray as xr
from PIL import Image

from silversmith.grid import Grid

_SIDE = 160


def thumbnail(array: xr.DataArray, *, drawn: bool) -> bytes:
    """Return a PNG of an image's middle slice, or of the fullest slice of something `drawn`."""
    grid = Grid.of(array)
    phases, slices, rows, columns = grid.full_shape
    planes = array.values.reshape(phases, slices, rows, columns, -1)
    if drawn:
        fullest = max(np.ndindex(phases, slices), key=lambda at: np.count_nonzero(planes[at]))
        plane = planes[fullest]
    else:
        plane = planes[0, slices // 2]
    plane = plane[:: -(-rows // (4 * _SIDE)), :: -(-columns // (4 * _SIDE))].astype(float)
    plane = plane[..., :3] if plane.shape[-1] >= 3 else plane[..., 0]
    if drawn:
        levels = np.where(plane > 0, 100 + 155 * plane / max(plane.max(), 1), 0)
    else:
        low, high = np.percentile(plane, [0.5, 99.5])
        levels = np.interp(plane, [low, high] if high > low else [low, low + 1], [0, 255])
    extent = np.array([columns * grid.spacing["x"], rows * grid.spacing["y"]])
    width, height = np.ceil(extent / extent.max() * _SIDE).astype(int)
    png = io.BytesIO()
    Image.fromarray(levels.astype(np.uint8)).resize((width, height)).save(png, "PNG")
    return png.getvalue()
