"""Read images, masks and labels from any supported file, folder or zip archive.

Nothing is reoriented or resampled unless asked. A file with more than one reading raises
`AmbiguousInputError`, which names the option that settles it. What a user should know about how
a file was read, such as that it was resampled, is in the result's ``attrs["notes"]``.
"""

from collections.abc import Mapping
from typing import Unpack

import xarray as xr

from silversmith.io.interpret import Drawing, image_of
from silversmith.io.load import PathLike, load, make_request
from silversmith.io.settings import ReadOptions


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
    return image_of(request, load(request))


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
    return _open(path, foreground, threshold, options).mask(label, like)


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
    return _open(path, foreground, threshold, options).labels(label, like)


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
    return _open(path, foreground, threshold, options).masks(like)


def _open(
    path: PathLike, foreground: str | None, threshold: float | None, options: ReadOptions
) -> Drawing:
    request = make_request(path, options)
    return Drawing(request, load(request), foreground=foreground, threshold=threshold)
