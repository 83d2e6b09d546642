"""`silversmith synthesize`: make silver standards."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from silversmith.cli.options import Command, option, progress_bar
from silversmith.cli.reading import reading_options, structure_options
from silversmith.errors import InputError
from silversmith.phrases import counted
from silversmith.settings import Setting
from silversmith.synthesis import settings

if TYPE_CHECKING:
    from silversmith.grid import Grid
    from silversmith.synthesis.library import Outlined, TextureLibrary

_EXISTING = click.Path(exists=True, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_LARGEST_SIZE = 2**31


def _options(*group: Setting[Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for setting in reversed(group):
            option(setting)(command)
        return command

    return decorate


@click.command("synthesize")
@click.option(
    "--outline",
    "outlines",
    type=(_EXISTING, _EXISTING),
    multiple=True,
    metavar="IMAGE MASK",
    help="A real image and the mask of its object, to learn from. Repeat it for more.",
)
@click.option("--interior", type=_FILE, multiple=True, help="A ready-made patch of the object.")
@click.option("--exterior", type=_FILE, multiple=True, help="One of what surrounds it.")
@click.option("--library", type=_FILE, help="A texture library (.sslib) to start from.")
@click.option(
    "--shape",
    "shapes",
    multiple=True,
    metavar="FILE|NAME",
    help="A mask, a table of a polygon's x and y, or one of "
    f"{', '.join(settings.SHAPE.options)}. By default the masks of --outline.",
)
@click.option(
    "--size",
    metavar="[[Tx]Zx]YxX",
    help="The grid of a named shape or polygon, as 38x512x512. By default the first image's.",
)
@click.option("--out", type=click.Path(path_type=Path), help="A new folder for the images.")
@_options(settings.COUNT, settings.SEED, *settings.OPTION_SETTINGS)
@click.option(
    "--move",
    is_flag=True,
    help="Move each image's shape at random. Any of the next five options implies it.",
)
@_options(*settings.PLACEMENT_SETTINGS, settings.PATCH_SIZE, settings.PATCH_COUNT, settings.FORMAT)
@click.option("--maps", is_flag=True, help="Write the grey map and the texture map too.")
@click.option(
    "--save-library",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the library. It holds real pixels, and so is patient data.",
)
@click.option("--recipe", type=_FILE, help="Make the image of this recipe again, and no other.")
@structure_options
@reading_options
def command(out: Path | None, save_library: Path | None, recipe: Path | None, **given: Any) -> None:
    """Make synthetic images whose true segmentation is known.

    \b
    Examples:
      silversmith synthesize --outline scan.nii.gz mask.nii.gz --count 50 --move --out silver
      silversmith synthesize --interior a.png --exterior b.png --shape star --out silver
      silversmith synthesize --library liver.sslib --recipe silver/recipes/0007.json --out again
    """  # noqa: D301
    if out is None and save_library is None:
        raise click.UsageError("Give --out, a folder for the images, or --save-library.")
    if not any(given[source] for source in ("outlines", "interior", "exterior", "library")):
        raise click.UsageError("Give --outline, --library, or --interior and --exterior.")

    from silversmith.cohorts.silver_folder import new_folder, write_silver
    from silversmith.io.read import read_image, read_mask
    from silversmith.io.write import replacing
    from silversmith.synthesis import storage
    from silversmith.synthesis.silver import regenerate

    out = out and new_folder(out)
    if save_library and save_library.exists():
        raise InputError(f"{save_library} exists. Choose a new name, or remove it.")
    pairs = []
    for image_path, mask_path in given["outlines"]:
        image = read_image(image_path, **given["reading"])
        pairs.append((image, read_mask(mask_path, image, **given["masking"], **given["reading"])))
    library = _library(pairs, given)
    if save_library:
        with replacing(save_library) as draft:
            storage.save_library(library, draft)
        click.echo(f"Saved {library.contents} to {save_library}.")
    if out and recipe:
        silver = regenerate(_read_recipe(recipe), library)
        write_silver(silver, out, recipe.stem, format=given["format"], maps=given["maps"])
        click.echo(f"Wrote the silver standard of {recipe.name} to {out}.")
    elif out:
        _write(library, pairs, out, given)


def _library(pairs: "list[Outlined]", given: dict[str, Any]) -> "TextureLibrary":
    from silversmith.io.read import read_image
    from silversmith.synthesis.library import TextureLibrary
    from silversmith.synthesis.patches import TISSUES, whole_patch
    from silversmith.synthesis.storage import load_library

    library = load_library(given["library"]) if given["library"] else TextureLibrary()
    for tissue in TISSUES:
        pictures = [read_image(path, **given["reading"]) for path in given[tissue]]
        library = library.add(*(whole_patch(picture, tissue) for picture in pictures))
    if not pairs:
        return library
    # The same files must give the same library whatever the seed, or recipes would not know it.
    size, count = given["patch_size"], given["patch_count"]
    return library.add_outlines(pairs, patch_size=size, patch_count=count, rng=0)


def _write(
    library: "TextureLibrary", pairs: "list[Outlined]", out: Path, given: dict[str, Any]
) -> None:
    from silversmith.cohorts.shape_files import read_shape
    from silversmith.cohorts.silver_folder import write_batch
    from silversmith.grid import Grid
    from silversmith.synthesis.batch import Batch
    from silversmith.synthesis.options import Options
    from silversmith.synthesis.placement import Placement

    size, source_of = given["size"], click.get_current_context().get_parameter_source
    grid = Grid.of(pairs[0][0]) if pairs and not size else _grid(size or "256x256", pairs)
    names = given["shapes"] or ([settings.SHAPE.default] if size or not pairs else [])
    shapes = [read_shape(name, grid, **given["masking"], **given["reading"]) for name in names]
    ranges = {each.name: given[each.name] for each in settings.PLACEMENT_SETTINGS}
    moves = given["move"] or any(source_of(name) != ParameterSource.DEFAULT for name in ranges)
    batch = Batch(
        library,
        shapes or [mask for _, mask in pairs],
        options=Options(**{each.name: given[each.name] for each in settings.OPTION_SETTINGS}),
        placement=Placement(**ranges) if moves else None,
        seed=given["seed"],
    )
    model = batch.options.resolved(library, Grid.of(batch.shapes[0].mask)).model
    for warning in library.warnings if model == "fourier" else []:
        click.echo(f"Warning: {warning}", err=True)
    with progress_bar("Synthesizing", unit="image") as progress:
        files = {"format": given["format"], "maps": given["maps"]}
        clipped = write_batch(batch, given["count"], out, progress=progress, **files)
    click.echo(
        f"Wrote {counted(given['count'], 'silver standard')} to {out}: "
        f"{model} model, {clipped:.2%} of values clipped."
    )


def _grid(size: str, pairs: "list[Outlined]") -> "Grid":
    """A grid of the size that was typed, with the first image's spacing."""
    from silversmith.grid import Grid

    parts = [part.strip() for part in size.lower().replace("×", "x").replace(",", "x").split("x")]
    shape = [int(part) if part.isdecimal() else 0 for part in parts]
    if not 2 <= len(shape) <= 4 or not 0 < math.prod(shape) <= _LARGEST_SIZE:
        raise InputError(
            f"--size is {size!r}. Give 2 to 4 lengths such as 38x512x512, with at most "
            f"{_LARGEST_SIZE:,} voxels in all."
        )
    dims = "tzyx"[-len(shape) :]
    if not pairs:
        return Grid.create(dims, shape)
    first = Grid.of(pairs[0][0])
    return Grid.create(dims, shape, spacing=first.spacing, unit=first.unit)


def _read_recipe(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path.name} is not a recipe. Use one as it was saved.") from error
