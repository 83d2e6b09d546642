"""`silversmith user`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from silversmith.cli.workspace_option import workspace_option
from silversmith.errors import InputError
from silversmith.workspace.settings import SHORTEST_PASSWORD, Role

if TYPE_CHECKING:
    from silversmith.workspace.administration import Administration
    from silversmith.workspace.workspace import Workspace

_ROLES = click.Choice(Role, case_sensitive=False)


@click.group()
def command() -> None:
    """Manage accounts. The server may be running.

    Start with: silversmith user add YOUR_NAME
    """


@command.command()
@click.argument("name")
@click.option("--role", type=_ROLES, help="[default: administrator first, then researcher]")
@workspace_option
def add(name: str, role: Role | None, root: Path) -> None:
    """Make the first administrator, or invite someone.

    The first account asks for its password, and takes over all work so far. From then on
    everyone must sign in. Each later account gets a link, by which to choose a password.
    """
    from silversmith.workspace.users import Users

    with _administer(root, create=True) as (workspace, administration):
        if Users(workspace).have_accounts() or role not in (None, Role.ADMINISTRATOR):
            _print_link(workspace, name, administration.invite(name, role or Role.RESEARCHER))
        else:
            question = f"Password ({SHORTEST_PASSWORD} characters or more)"
            password = click.prompt(question, hide_input=True, confirmation_prompt=True)
            user = administration.enable_accounts(name, password)
            click.echo(f"{user.name} administers {workspace.root}. Signing in is now required.")


@command.command("list")
@workspace_option
def list_users(root: Path) -> None:
    """List the accounts."""
    from silversmith.workspace.users import Users

    with _administer(root) as (workspace, administration):
        if not Users(workspace).have_accounts():
            click.echo("There are no accounts. Make the first with: silversmith user add NAME")
            return
        for user, status in administration.users().items():
            click.echo(f"{user.role:<15}{status:<14}{user.name}")


@command.command()
@click.argument("name")
@workspace_option
def reset(name: str, root: Path) -> None:
    """Void a password, and print a link for choosing a new one."""
    with _administer(root) as (workspace, administration):
        _print_link(workspace, name, administration.reset(_id_of(workspace, name)))


@command.command()
@click.argument("name")
@workspace_option
def revoke(name: str, root: Path) -> None:
    """Lock someone out at once. Their work stays."""
    with _administer(root) as (workspace, administration):
        administration.revoke(_id_of(workspace, name))
    click.echo(f"{name} is locked out.")


@command.command()
@click.argument("name")
@workspace_option
def reinstate(name: str, root: Path) -> None:
    """Let a revoked user sign in again."""
    with _administer(root) as (workspace, administration):
        administration.reinstate(_id_of(workspace, name))
    click.echo(f"{name} may sign in again.")


@command.command("role")
@click.argument("name")
@click.argument("role", type=_ROLES)
@workspace_option
def set_role(name: str, role: Role, root: Path) -> None:
    """Change someone's role."""
    with _administer(root) as (workspace, administration):
        administration.set_role(_id_of(workspace, name), role)
    click.echo(f"{name} now has the role {role}.")


@command.command()
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the latest N entries.")
@workspace_option
def log(last: int | None, root: Path) -> None:
    """Print the audit log: sign-ins, exports, deletions and changes of access."""
    with _administer(root) as (_, administration):
        entries = administration.audit_log(last)
    for entry in reversed(entries):
        time = datetime.fromtimestamp(entry.time, UTC).isoformat(timespec="seconds")
        project = "" if entry.project_id is None else f" (project {entry.project_id})"
        click.echo(f"{time}  {entry.actor}  {entry.action}  {entry.subject}{project}".rstrip())


@contextmanager
def _administer(
    root: Path, *, create: bool = False
) -> Iterator[tuple["Workspace", "Administration"]]:
    from silversmith.workspace.administration import Administration
    from silversmith.workspace.workspace import Workspace

    with Workspace(root, create=create) as workspace:
        yield workspace, Administration(workspace, None)


def _id_of(workspace: "Workspace", name: str) -> int:
    from silversmith.workspace.users import Users

    user = Users(workspace).named(name)
    if user is None:
        raise InputError(f"There is no user {name}. See them with `silversmith user list`.")
    return user.id


def _print_link(workspace: "Workspace", name: str, token: str) -> None:
    url = workspace.setting("url")
    link = "this link" if url else "this path, after the address that `silversmith serve` prints,"
    click.echo(f"Send {link} to {name} and no one else. It works once.")
    click.echo(f"{url or ''}/invitation/{token}")
