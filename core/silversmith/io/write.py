"""Write images, masks and labels, in the format that the file's name says."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import xarray as xr

from silversmith.alignment import common_grid
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.image import LABELLED, check_labels, check_mask, in_order, labelled_part
from silversmith.io.labels import levels_of
from silversmith.io.load import PathLike
from silversmith.io.stored import Segment, Stored, pack_layers

SEGMENTATION = ".seg.nrrd"
_LONGEST_STEM = 200  # bytes

WRITERS = {
    ".nii.gz": "nifti",
    ".nii": "nifti",
    SEGMENTATION: "nrrd",
    ".nrrd": "nrrd",
    ".mha": "metaimage",
    ".mhd": "metaimage",
    ".tif": "tiff",
    ".tiff": "tiff",
    ".png": "picture",
    ".bmp": "picture",
    ".jpg": "picture",
    ".jpeg": "picture",
    ".npy": "npy",
    ".nc": "netcdf",
}


def write(array: xr.DataArray, path: PathLike) -> Path:
    """Write an image, mask or label map, and return its path. A failure leaves no file.

    NIfTI (.nii.gz, .nii), NRRD (.nrrd, .seg.nrrd), MetaImage (.mha, .mhd) and netCDF (.nc) keep
    the whole geometry. TIFF keeps the spacing. PNG, BMP, JPEG and .npy keep only the values.
    A mask is saved as 0 and 1, or in a picture as 0 and 255. Values are never rounded or clipped
    to fit a format, though JPEG blurs them. A partly drawn mask needs NIfTI, NRRD or netCDF.

    Examples
    --------
    >>> from silversmith.image import as_image
    >>> with TemporaryDirectory() as folder:
    ...     write(as_image(np.ones((8, 8)), "yx"), Path(folder, "flat.nii.gz")).name
    'flat.nii.gz'
    """
    path = Path(path)
    suffix = known_suffix(path)
    array = in_order(array, "The array")
    values, writer = array.values, WRITERS[suffix]
    if not keeps_drawn_part(array, suffix):
        raise InputError(
            f"{path.name} cannot say which slices were drawn, so the others would become "
            "background. Write .nii.gz, .nrrd or .nc."
        )
    segments = None
    if suffix == SEGMENTATION:
        values = check_labels(array).values
        names = {int(n): name for n, name in array.attrs.get("names", {}).items()}
        default = path.name[: -len(suffix)] if array.dtype == bool else ""
        unnamed = {n: default or f"Segment {n}" for n in levels_of(values) if n}
        segments = tuple(Segment(name, 0, n) for n, name in sorted((unnamed | names).items()))
    elif values.dtype == bool and suffix in (".jpg", ".jpeg"):
        raise InputError(f"{path.name} would blur the mask's outline. Write .png.")
    elif values.dtype == bool and writer not in ("npy", "netcdf"):
        values = values * np.uint8(255 if writer in ("picture", "tiff") else 1)
    elif values.dtype == np.float16:
        values = values.astype(np.float32)
    drawn = array.coords.get(LABELLED)
    return _write(Stored(values, Grid.of(array), segments=segments, drawn=drawn), path, writer)


def keeps_drawn_part(array: xr.DataArray, suffix: str) -> bool:
    """Whether a format can hold what an array says of the slices that were drawn, if anything."""
    return labelled_part(array) is None or WRITERS[suffix] in ("nifti", "nrrd", "netcdf")


def known_suffix(path: Path) -> str:
    """The ending that names the format of `path`. Long work asks for it before it starts."""
    suffix = next((end for end in WRITERS if path.name.lower().endswith(end)), None)
    if suffix is None:
        raise InputError(f"{path.name} names no known format. End it with {', '.join(WRITERS)}.")
    return suffix


def write_segmentation(
    masks: Mapping[str, xr.DataArray], path: PathLike, *, colors: Mapping[str, str] | None = None
) -> Path:
    """Write named masks, which may overlap, as a 3D Slicer segmentation (.seg.nrrd).

    `colors` maps names to ``#rrggbb``.
    """
    path = Path(path)
    if not masks or not path.name.lower().endswith(SEGMENTATION):
        raise InputError(f"{path.name} needs one mask or more, and a name that ends in .seg.nrrd.")
    aligned = common_grid([check_mask(mask, name) for name, mask in masks.items()])
    grid = Grid.of(aligned[0])
    structures = {
        number: (name, [(..., mask.values)])
        for number, (name, mask) in enumerate(zip(masks, aligned, strict=True), 1)
    }
    layers, segments = pack_layers(grid.shape, structures)
    segments = tuple(replace(each, color=(colors or {}).get(each.name)) for each in segments)
    stored = Stored(layers, grid, segments=segments)
    return _write(
        stored if layers.shape[-1] > 1 else replace(stored, values=layers[..., 0]), path, "nrrd"
    )


def file_name(name: str, suffix: str = "") -> str:
    """A user's name for something as a file name that every system takes.

    Examples
    --------
    >>> file_name("../Müller: left/right", ".nii.gz")
    'Müller_ left_right.nii.gz'
    """
    plain = re.sub(r"[^\w .,()+=@#-]+", "_", name).strip(" ._-")
    return (plain.encode()[:_LONGEST_STEM].decode(errors="ignore") or "unnamed") + suffix


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write `path` and its companions, which take their places only on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
        yield Path(folder, path.name)
        for written in sorted(Path(folder).iterdir(), key=lambda each: each.name == path.name):
            written.replace(path.with_name(written.name))


def _write(stored: Stored, path: Path, writer: str) -> Path:
    with replacing(path) as draft:
        import_module(f"silversmith.io.formats.{writer}").write(stored, draft)
    return path
