"""Limits on guessing passwords, which hold across restarts."""

import math
import time

from silversmith.workspace.credentials import digest
from silversmith.workspace.database import Transaction
from silversmith.workspace.errors import ThrottledError
from silversmith.workspace.users import fold_name

_WINDOW_SECONDS = 15 * 60

# The tight limit is on one address trying one name, so that it cannot lock the owner out.
_MOST_ATTEMPTS = {
    "account = :account AND address = :address": 5,
    "account = :account": 25,
    "address = :address": 50,
}


def count_attempt(db: Transaction, name: str, address: str) -> None:
    """Count an attempt or refuse it. Counting comes first, so that parallel guesses count too."""
    now = time.time()
    attempt = {"account": _account(name), "address": address, "time": now}
    db.execute("DELETE FROM sign_in_attempts WHERE time <= ?", (now - _WINDOW_SECONDS,))
    for condition, most in _MOST_ATTEMPTS.items():
        query = f"SELECT count(*), min(time) FROM sign_in_attempts WHERE {condition}"
        count, oldest = db.execute(query, attempt).fetchone()
        if count >= most:
            minutes = math.ceil((oldest + _WINDOW_SECONDS - now) / 60)
            raise ThrottledError(f"Too many attempts to sign in. Try again in {minutes} min.")
    db.insert("sign_in_attempts", **attempt)


def forgive_attempts(db: Transaction, name: str) -> None:
    """Forget the attempts on an account whose owner has just proved who they are."""
    db.execute("DELETE FROM sign_in_attempts WHERE account = ?", (_account(name),))


def _account(name: str) -> str:
    # People type their password into the name field now and then.
    return digest(fold_name(name))
