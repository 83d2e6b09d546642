"""Signing in and out. Each way of signing in gives a token for the browser to keep."""

import time

from silversmith.workspace import audit
from silversmith.workspace.credentials import digest, hash_password, is_password, new_token
from silversmith.workspace.database import Transaction
from silversmith.workspace.errors import AccessError
from silversmith.workspace.settings import SIGN_IN_LIFE
from silversmith.workspace.throttle import count_attempt, forgive_attempts
from silversmith.workspace.users import User, Users
from silversmith.workspace.workspace import Workspace


class SignIns:
    """The sign-ins of a workspace. Every refusal is an `AccessError`."""

    def __init__(self, workspace: Workspace) -> None:
        self._database = workspace.database
        self._users = Users(workspace)

    def user(self, token: str) -> User | None:
        """Return who is signed in with `token`; None after sign-out, revocation or expiry."""
        return self._holder("sign_ins", token)

    def as_local_user(self) -> str:
        """Sign in to a workspace without accounts. The caller has checked the server's link."""
        with self._database.write() as db:
            return _begin(db, self._users.local(), "the server's link")

    def with_password(self, name: str, password: str, *, address: str = "") -> str:
        """Sign in by name. Attempts are limited for each name and each client `address`."""
        user, password_hash = self._check_password(name, password, address)
        with self._database.write() as db:
            self._require_unchanged(db, user, password_hash)
            return _begin(db, user, "password")

    def invited(self, invitation: str) -> User:
        """Return whom an invitation or reset link is for, without using it up."""
        user = self._holder("invitations", invitation)
        if user is None:
            raise AccessError(
                "This link has been used or has expired. Ask an administrator for a new one."
            )
        return user

    def with_invitation(self, invitation: str, password: str) -> str:
        """Use up an invitation or reset link, by choosing a password."""
        self.invited(invitation)
        password_hash = hash_password(password)
        with self._database.write() as db:
            user = self.invited(invitation)
            _set_password(db, user, password_hash)
            return _begin(db, user, "invitation")

    def with_identity(self, issuer: str, subject: str, invitation: str | None = None) -> str:
        """Sign in as the subject of an OpenID token that the caller has validated.

        An identity opens nothing until an `invitation` has tied it to an account. Names and
        e-mail addresses are never matched, as many providers let people choose them.
        """
        with self._database.write() as db:
            query = "SELECT user_id FROM identities WHERE issuer = ? AND subject = ?"
            user_id = db.value(query, issuer, subject)
            if invitation is not None:
                invited = self.invited(invitation)
                if user_id not in (None, invited.id):
                    raise AccessError("This identity belongs to another account. Use another.")
                user_id = invited.id
                forget_credentials(db, user_id)
                db.insert("identities", issuer=issuer, subject=subject, user_id=user_id)
            if user_id is None or not (user := self._users.get(user_id)).active:
                raise AccessError("You have no account here. Ask an administrator to invite you.")
            return _begin(db, user, issuer)

    def change_password(self, token: str, old: str, new: str, *, address: str = "") -> str:
        """Change one's own password. All sign-ins end, and the token of a new one is returned."""
        user = self.user(token)
        if user is None:
            raise AccessError("You have been signed out. Sign in again.")
        _, old_hash = self._check_password(user.name, old, address)
        new_hash = hash_password(new)
        with self._database.write() as db:
            self._require_unchanged(db, user, old_hash)
            _set_password(db, user, new_hash)
            return _begin(db, user, "new password")

    def sign_out(self, token: str) -> None:
        """End one sign-in."""
        with self._database.write() as db:
            if user := self.user(token):
                db.execute("DELETE FROM sign_ins WHERE digest = ?", (digest(token),))
                audit.record(db, user.name, "sign out")

    def _holder(self, table: str, token: str) -> User | None:
        query = f"""
            SELECT users.* FROM {table} JOIN users ON users.id = user_id
            WHERE digest = ? AND expires > ? AND active
        """
        with self._database.read() as db:
            row = db.execute(query, (digest(token), time.time())).fetchone()
        return None if row is None else User.from_row(row)

    def _check_password(self, name: str, password: str, address: str) -> tuple[User, str | None]:
        with self._database.write() as db:
            count_attempt(db, name, address)
            user = self._users.named(name)
            password_hash = _password_hash(db, user) if user else None
        # Hashing is slow by design, so it happens between transactions.
        if is_password(password, password_hash) and user:
            return user, password_hash
        with self._database.write() as db:
            audit.record(db, user.name if user else "(unknown)", "failed sign-in", address)
        raise _wrong_password()

    def _require_unchanged(self, db: Transaction, user: User, password_hash: str | None) -> None:
        """Refuse if the account was reset or revoked while its password was being checked."""
        if _password_hash(db, user) != password_hash:
            raise _wrong_password()


def end_sign_ins(db: Transaction, user_id: int) -> None:
    """Sign a user out everywhere, and void their open links."""
    for table in ("sign_ins", "invitations"):
        db.execute(f"DELETE FROM {table} WHERE user_id = ?", (user_id,))


def forget_credentials(db: Transaction, user_id: int) -> None:
    """Leave an account with no way in."""
    end_sign_ins(db, user_id)
    db.execute("DELETE FROM identities WHERE user_id = ?", (user_id,))
    db.execute("UPDATE users SET password_hash = NULL WHERE id = ?", (user_id,))


def _set_password(db: Transaction, user: User, password_hash: str) -> None:
    end_sign_ins(db, user.id)
    db.execute("UPDATE users SET password_hash = ? WHERE id = ?", (password_hash, user.id))


def _password_hash(db: Transaction, user: User) -> str | None:
    stored: str | None = db.value(
        "SELECT password_hash FROM users WHERE id = ? AND active", user.id
    )
    return stored


def _wrong_password() -> AccessError:
    return AccessError("The name or the password is wrong.")


def _begin(db: Transaction, user: User, means: str) -> str:
    token, now = new_token(), time.time()
    db.execute("DELETE FROM sign_ins WHERE expires <= ?", (now,))
    expires = now + SIGN_IN_LIFE.total_seconds()
    db.insert("sign_ins", digest=digest(token), user_id=user.id, expires=expires)
    forgive_attempts(db, user.name)
    audit.record(db, user.name, "sign in", means)
    return token
