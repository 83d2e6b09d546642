"""Lists of values to try, as they are typed into a field."""

import re
from collections.abc import Iterable
from typing import Any

from silversmith.errors import InputError
from silversmith.experiments.plan import shown
from silversmith.settings import Choice, Flag, Number, Setting

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_DECIMAL_COMMA = re.compile(r"(?<![\d.])\d+,\d+(?![\d.])")
_SUGGESTED_FACTORS = (0.25, 0.5, 1, 1.5, 2, 3)
_SUGGESTED_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)


def parse(setting: Setting[Any], typed: str) -> list[Any]:
    """Read values that are set apart by commas, semicolons or spaces."""
    if isinstance(setting, Number) and _DECIMAL_COMMA.search(typed):
        raise InputError(
            f"{typed!r} may be a list or a decimal. Write decimals with a point, and put a space "
            "after each comma."
        )
    words = re.split(r"[,;]" if isinstance(setting, Choice) else r"[,;\s]", typed)
    return [setting.check(_value(setting, word.strip())) for word in words if word.strip()]


def written(values: Iterable[object]) -> str:
    return ", ".join(map(shown, values))


def suggested(setting: Setting[Any]) -> list[Any]:
    """A first grid: round the default, or for a share that is 0 by default, upwards from it."""
    if not isinstance(setting, Number):
        return [setting.default]
    if setting.default <= 0:
        return [setting.default, *(_SUGGESTED_SHARES if setting.maximum == 1 else ())]
    values = (setting.default * factor for factor in _SUGGESTED_FACTORS)
    return [value for value in values if setting.minimum <= value < setting.maximum]


def _value(setting: Setting[Any], word: str) -> object:
    if isinstance(setting, Choice):
        return word
    if isinstance(setting, Flag):
        return _FLAGS.get(word.casefold(), word)
    try:
        return float(word.replace("−", "-"))
    except ValueError:
        return word
