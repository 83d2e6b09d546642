"""Recipes: JSON values that, with the library, give a silver standard again exactly."""

import base64
import math
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from silversmith.contour.mesh import Mesh
from silversmith.contour.polygon import Polygon
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.image import on_grid
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.settings import SEED
from silversmith.synthesis.shapes import Shape

VERSION = 1
"""Raised whenever the same recipe would give another image."""


def write_recipe(
    library: TextureLibrary, shape: Shape, options: Options, seed: int
) -> dict[str, Any]:
    """Describe a draw. The recipe holds the whole shape, but none of the library's pixels."""
    packed = zlib.compress(np.packbits(shape.mask.values).data, 3)
    described = {"grid": Grid.of(shape.mask).to_dict(), "mask": base64.b64encode(packed).decode()}
    if isinstance(shape.contour, Polygon):
        described |= {"polygon": {"rings": [ring.tolist() for ring in shape.contour.rings]}}
    elif isinstance(shape.contour, Mesh):
        vertices, faces = shape.contour.vertices.tolist(), shape.contour.faces.tolist()
        described |= {"mesh": {"vertices": vertices, "faces": faces}}
    return {
        "version": VERSION,
        "library": library.fingerprint,
        "seed": seed,
        **asdict(options),
        "shape": described,
    }


def read_recipe(recipe: Mapping[str, Any], library: TextureLibrary) -> tuple[Shape, Options, int]:
    """Return the shape, options and seed of a recipe that was made with this library."""
    try:
        rest = dict(recipe)
        version, fingerprint = rest.pop("version"), rest.pop("library")
        if version != VERSION:
            raise InputError(
                f"The recipe has version {version}, and this Silversmith follows version "
                f"{VERSION}. Use the release that wrote it."
            )
        if fingerprint != library.fingerprint:
            raise InputError(
                "The recipe was made with another library, or this one has changed since. Use the "
                "library as it was then."
            )
        shape, seed = _shape(rest.pop("shape")), SEED.check(rest.pop("seed"))
        return shape, Options(**rest), seed
    except InputError:
        raise
    except (KeyError, OverflowError, TypeError, ValueError, zlib.error) as error:
        raise InputError("The recipe is incomplete or damaged. Use it as it was saved.") from error


def _shape(described: Mapping[str, Any]) -> Shape:
    grid = Grid.from_dict(described["grid"])
    size = math.prod(grid.shape)
    packed = zlib.decompressobj().decompress(base64.b64decode(described["mask"]), size // 8 + 1)
    bits = np.unpackbits(np.frombuffer(packed, np.uint8))[:size].view(bool)
    mask = on_grid(bits.reshape(grid.shape), grid)
    if "polygon" in described:
        return Shape(mask, Polygon(**described["polygon"], oriented=True))
    return Shape(mask, Mesh(**described["mesh"]) if "mesh" in described else None)
