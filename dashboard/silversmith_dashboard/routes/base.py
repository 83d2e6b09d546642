"""The guard that stands before every route."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from http.client import responses
from typing import Any, ClassVar, ParamSpec, TypeVar, final
from urllib.parse import urlsplit

from tornado.web import Finish, HTTPError, RequestHandler

from silversmith.errors import AmbiguousInputError, InputError
from silversmith.workspace.errors import AccessError, DiskFullError, NotFoundError, ThrottledError
from silversmith.workspace.project import Project
from silversmith.workspace.projects import Projects
from silversmith.workspace.users import Role, User
from silversmith_dashboard.logs import explain
from silversmith_dashboard.site import Site
from silversmith_dashboard.templating import TEMPLATES
from silversmith_dashboard.theme import THEME_COOKIE

P = ParamSpec("P")
T = TypeVar("T")

PUBLIC = None
"""In place of a route's roles: no sign-in is needed."""

_STATUSES = {
    ThrottledError: 429,
    AccessError: 403,
    NotFoundError: 404,
    DiskFullError: 507,
    InputError: 400,
}
_HEADERS = {
    # Bokeh needs inline and evaluated scripts. Nothing may be loaded from, or sent to, other hosts.
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; object-src 'none'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Handler(RequestHandler):
    """A request that is checked for host, origin, sign-in and role before anything else runs.

    An `InputError` raised anywhere in it is answered with its message: as a page to a browser
    that navigates, and otherwise as JSON ``{"message", "option", "choices"}``.
    """

    roles: ClassVar[frozenset[Role] | None] = frozenset()
    user: User

    @property
    def site(self) -> Site:
        """The served workspace and its address."""
        site: Site = self.settings["site"]
        return site

    @property
    def sign_in(self) -> str | None:
        """The token in the caller's sign-in cookie."""
        return self.get_cookie(self.site.cookie)

    @property
    def origin(self) -> str:
        """The scheme and host by which the caller reaches this server."""
        return self.site.public_url or f"{self.request.protocol}://{self.request.host}"

    @property
    def theme(self) -> str:
        """The caller's choice of ``"dark"`` or ``"light"``."""
        return "light" if self.get_cookie(THEME_COOKIE) == "light" else "dark"

    @final
    async def prepare(self) -> None:
        """Refuse the request, or admit it. Subclasses extend `admitted`, never this."""
        if not self.site.answers_to(self.request.host):
            raise AccessError(
                "This server does not answer to that host name. "
                "Its administrator can set the name with --public-url."
            )
        if self._comes_from_elsewhere():
            raise AccessError("Pages on other sites cannot use this server.")
        if self.roles is not PUBLIC:
            user = await self.blocking(self.site.user, self.sign_in)
            if user is None:
                self._ask_to_sign_in()
            elif user.role not in self.roles:
                raise AccessError(f"This is not open to the role of {user.role}.")
            else:
                self.user = self.current_user = user
        await self.admitted()

    async def admitted(self) -> None:
        """Run once the caller is known, and before any streamed body is read."""

    def _comes_from_elsewhere(self) -> bool:
        headers = self.request.headers
        if "Origin" in headers:
            own = {self.request.host.lower(), urlsplit(self.origin).netloc}
            return urlsplit(headers["Origin"]).netloc.lower() not in own
        foreign = headers.get("Sec-Fetch-Site") in {"cross-site", "same-site"}
        return foreign and not (self.request.method == "GET" and self._navigates())

    def _navigates(self) -> bool:
        return "text/html" in self.request.headers.get("Accept", "")

    def _ask_to_sign_in(self) -> None:
        if self.request.method == "GET" and self._navigates():
            self.redirect(self.site.url("login", next=self.request.uri))
            raise Finish
        raise HTTPError(401)

    async def blocking(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run anything that reads, writes or computes on a thread, off the event loop."""
        return await asyncio.to_thread(work, *args, **kwargs)

    def set_private_cookie(self, name: str, value: str, *, days: float | None = None) -> None:
        """Set a cookie that scripts cannot read and that other sites cannot post with."""
        self.set_cookie(
            name,
            value,
            path=self.site.url(""),
            expires_days=days,
            httponly=True,
            samesite="Lax",
            secure=self.origin.startswith("https:"),
        )

    def enter(self, sign_in: str, destination: str | None = None) -> None:
        """Keep a sign-in token in the caller's browser, and send it on to a path of this server."""
        self.set_private_cookie(self.site.cookie, sign_in, days=30)
        self.redirect(destination or self.site.url(""), status=303)

    def show(self, template: str, **variables: object) -> None:
        """Answer with one of the package's HTML templates."""
        page = TEMPLATES.get_template(template)
        self.finish(page.render(site=self.site, theme=self.theme, **variables))

    def set_default_headers(self) -> None:
        """Keep answers out of caches, frames and other sites."""
        self.clear_header("Server")
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def log_exception(self, *_: Any) -> None:
        """Leave logging to `write_error`: Tornado's own entry holds the URL and the address."""

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        """Answer with the cause of an error."""
        error = kwargs["exc_info"][1] if "exc_info" in kwargs else HTTPError(status_code)
        if status_code == 401:
            answer: dict[str, object] = {"message": "You are signed out. Reload to sign in again."}
        elif isinstance(error, HTTPError):
            answer = {"message": f"{responses[status_code].capitalize()}."}
        else:
            answer = {"message": explain(error)}
            self.set_status(status_of(error))
        if isinstance(error, AmbiguousInputError):
            answer |= {"option": error.option, "choices": error.choices}
        if self._navigates():
            self.show("refusal.html", message=answer["message"])
        else:
            self.finish(answer)


class ProjectHandler(Handler):
    """A request below ``api/<project>/``, from a member of that project."""

    project: Project

    @final
    async def admitted(self) -> None:
        """Open the project that the URL names. Subclasses extend `opened`."""
        project_id = int(self.path_args.pop(0))
        self.project = await self.blocking(
            Projects(self.site.workspace, self.user).open, project_id
        )
        await self.opened()

    async def opened(self) -> None:
        """Run once the project is open, and before any streamed body is read."""


@dataclass(frozen=True)
class Route:
    """A URL pattern, its handler, and the roles that may use it.

    The pattern has no leading slash, and its groups are unnamed.
    """

    pattern: str
    handler: type[Handler]
    roles: frozenset[Role] | None
    arguments: dict[str, Any] = field(default_factory=dict)

    @property
    def path(self) -> str:
        """The whole pattern below the prefix."""
        in_project = issubclass(self.handler, ProjectHandler)
        return rf"api/(\d{{1,18}})/{self.pattern}" if in_project else self.pattern


def status_of(error: BaseException) -> int:
    """Return the HTTP status that stands for an error."""
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
