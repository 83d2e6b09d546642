"""The `silversmith` command."""

from functools import cache
from importlib import import_module
from typing import Any

import click

from silversmith.compiling import announcing_compilation
from silversmith.errors import InputError

COMMANDS = (
    "serve",
    "info",
    "synthesize",
    "watershed",
    "compare",
    "consensus",
    "evaluate",
    "study",
    "user",
    "backup",
)
# These are spared the time that importing numba takes.
_WITHOUT_KERNELS = {"info", "user", "backup"}


@cache
def _load(name: str) -> click.Command:
    command: click.Command = import_module(f"silversmith.cli.{name}").command
    for each in command.commands.values() if isinstance(command, click.Group) else [command]:
        if each.callback and name not in _WITHOUT_KERNELS:
            each.callback = announcing_compilation()(each.callback)
    return command


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Loads only the command that is asked for, and prints refusals without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone
        except (InputError, OSError) as error:
            raise _Refusal(str(error)) from error


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="silversmith")
def main() -> None:
    """Judge medical image segmentation when no gold standard exists.

    Start with: silversmith serve --demo
    """
