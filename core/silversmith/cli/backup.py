"""`silversmith backup`."""

from pathlib import Path

import click

from silversmith.cli.options import progress_bar
from silversmith.cli.workspace_option import workspace_option


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@workspace_option
@click.option("--restore", is_flag=True, help="Make a new workspace from the backup in FOLDER.")
@click.option(
    "--check", is_flag=True, help="Only look for damage in the backup or workspace FOLDER."
)
def command(folder: Path, root: Path, *, restore: bool, check: bool) -> None:
    """Copy the workspace to a new FOLDER. The server may be running.

    Every array is checked against its hash on the way, and nothing is ever overwritten.
    """
    from silversmith.workspace import backup
    from silversmith.workspace.integrity import find_damage
    from silversmith.workspace.workspace import Workspace

    if restore and check:
        raise click.UsageError("Give --restore or --check, not both.")
    with progress_bar(unit="array") as progress:
        if restore:
            backup.restore(folder, root, progress=progress)
            outcome = f"Restored {folder} to {root}."
        elif check:
            with Workspace(folder, create=False, upgrade=False) as workspace:
                faults = find_damage(workspace, progress=progress)
            if faults:
                raise click.ClickException("\n".join([f"{folder} is damaged.", *faults]))
            outcome = f"{folder} is sound."
        else:
            with Workspace(root, create=False, upgrade=False) as workspace:
                backup.back_up(workspace, folder, progress=progress)
            outcome = f"Backed up {root} to {folder}."
    click.echo(outcome)
