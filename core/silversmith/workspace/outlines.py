"""Masks that were made from polygons, and keep them as the exact shape of a silver standard."""

from collections.abc import Mapping

import numpy as np

from silversmith.contour.polygon import Polygon
from silversmith.errors import InputError
from silversmith.image import on_grid, with_labelled
from silversmith.synthesis.library import Outlined
from silversmith.synthesis.shapes import Shape
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scan, Scans

Slice = tuple[int, int]
"""The indices along t and z, with 0 for a dim that the scan lacks."""


def add_polygons(
    project: Project, image_id: int, name: str, polygons: Mapping[Slice, Polygon]
) -> Scan:
    """Fill a polygon on each of some slices of an image. Other slices count as not drawn."""
    scans = Scans(project)
    grid = scans.get(image_id).grid
    inside, drawn = np.zeros(grid.full_shape, bool), np.zeros(grid.full_shape[:2], bool)
    for index, polygon in polygons.items():
        inside[index], drawn[index] = polygon.rasterize(grid.plane).values, True
    if not inside.any():
        raise InputError(f"{name} encloses no pixel of the scan. Draw a larger outline, on it.")
    mask = on_grid(inside.reshape(grid.shape), grid)
    if grid.dims == ("y", "x"):
        rings = [ring.tolist() for ring in polygons[0, 0].rings]
        return scans.add(name, mask, image_id=image_id, details={"rings": rings})
    where = mask.isel(y=0, x=0, drop=True).copy(data=drawn.reshape(grid.shape[:-2]))
    return scans.add(name, with_labelled(mask, where), image_id=image_id)


def load_shape(project: Project, mask_id: int) -> Shape:
    """Return a mask as a shape, with its polygon if it has one."""
    scans = Scans(project)
    rings = scans.get(mask_id).details.get("rings")
    return Shape(scans.load(mask_id), Polygon(rings, oriented=True) if rings else None)


def load_outlined(project: Project, mask_id: int) -> Outlined:
    """Return the image that a mask belongs to, and the mask."""
    scans = Scans(project)
    mask = scans.get(mask_id)
    if mask.image_id is None:
        raise InputError(f"{mask.name} belongs to no image. Upload it as a scan's mask.")
    return scans.load(mask.image_id), scans.load(mask_id)
