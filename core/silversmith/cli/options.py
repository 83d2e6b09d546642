"""What commands share: options derived from settings, and the progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from silversmith.progress import Progress
from silversmith.settings import Choice, Flag, Integer, Number, Setting

Command = TypeVar("Command", bound=Callable[..., Any])


def option(setting: Setting[Any], **overrides: Any) -> Callable[[Command], Command]:
    """The command option for a setting, with its default, bounds and help."""
    flag = "--" + setting.name.replace("_", "-")
    details: dict[str, Any] = {"default": setting.default, "help": setting.help}
    match setting:
        case Number():
            details["type"] = click.FloatRange(setting.minimum, setting.maximum)
        case Integer():
            details["type"] = click.IntRange(setting.minimum, setting.maximum)
        case Choice():
            values = [value for value in setting.options if value is not None]
            details["type"] = click.Choice(values, case_sensitive=False)
        case Flag():
            flag += "/--no" + flag[1:]
    return click.option(flag, setting.name, **details | overrides)


@contextmanager
def progress_bar(description: str = "", *, unit: str = "step") -> Iterator[Progress]:
    """A progress callback that draws on the terminal, and stays silent in a pipe."""
    from tqdm import tqdm

    with tqdm(desc=description, unit=unit, disable=None, leave=False) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report
