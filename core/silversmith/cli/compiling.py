"""Explains the one slow run after installing, in which numba compiles the numerical code."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

NOTICE = "Compiling the numerical code for this machine. It is kept, so only first runs are slow."


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Print `NOTICE` to standard error when the first kernel is not found in numba's cache."""
    from numba.core import event

    class Announcer(event.Listener):
        announced = False

        def on_start(self, _: event.Event) -> None:
            if not self.announced:
                self.announced = True
                click.echo(NOTICE, err=True)

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
