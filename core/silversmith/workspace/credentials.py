"""Passwords and tokens, which are stored only in forms that cannot be used to sign in."""

import hashlib
import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from silversmith.errors import InputError
from silversmith.workspace.settings import LONGEST_PASSWORD, SHORTEST_PASSWORD

_HASHER = PasswordHasher()

# Each hash takes 64 MiB on purpose, so a flood of attempts has to queue.
_HASHING = threading.Semaphore(2)


def new_token() -> str:
    """Return a secret for a link or a cookie."""
    return secrets.token_urlsafe(32)


def digest(text: str) -> str:
    """Return the form in which a token is stored and looked up."""
    return hashlib.sha256(_encoded(text)).hexdigest()


def hash_password(password: str) -> str:
    """Return the Argon2id hash of a new password, or refuse the password."""
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(
            f"The password has {len(password)} characters. Use {SHORTEST_PASSWORD} to "
            f"{LONGEST_PASSWORD}; a few unrelated words work well."
        )
    with _HASHING:
        return _HASHER.hash(_encoded(password))


def is_password(password: str, password_hash: str | None) -> bool:
    """Check a password. Without a hash it takes as long, so time does not tell who has one."""
    expected = password_hash or _hash_of_nothing_known()
    with _HASHING:
        try:
            return _HASHER.verify(expected, _encoded(password))
        except VerificationError:
            return False


@cache
def _hash_of_nothing_known() -> str:
    return hash_password(new_token())


def _encoded(text: str) -> bytes:
    # Keyboards differ in how they compose accented letters.
    return unicodedata.normalize("NFKC", text).encode(errors="surrogatepass")
