"""The text of a file that a person wrote or saved."""

from silversmith.errors import InputError


def decode(data: bytes, name: str) -> str:
    r"""Return text that was saved as UTF-8, as Windows-1252, or with a byte-order mark.

    Examples
    --------
    >>> decode(b"Zo\xeb", "a.csv"), decode("Zoë".encode("utf-16"), "a.csv")
    ('Zoë', 'Zoë')
    """
    from bs4 import UnicodeDammit  # slow to import, and most commands read no text

    text = (
        UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup if data else ""
    )
    if text is None or "\0" in text:
        raise InputError(f"{name} is not plain text. Save it as UTF-8.")
    return text
