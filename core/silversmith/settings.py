"""Declarations of settings, from which checks, command options and controls all derive."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Generic, TypeVar

from silversmith.errors import InputError

Value = TypeVar("Value")


@dataclass(frozen=True)
class Setting(ABC, Generic[Value]):
    """One thing that a user can set.

    Attributes
    ----------
    name
        The keyword in Python and in plans, and the command option.
    label
        Its plain name in the app.
    help
        One sentence on what it does.
    symbol
        The paper's symbol, shown beside the label.
    """

    name: str
    label: str
    help: str
    _: KW_ONLY
    default: Value
    symbol: str = ""

    @abstractmethod
    def check(self, value: object) -> Value:
        """Return `value` as the setting's type, or raise `InputError`."""

    def _refusal(self, value: object, wanted: str) -> InputError:
        found = "empty" if value is None else repr(value)
        return InputError(f"{self.name} is {found}. Use {wanted}.")


@dataclass(frozen=True, kw_only=True)
class Number(Setting[float]):
    """A real number between inclusive bounds. `step` and `logarithmic` shape its slider."""

    minimum: float
    maximum: float
    step: float = 0.01
    unit: str = ""
    logarithmic: bool = False

    def check(self, value: object) -> float:
        number = _number_between(value, self.minimum, self.maximum)
        if number is None:
            raise self._refusal(value, f"a number from {self.minimum:g} to {self.maximum:g}")
        return number


@dataclass(frozen=True, kw_only=True)
class Integer(Setting[int]):
    """A whole number between inclusive bounds."""

    minimum: int
    maximum: int
    unit: str = ""

    def check(self, value: object) -> int:
        number = _number_between(value, self.minimum, self.maximum)
        if number is None or not number.is_integer():
            raise self._refusal(value, f"a whole number from {self.minimum} to {self.maximum}")
        return int(number)


@dataclass(frozen=True, kw_only=True)
class Choice(Setting[Value]):
    """One of a few values. `options` maps each value to its plain name."""

    options: Mapping[Value, str]

    def check(self, value: object) -> Value:
        for option in self.options:
            if str(option).casefold() == str(value).casefold():
                return option
        raise self._refusal(value, "one of " + ", ".join(map(repr, self.options)))


@dataclass(frozen=True, kw_only=True)
class Flag(Setting[bool]):
    """On or off."""

    def check(self, value: object) -> bool:
        if value not in (True, False):
            raise self._refusal(value, "true or false")
        return bool(value)


def _number_between(value: object, minimum: float, maximum: float) -> float | None:
    if isinstance(value, bool) or not isinstance(value, Real):
        return None
    return float(value) if minimum <= float(value) <= maximum else None
