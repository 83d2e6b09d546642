"""The option by which commands name a workspace."""

from pathlib import Path

import click

from silversmith.workspace.settings import DEFAULT_ROOT

workspace_option = click.option(
    "--workspace",
    "root",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_ROOT,
    envvar="SILVERSMITH_WORKSPACE",
    show_envvar=True,
    help="The folder that holds all data.",
)
