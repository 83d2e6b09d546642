"""Counts and lists, as messages and reports write them."""

from collections.abc import Collection, Mapping
from itertools import islice


def counted(number: int, noun: str) -> str:
    """Write a number with its noun.

    Examples
    --------
    >>> counted(1, "image"), counted(1200, "image")
    ('1 image', '1,200 images')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Collection[str], *, most: int = 12) -> str:
    """Join names, leaving out the end of a long list.

    Examples
    --------
    >>> listed(["a", "b", "c", "d"], most=2)
    'a, b and 2 more'
    """
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(islice(names, most)) + more


def sized(sizes: Mapping[str, int]) -> str:
    """The lengths of some axes, with their names.

    Examples
    --------
    >>> sized({"y": 4, "x": 6})
    '4 × 6 (y, x)'
    """
    return f"{' × '.join(map(str, sizes.values()))} ({', '.join(sizes)})"
