"""Numbers as people type them, with a decimal point or a decimal comma."""

import re
import unicodedata

import pandas as pd

from silversmith.errors import InputError

_MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "–", "—", "#n/a")
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:\{}\d{{3}})+"
_WITH_DECIMAL_COMMA = r"[+-]?\d[\d.]*,(?:\d{1,2}|\d{4,})"
_NUMBER = r"(?i)[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|nan)"


def as_numbers(table: pd.DataFrame, column: str, name: str, *, typed: bool) -> "pd.Series[float]":
    """A column of text as floats, with its decimal mark told from the cells that leave no doubt.

    Unless the table was `typed`, as CSV is, a point never groups thousands.
    """
    cells = table[column]
    texts = cells.str.normalize("NFKC").str.replace("−", "-")
    texts = texts.str.replace(r"(?<=\d)[\s'’](?=\d{3})", "", regex=True)
    texts = texts.mask(texts.str.casefold().isin(_MISSING), "nan")
    by_commas = texts.str.fullmatch(_GROUPED.format(","))
    by_points = texts.str.fullmatch(_GROUPED.format(".")) & typed
    certain = texts[~(by_commas | by_points)]
    marks = set(certain.str.extract(r"([.,])[^.,]*$", expand=False).dropna())

    def refuse(where: "pd.Series[bool]", problem: str) -> InputError:
        line = where.index[where.to_numpy()][0]
        return InputError(f"{name} has {cells[line]!r} for {column} on line {line}, {problem}")

    if len(marks) > 1:
        raise refuse(texts.str.contains(","), "among numbers with a decimal point. Use one mark.")
    if not marks and by_commas.any():
        raise refuse(by_commas, "where the comma may mark decimals or thousands. Use a point.")
    if not marks and by_points.any() and _has_decimal_commas(table):
        raise refuse(by_points, "while other columns have decimal commas. Use a comma, or no mark.")
    decimal, group = (",", ".") if marks == {","} else (".", ",")
    texts = texts.str.replace(rf"\{group}(?=\d{{3}}(?!\d))", "", regex=True)
    texts = texts.str.replace(decimal, ".")
    valid = texts.str.fullmatch(_NUMBER)
    if not valid.all():
        raise refuse(~valid, "which is not a number. Correct it, or remove the line.")
    return texts.astype(float)


def typed_number(typed: str) -> float:
    """One number from a form."""
    text = unicodedata.normalize("NFKC", typed).replace("−", "-").strip()
    if re.fullmatch(_GROUPED.format(","), text):
        raise InputError(
            f"In {typed!r} the comma may mark decimals or thousands. Use a point, or no mark."
        )
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{typed!r} is not a number. Type one such as 2.5.") from None


def _has_decimal_commas(table: pd.DataFrame) -> bool:
    return any(cells.str.fullmatch(_WITH_DECIMAL_COMMA).any() for _, cells in table.items())
