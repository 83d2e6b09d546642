"""Mistakes in a plan, each reported under its key and all at once."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

import numpy as np

from silversmith.errors import InputError
from silversmith.settings import Setting


class PlanError(InputError):
    """A plan has mistakes. `mistakes` maps each key to what is wrong with it."""

    def __init__(self, mistakes: dict[str, str]) -> None:
        super().__init__(mistakes)
        self.mistakes = mistakes

    def __str__(self) -> str:
        return "\n".join(f"{key}: {message}" for key, message in self.mistakes.items())


class Mistakes:
    """Collects what is refused, so that a user can mend it all in one go."""

    def __init__(self) -> None:
        self._found: dict[str, str] = {}

    @contextmanager
    def under(self, key: str) -> Iterator[None]:
        """Note a refusal in the block, and go on after it."""
        try:
            yield
        except PlanError as error:
            for inner, message in error.mistakes.items():
                self._found[f"{key}.{inner}" if key else inner] = message
        except InputError as error:
            self._found[key] = str(error)

    @property
    def error(self) -> PlanError:
        return PlanError(self._found)

    def raise_any(self) -> None:
        if self._found:
            raise self.error


def check_known(name: str, known: Collection[str], what: str) -> None:
    """Refuse a name that is not among `known`, and suggest the nearest."""
    if name not in known:
        near = get_close_matches(name.casefold(), known, 1)
        listed = f"Use one of: {', '.join(known)}." if known else "Leave it out."
        hint = f"Did you mean {near[0]!r}? " if near else ""
        raise InputError(f"There is no {what} {name!r}. {hint}{listed}")


def check_fields(instance: object, settings: Iterable[Setting[Any]]) -> None:
    """Check and convert the fields of a frozen dataclass that are named after settings."""
    mistakes = Mistakes()
    for setting in settings:
        with mistakes.under(setting.name):
            value = setting.check(getattr(instance, setting.name))
            object.__setattr__(instance, setting.name, value)
    mistakes.raise_any()


def values_in(values: object) -> list[Any]:
    """Return the values to try, given one of them or several."""
    if isinstance(values, np.ndarray | np.generic):
        values = values.tolist()
    found = list(values) if isinstance(values, list | tuple | range) else [values]
    if not found:
        raise InputError("The list is empty. Give at least one value.")
    return [value.item() if isinstance(value, np.generic) else value for value in found]
