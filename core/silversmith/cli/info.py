"""``silversmith info``."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from silversmith.cli.reading import mask_options, reading_options
from silversmith.errors import InputError
from silversmith.io.settings import ReadOptions

if TYPE_CHECKING:
    from silversmith.io.summary import Summary


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each file.")
@reading_options
@mask_options
def command(
    paths: tuple[Path, ...], as_json: bool, reading: ReadOptions, masking: dict[str, Any]
) -> None:
    """Show a file's axes, spacing, position, values and structures.

    FILE is an image or a mask, a DICOM folder or a zip archive. It is read as every other
    command reads it, so a file that is ambiguous says here which option settles it.

    \b
    Examples:
      silversmith info scan.nii.gz reader*.seg.nrrd
      silversmith info study/ --series 5 --json
    """  # noqa: D301
    from silversmith.io.summary import summarise

    refused = False
    for path in paths:
        try:
            summary = summarise(path, **masking, **reading)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            refused = True
        else:
            click.echo(json.dumps(summary.to_dict()) if as_json else _as_text(summary))
    if refused:
        raise click.exceptions.Exit(2)


def _as_text(summary: "Summary") -> str:
    facts = summary.in_words()
    width = max(len(heading) for heading, _ in facts)
    return "\n".join([summary.name, *(f"  {heading:{width}}  {fact}" for heading, fact in facts)])
