"""Images, masks and label maps: plain `xarray.DataArray`s that know where they lie.

Dims are an ordered subset of ``t, z, y, x, c``. Masks are bool, labels unsigned integers and
probabilities float32. An array's `name`, such as its file name, is what errors call it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from silversmith.errors import InputError
from silversmith.grid import GRID_DIMS, Grid

DIMS = (*GRID_DIMS, "c")

LABELLED = "labelled"
"""The bool coordinate that says which slices or phases of a partly drawn mask were drawn."""


def as_image(
    array: ArrayLike,
    dims: Sequence[str],
    *,
    spacing: Mapping[str, float] | None = None,
    origin: ArrayLike | None = None,
    direction: ArrayLike | None = None,
    unit: str | None = None,
    name: str | None = None,
) -> xr.DataArray:
    """Make an image from an array.

    Parameters
    ----------
    array
        The values. They are not copied.
    dims
        A letter for each axis, from ``t, z, y, x`` and ``c`` for colour, in the array's order.
    spacing
        The step along each dim, in mm and seconds. Without it the image is in px.
    origin, direction, unit
        As in `Grid`.
    name
        What messages call the image.

    Examples
    --------
    >>> image = as_image(np.zeros((4, 8, 8)), "zyx", spacing={"z": 2.0, "y": 0.5, "x": 0.5})
    >>> image.z.values
    array([0., 2., 4., 6.])
    """
    values = np.asarray(array)
    if len(dims) != values.ndim or len(set(dims)) != len(dims):
        raise InputError(
            f"The array has {values.ndim} axes, but dims is {dims!r}. Give one letter for each."
        )
    bare = in_order(xr.DataArray(values, dims=tuple(dims), name=name), "The array")
    sizes = {str(dim): size for dim, size in bare.sizes.items() if dim != "c"}
    grid = Grid.create(
        list(sizes),
        list(sizes.values()),
        spacing=spacing,
        origin=origin,
        direction=direction,
        unit=unit,
    )
    return on_grid(bare.values, grid, name=name)


def as_mask(array: ArrayLike, dims: Sequence[str], **geometry: Any) -> xr.DataArray:
    """Make a mask from an array of zeros and one other value. The options are `as_image`'s."""
    return check_mask(as_image(array, dims, **geometry))


def as_labels(array: ArrayLike, dims: Sequence[str], **geometry: Any) -> xr.DataArray:
    """Make a label map from an array of whole numbers. The options are `as_image`'s."""
    return check_labels(as_image(array, dims, **geometry))


def on_grid(values: NDArray[Any], grid: Grid, *, name: str | None = None) -> xr.DataArray:
    """Put values on a grid. One more axis at the end holds colour."""
    dims = grid.dims if values.ndim == len(grid.dims) else (*grid.dims, "c")
    return xr.DataArray(values, dims=dims, coords=grid.coords(), name=name)


def subject(array: xr.DataArray, role: str) -> str:
    """What a message calls the array: its name, or else its role."""
    return role if array.name is None else str(array.name)


def check_image(image: xr.DataArray, role: str = "The image") -> xr.DataArray:
    """Return a user's image with its dims in order, or refuse it if it cannot be computed on."""
    image = in_order(image, role)
    values = image.values
    # NaN and infinity both reach the extremes, which need no array of the image's size.
    if values.dtype.kind == "f" and not np.isfinite([values.min(), values.max()]).all():
        raise InputError(
            f"{subject(image, role)} has {np.count_nonzero(~np.isfinite(values))} values that are "
            "NaN or infinite. Replace them first, for example with the background's value."
        )
    return image


def check_mask(mask: xr.DataArray, role: str = "The mask") -> xr.DataArray:
    """Return a user's mask as bool with its dims in order. It may hold 0 and one other value."""
    mask = _single_channel(mask, role)
    if mask.dtype == bool:
        return mask
    values = mask.values
    inside = values != 0
    value = values.max()
    if np.count_nonzero(inside) != (np.count_nonzero(values == value) if value > 0 else 0):
        found = ", ".join(f"{each:g}" for each in np.unique(values)[:6])
        raise InputError(
            f"{subject(mask, role)} is not a mask: its values include {found}. "
            "Choose one label, or apply a threshold."
        )
    return mask.copy(deep=False, data=inside)


def check_labels(labels: xr.DataArray, role: str = "The label map") -> xr.DataArray:
    """Return a user's label map as unsigned integers with its dims in order."""
    labels = _single_channel(labels, role)
    values = labels.values
    if values.dtype.kind == "u":
        return labels
    if values.min() < 0 or (values.dtype.kind == "f" and (values % 1).any()):
        raise InputError(
            f"{subject(labels, role)} has negative or fractional values. Labels are whole numbers "
            "from 0; apply a threshold to a probability map."
        )
    return labels.copy(deep=False, data=values.astype(np.min_scalar_type(int(values.max()))))


def with_labelled(
    mask: xr.DataArray, where: xr.DataArray | None = None, **drawn: Any
) -> xr.DataArray:
    """Say which slices or phases of a mask were drawn, so that the rest is not background.

    Give indices by dim, or `where`, a bool array over some of the mask's dims.

    Examples
    --------
    >>> mask = with_labelled(as_mask(np.zeros((4, 8, 8)), "tyx"), t=[0, 3])
    >>> labelled_part(mask).ravel()
    array([ True, False, False,  True])
    """
    part = xr.Variable((), True) if where is None else where.variable.astype(bool)
    for dim, indices in drawn.items():
        if dim not in mask.dims or not np.isin(indices, range(mask.sizes[dim])).all():
            raise InputError(
                f"{subject(mask, 'The mask')} has no {dim} = {indices}. Its sizes are "
                f"{dict(mask.sizes)}, and indices count from 0."
            )
        part = part & xr.Variable(dim, np.isin(range(mask.sizes[dim]), indices))
    return mask.assign_coords({LABELLED: part})


def labelled_part(mask: xr.DataArray) -> NDArray[np.bool_] | None:
    """Where a mask was drawn, as an array that broadcasts against it; None if everywhere."""
    part = mask.coords.variables.get(LABELLED)
    if part is None or part.values.all():
        return None
    return np.asarray(part.set_dims(mask.dims).values, dtype=bool)


def in_order(array: xr.DataArray, role: str) -> xr.DataArray:
    """Return an array with its dims in order, whatever its values. NaN is let through."""
    if not isinstance(array, xr.DataArray):
        raise InputError(
            f"{role} is a {type(array).__name__}, which does not say what its axes are. "
            "Make it with silversmith.as_image or as_mask, or read it with read_image or read_mask."
        )
    name = subject(array, role)
    if not set(array.dims) <= set(DIMS) or set(array.dims).isdisjoint("zyx"):
        raise InputError(f"{name} has the axes {array.dims}. Name them from t, z, y, x and c.")
    if array.dtype.kind not in "buif":
        raise InputError(f"{name} holds {array.dtype} values. Convert them to real numbers.")
    if not array.size:
        raise InputError(
            f"{name} has no elements: its shape is {array.shape}. Check its selection."
        )
    ordered = tuple(dim for dim in DIMS if dim in array.dims)
    return array if array.dims == ordered else array.transpose(*ordered)


def _single_channel(array: xr.DataArray, role: str) -> xr.DataArray:
    array = check_image(array, role)
    if "c" in array.dims:
        raise InputError(f"{subject(array, role)} has colour channels. Choose one, or a colour.")
    return array
