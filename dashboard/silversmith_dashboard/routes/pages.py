"""The pages and their websockets. A page is built only for a request that the guard admitted."""

import asyncio
from typing import Any, ClassVar

from bokeh.document import Document
from bokeh.protocol.exceptions import ProtocolError
from bokeh.server.views.ws import WSHandler
from bokeh.util.token import get_session_id
from panel.io.server import DocHandler
from tornado.websocket import WebSocketHandler

from silversmith.workspace.errors import AccessError
from silversmith.workspace.projects import Projects
from silversmith.workspace.users import Role
from silversmith_dashboard.frame import Frame
from silversmith_dashboard.pages.registry import PAGES, Page
from silversmith_dashboard.routes.base import Handler, Route
from silversmith_dashboard.session import Session, Visit, as_id
from silversmith_dashboard.site import EVERYONE, RESEARCHERS

_POLICY_VIOLATION = 1008


def mount(document: Document) -> None:
    """Fill a new document with the page that its request was admitted to."""
    _frame_of(document).mount(document)


def _frame_of(document: Any) -> Frame:
    frame: Frame = document.session_context.request.frame
    return frame


class OnApplication(Handler):
    """Hands Bokeh's handlers the one application that draws every page."""

    def __init__(self, application: Any, request: Any, **arguments: Any) -> None:
        context = application.applications["/"]
        super().__init__(application, request, application_context=context, bokeh_websocket_path="")
        self.page: Page = arguments["page"]


class PageHandler(OnApplication, DocHandler):
    """Opens a page in the project that the URL names, or else in the one used last."""

    async def admitted(self) -> None:
        """Do the slow part of opening a page on a thread."""
        # These would let a caller join a page that is already open, or load it from elsewhere.
        if "Bokeh-Session-Id" in self.request.headers or any(
            name.startswith("bokeh-") for name in self.request.arguments
        ):
            raise AccessError("A page cannot be joined from elsewhere. Open it afresh.")
        frame = await self.blocking(self._frame, asyncio.get_running_loop())
        self.request.frame = frame  # type: ignore[attr-defined]
        self.set_private_cookie(self._project_cookie, str(frame.visit.project.id), days=365)

    @property
    def _project_cookie(self) -> str:
        return f"{self.site.cookie}-project"

    def _frame(self, loop: asyncio.AbstractEventLoop) -> Frame:
        query = {name: self.get_query_argument(name) for name in self.request.query_arguments}
        projects = Projects(self.site.workspace, self.user)
        wanted, last = as_id(query.get("project")), as_id(self.get_cookie(self._project_cookie))
        if wanted is None and last in {choice.id for choice in projects.all()}:
            wanted = last
        project = projects.default() if wanted is None else projects.open(wanted)
        query["project"] = str(project.id)
        self.page.load()
        visit = Visit(
            self.site, self.sign_in or "", self.user, project, self.origin, self.theme, query
        )
        return Frame(self.page, visit, projects.all(), self.site.needs_accounts(), loop)


class PageSocket(OnApplication, WSHandler):
    """The live connection of an open page, which lasts only as long as its user's access."""

    live: ClassVar[set["PageSocket"]] = set()
    _session: Session

    def check_origin(self, origin: str) -> bool:
        """Leave the origin to the guard, which has checked it already."""
        return True

    async def admitted(self) -> None:
        """Admit only the sign-in that opened the page, and never create a page here."""
        token = self.request.headers.get("Sec-WebSocket-Protocol", "").rpartition(",")[2].strip()
        try:
            page = self.application_context.get_session(get_session_id(token))
        except (ProtocolError, ValueError, KeyError, TypeError):
            raise AccessError("That page is no longer open. Reload it.") from None
        self._session = _frame_of(page.document).session
        if self._session.sign_in != self.sign_in:
            raise AccessError("That page was opened by someone else.")
        await self._session.hand_over()

    def open(self, *_: str, **__: str) -> None:
        """Start watching the connection."""
        self.set_nodelay(True)
        self.live.add(self)
        super().open()

    def on_close(self) -> None:
        """Free the page at once: a browser that comes back opens a new one."""
        self.live.discard(self)
        if self.connection is not None:
            self.connection.session.request_expiration()
        super().on_close()

    async def write_message(  # type: ignore[override]
        self, message: bytes | str | dict[str, Any], binary: bool = False, locked: bool = True
    ) -> None:
        """Write without waiting, so that nothing else runs while Bokeh holds its write lock.

        Panel 1.9 queues a change that finds the lock held, and may then forget to send it.
        """
        written = WebSocketHandler.write_message(self, message, binary)
        # A connection that fails is reported by `on_close`.
        written.add_done_callback(lambda done: done.cancelled() or done.exception())

    async def _handle(self, message: Any) -> Any:
        if await self.blocking(self.is_barred):
            self.close(_POLICY_VIOLATION)
            return None
        return await super()._handle(message)

    def is_barred(self) -> bool:
        """Look up whether the page's user has lost access."""
        return not self.site.admits(self.sign_in, self._session.project)


async def close_barred_sockets() -> None:
    """Close the pages of people who signed out or lost access, even if they send nothing."""
    sockets = list(PageSocket.live)
    for socket in await asyncio.to_thread(lambda: [each for each in sockets if each.is_barred()]):
        socket.close(_POLICY_VIOLATION)


class Home(Handler):
    """Sends each role to its first page."""

    def get(self) -> None:
        """Redirect."""
        self.redirect(self.site.url("reading" if self.user.role is Role.READER else "data"))


class NewProject(Handler):
    """Creates a project from the form in the project menu."""

    async def post(self) -> None:
        """Create the project and open it."""
        projects = Projects(self.site.workspace, self.user)
        project = await self.blocking(projects.create, self.get_body_argument("name"))
        self.redirect(self.site.url("data", project=project.id), status=303)


ROUTES = [
    Route("", Home, EVERYONE),
    Route("projects", NewProject, RESEARCHERS),
    *(Route(page.name, PageHandler, page.roles, {"page": page}) for page in PAGES),
    *(Route(f"{page.name}/ws", PageSocket, page.roles, {"page": page}) for page in PAGES),
]
