"""A batch of silver standards as a folder of files, written one image at a time."""

import json
from pathlib import Path

import numpy as np
import xarray as xr

from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.io.load import PathLike
from silversmith.io.write import replacing, write
from silversmith.progress import Progress, silent
from silversmith.synthesis.batch import Batch
from silversmith.synthesis.settings import COUNT, FORMAT
from silversmith.synthesis.silver import SilverStandard


def write_batch(
    batch: Batch,
    count: int,
    folder: PathLike,
    *,
    format: str | None = FORMAT.default,
    maps: bool = False,
    progress: Progress = silent,
) -> float:
    """Write the first `count` images of a batch, and return the share of values clipped.

    The folder gets ``images``, ``truths`` and ``recipes``, and with `maps` also ``grey_maps`` and
    ``texture_maps``. Files of one number belong together. It must be new or empty, so that two
    batches never mix.
    """
    count, folder = COUNT.check(count), new_folder(folder)
    digits, clipped = max(4, len(str(count - 1))), 0.0
    for index in range(count):
        silver = batch.draw(index)
        write_silver(silver, folder, f"{index:0{digits}}", format=format, maps=maps)
        clipped += silver.clipped
        del silver  # or it would outlive the making of the next
        progress(index + 1, count)
    return clipped / count


def write_silver(
    silver: SilverStandard,
    folder: Path,
    name: str,
    *,
    format: str | None = FORMAT.default,
    maps: bool = False,
) -> None:
    """Write one silver standard. Its recipe comes last, and so marks it as complete."""
    suffix = FORMAT.check(format) or _lossless_format(silver.image)
    write(silver.image, folder / "images" / f"{name}.{suffix}")
    write(silver.truth, folder / "truths" / f"{name}.{suffix}")
    if maps:
        suffix = "tif" if suffix == "png" else suffix
        write(silver.grey_map, folder / "grey_maps" / f"{name}.{suffix}")
        write(silver.texture_map, folder / "texture_maps" / f"{name}.{suffix}")
    with replacing(folder / "recipes" / f"{name}.json") as draft:
        draft.write_text(json.dumps(silver.recipe), encoding="utf-8")


def new_folder(folder: PathLike) -> Path:
    """Return the path, unless something is there already."""
    path = Path(folder)
    if path.exists() and (not path.is_dir() or any(p.is_file() for p in path.rglob("*"))):
        raise InputError(f"{path} is not an empty folder. Choose a new one, or empty it.")
    return path


def _lossless_format(image: xr.DataArray) -> str:
    grid, channels = Grid.of(image), image.sizes.get("c", 1)
    is_picture = grid.dims == ("y", "x") and grid.unit == "px"
    if is_picture and image.dtype == np.uint8 and channels in (1, 3):
        return "png"
    return "tif" if is_picture else "nii.gz" if channels == 1 else "nrrd"
