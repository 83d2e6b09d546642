"""Where a server stands, and whom it lets in."""

import hmac
import ipaddress
import os
import re
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

from silversmith.errors import InputError
from silversmith.threads import cached_property
from silversmith.workspace.errors import AccessError
from silversmith.workspace.project import Project
from silversmith.workspace.signin import SignIns
from silversmith.workspace.users import Role, User, Users
from silversmith.workspace.workspace import Workspace
from silversmith_dashboard.templating import STATIC_VERSION

EVERYONE = frozenset(Role)
RESEARCHERS = frozenset({Role.ADMINISTRATOR, Role.RESEARCHER})
ADMINISTRATORS = frozenset({Role.ADMINISTRATOR})


@dataclass(frozen=True)
class Provider:
    """An OpenID Connect provider, and this server's registration with it."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)


def provider_from(issuer: str | None, client_id: str | None) -> Provider | None:
    """Return the provider that the options name, with its secret from the environment."""
    if not (issuer or client_id):
        return None
    secret = os.environ.get("SILVERSMITH_OPENID_SECRET")
    if not (issuer and client_id and secret):
        raise InputError(
            "OpenID Connect is set up only in part. "
            "Give --openid-issuer and --openid-client, and set SILVERSMITH_OPENID_SECRET."
        )
    url = urlsplit(issuer)
    if url.scheme != "https" and not _is_loopback(url.hostname or ""):
        raise InputError(f"The issuer {issuer} is not encrypted. Give its https:// URL.")
    return Provider(issuer, client_id, secret)


@dataclass(frozen=True)
class Site:
    """A workspace as served at one address.

    Attributes
    ----------
    address : str
        The network interface to listen on.
    prefix : str
        The path that every URL starts with: empty, or such as ``/silversmith``.
    public_url : str, optional
        The scheme and host under which a reverse proxy offers the server.
    login : bool
        Require accounts even on loopback.
    """

    workspace: Workspace
    address: str = "127.0.0.1"
    prefix: str = ""
    public_url: str | None = None
    login: bool = False
    provider: Provider | None = None
    link_token: str = field(default_factory=secrets.token_urlsafe, repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"(/[\w-]+)*", self.prefix, re.ASCII):
            raise InputError(
                f"The prefix {self.prefix!r} is not a plain path. Use one such as /silversmith."
            )
        if self.public_url and not re.fullmatch(r"https?://[\w.:\[\]-]+", self.public_url):
            raise InputError(
                f"The public URL {self.public_url!r} is not a scheme and a host. Use one such as "
                "https://lab.example.org, and give any path as --prefix."
            )

    def url(self, path: str, **query: object) -> str:
        """Return the absolute path of a route, with the prefix and a query."""
        return f"{self.prefix}/{path}" + (f"?{urlencode(query)}" if query else "")

    def static(self, path: str) -> str:
        """Return the URL of a file in the package's ``static`` folder, which browsers may keep.

        The version is part of the path, so that the modules which a script imports inherit it.
        """
        return self.url(f"assets/{STATIC_VERSION}/{path}")

    @property
    def shared(self) -> bool:
        """Whether the options alone rule out the single-user link."""
        return bool(self.login or self.public_url or self.provider) or not self.on_loopback

    @property
    def on_loopback(self) -> bool:
        """Whether only this machine can connect."""
        return _is_loopback(self.address)

    def needs_accounts(self) -> bool:
        """Tell whether people sign in with accounts, and not through the link with its token."""
        return self.shared or Users(self.workspace).have_accounts()

    def answers_to(self, host: str) -> bool:
        """Tell whether a Host header names this server.

        Any other name is someone else's domain that has been pointed at this address.
        """
        name = urlsplit(f"//{host}").hostname or ""
        return name in self._names or _ip_address(name) is not None

    @cached_property
    def _names(self) -> set[str | None]:
        names = {"localhost", urlsplit(self.public_url or "").hostname}
        if not self.on_loopback:
            names |= {self.address.lower(), socket.gethostname().lower(), socket.getfqdn().lower()}
        return names

    @cached_property
    def cookie(self) -> str:
        """The name of the sign-in cookie. Browsers share cookies between the ports of a host."""
        return f"silversmith-{self.workspace.secret('cookie-name')[:8]}"

    def open_link(self, token: str) -> str | None:
        """Exchange the token of the single-user link for a sign-in, if it is the right one."""
        if self.needs_accounts() or not hmac.compare_digest(
            token.encode(), self.link_token.encode()
        ):
            return None
        return SignIns(self.workspace).as_local_user()

    def user(self, sign_in: str | None) -> User | None:
        """Return the person whom a sign-in cookie stands for right now."""
        user = SignIns(self.workspace).user(sign_in) if sign_in else None
        # A single user's cookie must not outlast a restart with --login.
        if user and self.shared and not Users(self.workspace).have_accounts():
            return None
        return user

    def admits(self, sign_in: str | None, project: Project) -> bool:
        """Tell whether a sign-in still stands, and its user still belongs to a project."""
        with suppress(AccessError), project.read():
            return self.user(sign_in) is not None
        return False


def _is_loopback(host: str) -> bool:
    number = _ip_address(host)
    return number.is_loopback if number else host == "localhost"


def _ip_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
