"""The options that settle how ambiguous files are read, for every command that reads any."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from silversmith.cli.options import option
from silversmith.io.settings import FOREGROUND, RESAMPLE, THRESHOLD, TRANSFORM

Command = Callable[..., Any]

_STEPS = "z=2,y=0.5,x=0.5"


def _steps(text: str) -> dict[str, float]:
    try:
        pairs = (pair.split("=") for pair in text.split(","))
        return {dim.strip().lower(): float(step) for dim, step in pairs}
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of steps such as {_STEPS}.") from None


_READING = {
    "series": click.option(
        "--series", metavar="KEY", help="The DICOM series, TIFF series or netCDF variable to read."
    ),
    "member": click.option(
        "--member", metavar="NAME", help="The file of a folder or zip to read, or 'stack' for all."
    ),
    "axes": click.option(
        "--axes", metavar="zyx", help="The stored axes, from tzyxc, where a file does not say."
    ),
    "spacing": click.option(
        "--spacing",
        type=_steps,
        metavar=_STEPS,
        help="Steps in mm and seconds, in place of the files' own.",
    ),
    "channel": click.option(
        "--channel", type=click.IntRange(0), help="The only channel to keep, counted from 0."
    ),
    "transform": option(TRANSFORM),
    "resample": click.option("--resample", is_flag=True, help=RESAMPLE.help),
}
_MASKING = {
    "foreground": option(FOREGROUND),
    "threshold": option(THRESHOLD, default=None, type=float),
}
_LABEL = {
    "label": click.option(
        "--label", metavar="NAME", help="The structure to read: a number, a name, or 'all'."
    )
}


def _gathering(keyword: str, options: dict[str, Any]) -> Callable[[Command], Command]:
    """A decorator that adds `options`, and passes those that were given as one dict."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(*arguments: Any, **values: Any) -> Any:
            taken = {name: values.pop(name) for name in options}
            given = {name: v for name, v in taken.items() if v is not None and v is not False}
            return command(*arguments, **values, **{keyword: given})

        for add in reversed(options.values()):
            add(gathered)
        return gathered

    return decorate


reading_options = _gathering("reading", _READING)
"""Passes ``reading``, a `ReadOptions` for any reader: ``read_image(path, **reading)``."""

mask_options = _gathering("masking", _MASKING)
"""Passes ``masking``, with foreground and threshold: ``read_mask(path, **masking, **reading)``."""

structure_options = _gathering("masking", _LABEL | _MASKING)
"""As `mask_options`, with ``--label`` too."""
