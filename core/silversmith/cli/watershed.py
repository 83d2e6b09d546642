"""`silversmith watershed`: cut an image into regions, or keep those at a start."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from silversmith.cli.options import option, progress_bar
from silversmith.cli.reading import reading_options
from silversmith.errors import InputError
from silversmith.segmentation.settings import (
    CONDUCTANCE,
    DEPTH,
    FLOOR,
    ITERATIONS,
    PRESET,
    PRESETS,
    TIME_STEP,
)


def _by_axis(text: str, *, parts: int, example: str) -> dict[str, list[int]]:
    try:
        pairs = [pair.split("=") for pair in text.split(",")]
        found = {dim.strip().lower(): [int(n) for n in value.split(":")] for dim, value in pairs}
        if len(found) == len(pairs) and all(len(value) == parts for value in found.values()):
            return found
    except ValueError:
        pass
    raise click.BadParameter(f"{text!r} is not a list of voxel indices such as {example}.")


def _points(_: click.Context, parameter: click.Parameter, texts: list[str]) -> list[dict[str, int]]:
    points = [_by_axis(text, parts=1, example=str(parameter.metavar)) for text in texts]
    return [{dim: index for dim, (index,) in point.items()} for point in points]


def _ranges(_: click.Context, parameter: click.Parameter, text: str | None) -> dict[str, list[int]]:
    return {} if text is None else _by_axis(text, parts=2, example=str(parameter.metavar))


@click.command("watershed", short_help="Segment an image with the hierarchical watershed.")
@click.argument("image", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    "-o",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write, such as mask.nii.gz, on the image's grid.",
)
@option(DEPTH)
@click.option(
    "--start",
    "starts",
    multiple=True,
    callback=_points,
    metavar="z=3,y=40,x=52",
    help="Voxel indices, from 0, of a point in the object. Repeat it for more regions.",
)
@click.option(
    "--box",
    callback=_ranges,
    metavar="z=10:40,y=0:256",
    help="A region of interest, cropped before smoothing. Each range stops before its end.",
)
@option(PRESET, default=None)
@option(ITERATIONS)
@option(CONDUCTANCE)
@option(TIME_STEP)
@option(FLOOR)
@reading_options
def command(
    image: Path,
    out: Path,
    depth: float,
    starts: list[dict[str, int]],
    box: dict[str, list[int]],
    preset: str | None,
    reading: dict[str, Any],
    **settings: Any,
) -> None:
    """Segment IMAGE, a file or a DICOM folder, with the hierarchical watershed.

    Without --start, the result is a label map of all regions at the depth. With it, the result is
    a mask of the regions that hold the given points.

    \b
    silversmith watershed scan.nii.gz --depth 0.05 --out regions.nii.gz
    silversmith watershed scan.nii.gz --start z=7,y=32,x=30 --out nodule.nii.gz
    """  # noqa: D301
    import numpy as np

    from silversmith.alignment import match
    from silversmith.grid import Grid
    from silversmith.image import on_grid
    from silversmith.io.facts import amount_in_words
    from silversmith.io.read import read_image
    from silversmith.io.write import known_suffix, write
    from silversmith.segmentation.automatic import select
    from silversmith.segmentation.points import crop_box
    from silversmith.segmentation.starts import start_mask
    from silversmith.segmentation.watershed import build_tree

    known_suffix(out)
    if out.exists() and out.samefile(image):
        raise InputError(f"{out} is the image itself. Choose another --out.")
    source = click.get_current_context().get_parameter_source
    for name, value in PRESETS.get(preset or "", {}).items():
        if source(name) is ParameterSource.DEFAULT:
            settings[name] = value
    scan = read_image(image, **reading)
    grid = Grid.of(scan)
    start = on_grid(start_mask(starts, scan), grid, name="--start") if starts else None
    inside = crop_box(box, grid)
    if start is not None and start.values[inside].sum() < start.values.sum():
        raise InputError("A --start lies outside --box. Both count from the image's first voxel.")
    with progress_bar("Watershed", unit="%") as progress:
        tree = build_tree(scan, box=box, progress=progress, **settings)
    if start is None:
        count = tree.count(depth * tree.strongest_edge)
        result = tree.cut(depth * tree.strongest_edge).astype(np.min_scalar_type(count))
        summary = f"{count:,} of {tree.count(0):,} regions are left at depth {depth:g}."
    else:
        result = select(tree, start[inside], depth=depth).mask
        voxels = int(result.sum())
        share = voxels / np.prod(grid.shape)
        summary = f"The mask holds {amount_in_words(voxels, grid)}, {share:.1%} of the image."
    write(match(result, scan), out)
    click.echo(f"{summary} Wrote {out}.")
