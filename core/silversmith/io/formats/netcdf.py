"""The netCDF files of xarray, whether saved by `write` or by ``to_netcdf``."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import xarray as xr

from silversmith.grid import FRAME, Grid
from silversmith.image import DIMS, LABELLED, on_grid
from silversmith.io.limits import check_size
from silversmith.io.request import Request
from silversmith.io.stored import MILLIMETRES, SECONDS, Stored, arrange, stated_axes

_DIM_NAMES = {"time": "t", "channel": "c", "band": "c", "rgb": "c", "slice": "z"}


def read(request: Request) -> Stored:
    hdf5 = h5py.is_hdf5(request.path)
    if hdf5:
        _check_contents(request)
    options: dict[str, Any] = (
        {"engine": "h5netcdf", "phony_dims": "sort"} if hdf5 else {"engine": "scipy"}
    )
    with xr.open_dataset(
        request.path, decode_times=False, decode_timedelta=False, **options
    ) as file:
        images = {str(name): array for name, array in file.data_vars.items() if array.ndim >= 2}
        if not images:
            raise request.refusal("holds no variable with two or more axes. Save an image in it.")
        array = request.choose_series({name: (name, array) for name, array in images.items()})
        check_size(request.name, array.shape, array.dtype.itemsize)
        names = [_DIM_NAMES.get(str(dim).lower(), str(dim).lower()) for dim in array.dims]
        default = "".join(names) if set(names) <= set(DIMS) else "yx" if array.ndim == 2 else None
        axes = stated_axes(request, array.shape, default)
        array = array.load().rename(dict(zip(array.dims, axes, strict=True)))
    drawn = array.coords.get(LABELLED)
    return replace(arrange(array.values, axes), grid=_grid(array), drawn=drawn)


def write(stored: Stored, path: Path) -> None:
    array = on_grid(stored.values, stored.grid, name="image")
    for dim in stored.grid.dims:
        array[dim].attrs["units"] = "s" if dim == "t" else stored.grid.unit
    if stored.drawn is not None:
        array.coords[LABELLED] = stored.drawn.variable
    array.to_netcdf(path, engine="h5netcdf", encoding={"image": {"zlib": True, "complevel": 1}})


def _check_contents(request: Request) -> None:
    """HDF5 can take its data from any other file, and xarray loads coordinates as it opens."""
    with h5py.File(request.path) as file:
        links: list[tuple[str, Any]] = []
        file.visititems_links(lambda name, link: links.append((name, link)))
        for name, link in links:
            item = file[name] if isinstance(link, h5py.HardLink) else None
            if item is None or (
                isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)
            ):
                raise request.refusal(f"links {name} to data elsewhere. Save it with its data.")
            if isinstance(item, h5py.Dataset) and item.ndim == 1 and item.size:
                check_size(request.name, item.shape, item.dtype.itemsize)


def _grid(array: xr.DataArray) -> Grid:
    """The grid from the coordinates. Foreign ones are in mm only if their units are a length."""
    if FRAME in array.coords:
        return Grid.of(array)
    grid = Grid.of(array)
    units = {dim: array[dim].attrs.get("units", "") for dim in grid.dims}
    steps = {"t": grid.spacing["t"] * SECONDS.get(units.pop("t", ""), 1.0)}
    if all(unit in MILLIMETRES for unit in units.values()):
        steps |= {dim: grid.spacing[dim] * MILLIMETRES[unit] for dim, unit in units.items()}
    return Grid.create(grid.dims, grid.shape, spacing=steps, positioned=False)
