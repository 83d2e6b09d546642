"""Still pictures of one slice, with outlines or a colour map over it."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from PIL import Image, ImageColor

from silversmith.alignment import match
from silversmith.grid import Grid
from silversmith.reports import palette


@dataclass(frozen=True)
class Outline:
    """A mask to draw as a line."""

    mask: xr.DataArray
    name: str
    color: str


@dataclass(frozen=True)
class Picture:
    """A PNG, with a caption and the colour of each name that is drawn on it."""

    png: bytes
    caption: str = ""
    legend: Sequence[tuple[str, str]] = ()

    def _repr_png_(self) -> bytes:
        return self.png


def busiest_slice(weights: xr.DataArray) -> dict[str, int]:
    """The z and t of the slice where `weights`, such as a mask or a disagreement, sum highest."""
    dims = [str(dim) for dim in weights.dims if dim in ("t", "z")]
    within = tuple(axis for axis, dim in enumerate(weights.dims) if dim not in dims)
    sums = weights.values.sum(axis=within)
    return dict(zip(dims, map(int, np.unravel_index(sums.argmax(), sums.shape)), strict=True))


def picture(
    image: xr.DataArray,
    outlines: Sequence[Outline] = (),
    *,
    at: Mapping[str, int] | None = None,
    heat: xr.DataArray | None = None,
    signed: bool = False,
    window: tuple[float, float] | None = None,
    size: int = 320,
    caption: str = "",
) -> Picture:
    """Draw one slice with its true aspect.

    Parameters
    ----------
    image
        Grey or colour. Pass a mask where there is no image.
    outlines
        Masks on the image's grid.
    at
        Indices along z and t; the middle by default.
    heat, signed
        Values to tint the slice by: probabilities, or if `signed` differences in [-1, 1], drawn
        blue to red.
    window
        The values that become black and white; the slice's own range by default.
    size
        The longer side, in pixels.
    """
    index = {dim: n // 2 for dim, n in image.sizes.items() if dim in ("t", "z")} | dict(at or {})
    plane = image.isel(index, missing_dims="ignore")
    grid = Grid.of(plane)
    lengths = np.array([grid.sizes.get(dim, 1) * grid.spacing[dim] for dim in "xy"])
    width, height = np.maximum(1, np.rint(lengths * size / lengths.max())).astype(int).tolist()

    def enlarged(array: xr.DataArray) -> NDArray[np.float32]:
        values = match(array, image).isel(index, missing_dims="ignore").values
        drawn = Image.fromarray(np.atleast_2d(values).astype(np.float32))
        return np.asarray(drawn.resize((width, height), Image.Resampling.NEAREST))

    shrinks = width < grid.sizes.get("x", 1)
    filtering = Image.Resampling.BOX if shrinks else Image.Resampling.NEAREST
    pixels = np.array(Image.fromarray(_rgb(plane, window)).resize((width, height), filtering))
    if heat is not None:
        pixels = _tinted(pixels, enlarged(heat), signed=signed)
    masks = [enlarged(outline.mask) > 0 for outline in outlines]
    for mask in masks:
        pixels[_border(~mask, beyond=True)] //= 3  # a dark edge shows a line on its own colour
    for outline, mask in zip(outlines, masks, strict=True):
        pixels[_border(mask)] = ImageColor.getrgb(outline.color)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=3)
    return Picture(file.getvalue(), caption, [(each.name, each.color) for each in outlines])


def _rgb(plane: xr.DataArray, window: tuple[float, float] | None) -> NDArray[np.uint8]:
    values = plane.transpose(..., "x", "c", missing_dims="ignore").values
    values = np.nan_to_num(np.atleast_3d(values).astype(np.float32), posinf=0, neginf=0)
    if window is None and plane.dtype == np.uint8 and values.shape[2] > 1:
        window = (0, 255)
    low, high = window or np.percentile(values, [0.1, 99.9])
    if high <= low:
        low, high = values.min(), max(values.max(), values.min() + 1)
    levels = np.rint(np.clip((values[..., :3] - low) / (high - low), 0, 1) * 255).astype(np.uint8)
    channels = {1: [0, 0, 0], 2: [0, 1, 0], 3: [0, 1, 2]}[levels.shape[2]]
    return np.ascontiguousarray(levels[..., channels])


def _tinted(pixels: NDArray[Any], heat: NDArray[np.float32], *, signed: bool) -> NDArray[np.uint8]:
    from matplotlib import colormaps

    colors = colormaps[palette.DIVERGING if signed else palette.SEQUENTIAL]
    tint = colors((heat + 1) / 2 if signed else heat, bytes=True)[..., :3]
    opacity = 0.7 * np.clip(np.abs(heat) * 10, 0, 1)[..., None]
    return np.asarray(pixels * (1 - opacity) + tint * opacity, dtype=np.uint8)


def _border(mask: NDArray[np.bool_], *, beyond: bool = False) -> NDArray[np.bool_]:
    padded = np.pad(mask, 1, constant_values=beyond)
    return mask & ~(padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:])
