"""Recipes: JSON values that, with the library, give a silver standard again exactly."""

import zlib
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from silversmith.errors import InputError
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.settings import OPTION_SETTINGS, SEED
from silversmith.synthesis.shapes import Shape

VERSION = 1
"""Of how images are drawn. Stored batches and runs hold no pixels, so each version must stay."""


def check_version(version: object, subject: str) -> None:
    """Refuse to draw other images than those that were described."""
    if version != VERSION:
        raise InputError(
            f"{subject} has version {version}, and this Silversmith follows version {VERSION}. "
            "Use the release that wrote it."
        )


def write_recipe(
    library: TextureLibrary, shape: Shape, options: Options, seed: int
) -> dict[str, Any]:
    """Describe a draw. The recipe holds the whole shape, but none of the library's pixels."""
    return {
        "version": VERSION,
        "library": library.fingerprint,
        "seed": seed,
        **asdict(options),
        "shape": shape.to_dict(),
    }


def read_recipe(recipe: Mapping[str, Any], library: TextureLibrary) -> tuple[Shape, Options, int]:
    """Return the shape, options and seed of a recipe that was made with this library."""
    try:
        check_version(recipe["version"], "The recipe")
        if recipe["library"] != library.fingerprint:
            raise InputError(
                "The recipe was made with another library, or this one has changed since. Use the "
                "library as it was then."
            )
        options = Options(**{setting.name: recipe[setting.name] for setting in OPTION_SETTINGS})
        return Shape.from_dict(recipe["shape"]), options, SEED.check(recipe["seed"])
    except InputError:
        raise
    except (KeyError, OverflowError, TypeError, ValueError, zlib.error) as error:
        raise InputError("The recipe is incomplete or damaged. Use it as it was saved.") from error
