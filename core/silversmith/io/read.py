"""Read images, masks and labels from any supported file, folder or zip archive.

Nothing is reoriented or resampled unless asked. A file with more than one reading raises
`AmbiguousInputError`, which names the option that settles it. What a user should know about how
a file was read, such as that it was resampled, is in the result's ``attrs["notes"]``.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.alignment import GridMismatchError, adopt_grid, resample
from silversmith.grid import Grid
from silversmith.image import on_grid, with_labelled
from silversmith.io.load import PathLike, load, make_request
from silversmith.io.request import Request
from silversmith.io.settings import FOREGROUND, THRESHOLD, ReadOptions
from silversmith.io.stored import Stored
from silversmith.io.structures import Structures


def read_image(path: PathLike, **options: Unpack[ReadOptions]) -> xr.DataArray:
    """Read an image from a file, a DICOM folder or a zip archive.

    Parameters
    ----------
    path
        The format is told from the content, not the name.
    **options
        See `ReadOptions`.

    Returns
    -------
    xarray.DataArray
        Values after any rescaling that the file states. A palette is applied, and an alpha
        channel that is the same everywhere is dropped.

    Examples
    --------
    >>> from importlib.resources import files
    >>> read_image(files("slicerio") / "data/CTChest4.nrrd").shape
    (34, 128, 128)
    """
    request = make_request(path, options)
    stored = load(request)
    values = stored.values
    if stored.palette is not None:
        used = stored.palette[: int(values.max()) + 1]
        grey = (used == used[:, :1]).all()
        values = (used[:, 0] if grey else used)[
            values.view(np.uint8) if values.dtype == bool else values
        ]
    elif stored.alpha and values[..., -1].min() == values[..., -1].max():
        values = values[..., 0] if values.shape[-1] == 2 else values[..., :-1]
    return _array(request, stored, values, like=None)


def read_mask(
    path: PathLike,
    like: xr.DataArray | None = None,
    label: int | str | None = None,
    foreground: str | None = None,
    *,
    threshold: float | None = None,
    **options: Unpack[ReadOptions],
) -> xr.DataArray:
    """Read one structure as a bool mask.

    Parameters
    ----------
    path
        A file, DICOM folder or zip archive.
    like
        The image that it was drawn on. The mask is flipped, permuted and padded onto its grid,
        and a picture takes its geometry.
    label
        A number, a segment's name, or ``"all"``. Needed where the file holds several structures.
    foreground
        ``"dark"`` or ``"light"``. Needed where white fills a picture's border.
    threshold
        The lowest value that is object. Needed for a probability map.
    **options
        See `ReadOptions`.

    Examples
    --------
    >>> from importlib.resources import files
    >>> int(read_mask(files("slicerio") / "data/Segmentation.seg.nrrd", label="ribs").sum())
    8487
    """
    request, stored, structures = _open(path, foreground, threshold, options)
    return _array(request, stored, structures.mask(label), like)


def read_labels(
    path: PathLike,
    like: xr.DataArray | None = None,
    *,
    label: int | str | None = None,
    foreground: str | None = None,
    threshold: float | None = None,
    **options: Unpack[ReadOptions],
) -> xr.DataArray:
    """Read a label map of unsigned integers, with 0 for background. See `read_mask`.

    A palette picture gives its indices, and a colour picture the numbers ``0xRRGGBB``. With
    `label`, only that structure is kept, as 1.

    Returns
    -------
    xarray.DataArray
        Where the file names its structures, ``attrs["names"]`` maps each label to its name.

    Examples
    --------
    >>> from importlib.resources import files
    >>> read_labels(files("slicerio") / "data/Segmentation.seg.nrrd").attrs["names"][5]
    'right lung'
    """
    request, stored, structures = _open(path, foreground, threshold, options)
    labels = _array(request, stored, structures.labels(label), like)
    if structures.declared and label is None:
        labels.attrs["names"] = {n: segment.name for n, segment in structures.declared.items()}
    return labels


def read_segments(
    path: PathLike,
    like: xr.DataArray | None = None,
    *,
    foreground: str | None = None,
    threshold: float | None = None,
    **options: Unpack[ReadOptions],
) -> Mapping[str, xr.DataArray]:
    """Read every structure as a mask by its name, even where they overlap. See `read_mask`.

    Labels without names are called by their numbers. Each mask is made when it is looked up, so
    a hundred structures take the memory of one.

    Examples
    --------
    >>> from importlib.resources import files
    >>> masks = read_segments(files("slicerio") / "data/SegmentationOverlapping.seg.nrrd")
    >>> len(masks), masks["overlapping sphere"].shape
    (8, (34, 128, 128))
    """
    request, stored, structures = _open(path, foreground, threshold, options)
    numbers = {segment.name: number for number, segment in structures.segments.items()}
    return _Masks(numbers, lambda number: _array(request, stored, structures.mask(number), like))


class _Masks(Mapping[str, xr.DataArray]):
    def __init__(self, numbers: dict[str, int], make: Callable[[int], xr.DataArray]) -> None:
        self._numbers = numbers
        self._make = make

    def __getitem__(self, name: str) -> xr.DataArray:
        return self._make(self._numbers[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)


def _open(
    path: PathLike, foreground: str | None, threshold: float | None, options: ReadOptions
) -> tuple[Request, Stored, Structures]:
    foreground = FOREGROUND.check(foreground)
    threshold = None if threshold is None else THRESHOLD.check(threshold)
    request = make_request(path, options)
    stored = load(request)
    structures = Structures.of(request, stored, foreground=foreground, threshold=threshold)
    return request, stored, structures


def _array(
    request: Request, stored: Stored, values: NDArray[Any], like: xr.DataArray | None
) -> xr.DataArray:
    grid = stored.grid
    if like is not None:
        target = Grid.of(like)
        if values.size == 1 and not values.any():  # how Slicer saves an empty segmentation
            values, grid = np.zeros(target.shape, values.dtype), target
        elif not grid.positioned and grid.full_shape == target.full_shape:
            # Only its spacing can be held against the image's.
            grid = replace(grid, origin=target.origin, direction=target.direction)
    array = on_grid(np.ascontiguousarray(values), grid, name=request.name)
    if stored.drawn is not None:
        array = with_labelled(array, stored.drawn)
    notes = stored.notes
    if like is not None:
        try:
            array = adopt_grid(array, like)
        except GridMismatchError:
            if not request.resample:
                raise
            array = resample(array, like)
            notes += ("Resampled onto the image's grid by nearest neighbour.",)
    return array.assign_attrs(notes=list(notes)) if notes else array
