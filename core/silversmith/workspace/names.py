"""The rule for the names that users give to things."""

import unicodedata

from silversmith.errors import InputError
from silversmith.workspace.settings import LONGEST_NAME


def clean_name(name: str, what: str) -> str:
    """Return `name` trimmed and on one line, or refuse it; `what` is the thing being named."""
    # Control characters break headers and logs; lone surrogates cannot be stored.
    printable = "".join(" " if unicodedata.category(c) in {"Cc", "Cs"} else c for c in name)
    cleaned = unicodedata.normalize("NFC", printable).strip()
    if not cleaned:
        raise InputError(f"The {what} has no name. Give it one.")
    if len(cleaned) > LONGEST_NAME:
        raise InputError(
            f"The {what}'s name has {len(cleaned)} characters. Use at most {LONGEST_NAME}."
        )
    return cleaned
