"""A segmentation as files for other programs, on the image's own grid."""

from collections.abc import Callable, Mapping
from itertools import product
from pathlib import Path

import xarray as xr

from silversmith.contour.outline import to_indices
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.io.stl import write_stl
from silversmith.io.write import SEGMENTATION, file_name, write, write_segmentation
from silversmith.segmentation.editing.patch import Patch
from silversmith.segmentation.editing.surface import surface
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations

FORMATS = {
    ".nii.gz": "NIfTI masks (.nii.gz)",
    SEGMENTATION: "3D Slicer segmentation (.seg.nrrd)",
    ".png": "Pictures of the slices (.png)",
    ".stl": "Surfaces (.stl)",
}


def export(project: Project, segmentation_id: int, suffix: str, folder: Path) -> Path:
    """Write one of `FORMATS`, and return the file, or the subfolder if it takes several."""
    store = Segmentations(project)
    title = Scans(project).get(store.get(segmentation_id).image_id).name
    with store.still(segmentation_id) as editor:
        masks, structures = editor.masks, editor.structures
    if not any(structure.count for structure in structures.values()):
        raise InputError("There is nothing to download yet. Draw a structure first.")
    target = folder / file_name(title)
    if suffix == SEGMENTATION:
        colors = {name: structure.color for name, structure in structures.items()}
        _write_for_slicer(masks, colors, target)
    else:
        for stem, mask in _by_stem(masks).items():
            _WRITERS[suffix](mask, target, stem)
    files = list(target.iterdir())
    return files[0] if len(files) == 1 else target


def _by_stem(masks: Mapping[str, xr.DataArray]) -> dict[str, xr.DataArray]:
    """Number the structures if their names would make the same file name."""
    stems = [file_name(name) for name in masks]
    if len({stem.casefold() for stem in stems}) < len(stems):
        stems = [f"{number} {stem}" for number, stem in enumerate(stems, 1)]
    return dict(zip(stems, masks.values(), strict=True))


def _parts(mask: xr.DataArray, stem: str, dims: str) -> dict[str, xr.DataArray]:
    """Split a mask along those of `dims` that it has, and name each part by its indices."""
    along = [dim for dim in dims if dim in mask.dims]
    indices = product(*([(dim, at) for at in range(mask.sizes[dim])] for dim in along))
    return {
        stem + "".join(f"_{dim}{at:04}" for dim, at in index): mask.isel(dict(index))
        for index in indices
    }


def _write_for_slicer(
    masks: Mapping[str, xr.DataArray], colors: Mapping[str, str], folder: Path
) -> None:
    """Write a file for each time point that holds something: Slicer's segmentations are 3D."""
    phases = {name: _parts(mask, folder.name, "t") for name, mask in masks.items()}
    for stem in next(iter(phases.values())):
        volumes = {name: parts[stem] for name, parts in phases.items()}
        if any(volume.any() for volume in volumes.values()):
            write_segmentation(volumes, folder / f"{stem}{SEGMENTATION}", colors=colors)


def _write_volume(mask: xr.DataArray, folder: Path, stem: str) -> None:
    write(mask, folder / f"{stem}.nii.gz")


def _write_pictures(mask: xr.DataArray, folder: Path, stem: str) -> None:
    for name, picture in _parts(mask, stem, "tz").items():
        write(picture, folder / f"{name}.png")


def _write_surfaces(mask: xr.DataArray, folder: Path, stem: str) -> None:
    for name, volume in _parts(mask, stem, "t").items():
        patch, grid = Patch.of(volume.values), Grid.of(volume)
        if patch.count:
            _write_surface(patch, grid, folder / f"{name}.stl")


def _write_surface(patch: Patch, grid: Grid, path: Path) -> None:
    solid = grid.window({}, dict.fromkeys("zyx", 1) | grid.sizes)
    mesh = surface(patch, grid, most_triangles=float("inf"))
    placed = mesh.moved(lambda points: solid.origin + to_indices(points, solid) @ solid.basis)
    write_stl(placed.vertices, placed.faces, path)


_WRITERS: dict[str, Callable[[xr.DataArray, Path, str], None]] = {
    ".nii.gz": _write_volume,
    ".png": _write_pictures,
    ".stl": _write_surfaces,
}
