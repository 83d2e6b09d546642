"""Real images that come with Silversmith's dependencies, each with a mask. Nothing is downloaded.

Only the chest's masks were published with their image. The others are computed here by a
threshold: they serve to try the tools, and are no reference to judge a method by.

Examples
--------
>>> image, mask = chest()
>>> image.dims, mask.shape
(('z', 'y', 'x'), (34, 128, 128))
"""

from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.grid import Grid
from silversmith.image import on_grid
from silversmith.io.read import read_image, read_mask


class Sample(NamedTuple):
    """An image, and the mask of one object in it."""

    image: xr.DataArray
    mask: xr.DataArray


def cell() -> Sample:
    """A cell in saline: 2D grey, 660 x 550 px.

    A quantitative phase image by Paul Müller and colleagues (CC0), from scikit-image. The mask is
    computed: the largest region above Otsu's threshold after smoothing.
    """
    image = read_image(_file("scikit-image", "skimage/data/cell.png"), name="Cell")
    return _with_mask(image, _largest_bright_region(image.values, sigma=2))


def tissue() -> Sample:
    """Stained glands of the colon: 2D colour, 512 x 512 px.

    From the Center for Microscopy and Molecular Imaging (no known copyright restrictions), by way
    of scikit-image. The mask is computed: the largest region in which red exceeds blue by more
    than Otsu's threshold after smoothing, which is the brown stain.
    """
    image = read_image(_file("scikit-image", "skimage/data/ihc.png"), name="Colon tissue")
    brown = image.values[..., 0].astype(np.float32) - image.values[..., 2]
    return _with_mask(image, _largest_bright_region(brown, sigma=4))


def chest(structure: str = "right lung") -> Sample:
    """A chest CT: 3D, 34 x 128 x 128 voxels of 10 x 3 x 3 mm.

    The scan and its segmentation are by Andras Lasso and the 3D Slicer community, from slicerio
    (MIT). How the segmentation was made is not stated.

    Parameters
    ----------
    structure
        ``"right lung"``, ``"left lung"``, ``"ribs"``, ``"tissue"``, or ``"cervical"``,
        ``"thoracic"`` or ``"lumbar"`` followed by ``" vertebral column"``.
    """
    image = read_image(_file("slicerio", "slicerio/data/CTChest4.nrrd"), name="Chest CT")
    segmentation = _file("slicerio", "slicerio/data/Segmentation.seg.nrrd")
    mask = read_mask(segmentation, like=image, label=structure)
    return Sample(image.astype(np.int16), mask.rename(structure.capitalize()))


def brain() -> Sample:
    """A functional MRI of the brain: 4D, 2 time points of 24 x 96 x 128 voxels of about 2 mm.

    From nibabel (MIT). The mask is computed at each time point: the largest region above Otsu's
    threshold after smoothing, which is the brain.
    """
    path = _file("nibabel", "nibabel/tests/data/example4d.nii.gz")
    image = read_image(path, name="Brain MRI", spacing={"t": 2.0})  # its header says 2000 s
    return _with_mask(image, np.stack([_largest_bright_region(v, sigma=1) for v in image.values]))


def _file(package: str, path: str) -> Path:
    return Path(str(distribution(package).locate_file(path)))


def _largest_bright_region(values: NDArray[Any], *, sigma: float) -> NDArray[np.bool_]:
    from scipy import ndimage
    from skimage.filters import threshold_otsu

    smooth = ndimage.gaussian_filter(values, sigma, output=np.float32)
    regions, _ = ndimage.label(smooth > threshold_otsu(smooth))
    largest = np.bincount(regions.ravel())[1:].argmax() + 1
    return np.asarray(ndimage.binary_fill_holes(regions == largest))


def _with_mask(image: xr.DataArray, mask: NDArray[np.bool_]) -> Sample:
    return Sample(image, on_grid(mask, Grid.of(image), name=f"{image.name}, by threshold"))
