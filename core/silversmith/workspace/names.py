"""The rule for the names that users give to things."""

import unicodedata

from silversmith.errors import InputError
from silversmith.workspace.settings import LONGEST_NAME


def one_line(text: str) -> str:
    """Return `text` trimmed, without what breaks a header or a log or cannot be stored."""
    printable = "".join(" " if unicodedata.category(c) in {"Cc", "Cs"} else c for c in text)
    return unicodedata.normalize("NFC", printable).strip()


def clean_name(name: str, what: str) -> str:
    """Return `name` trimmed and on one line, or refuse it; `what` is the thing being named."""
    cleaned = one_line(name)
    if not cleaned:
        raise InputError(f"The {what} has no name. Give it one.")
    if len(cleaned) > LONGEST_NAME:
        raise InputError(
            f"The {what}'s name has {len(cleaned)} characters. Use at most {LONGEST_NAME}."
        )
    return cleaned
