"""What a page is given: its user and project, background work, notices and clean-up."""

import asyncio
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar
from uuid import uuid4

from bokeh.document import Document
from panel.io.state import set_curdoc
from panel.layout import Column

from silversmith.workspace.errors import AccessError
from silversmith.workspace.project import Project
from silversmith.workspace.users import User
from silversmith_dashboard.background import Background, Task
from silversmith_dashboard.components.shell import Shell
from silversmith_dashboard.logs import explain
from silversmith_dashboard.site import Site

T = TypeVar("T")

# Apart from the threads that answer requests, so that slices never queue behind an export.
_WORKERS = ThreadPoolExecutor(24, thread_name_prefix="page")
_FIRST_RESULTS_SECONDS = 0.3


@dataclass(frozen=True)
class Visit:
    """The request that opened a page, as the guard admitted it."""

    site: Site
    sign_in: str
    user: User
    project: Project
    origin: str
    theme: str
    query: dict[str, str]


class Session:
    """One open page in one browser tab.

    An exception in any callback or background work of the page becomes a notice, and the page
    goes on working.

    Attributes
    ----------
    site : Site
        The workspace, and ``site.url(path)`` for routes outside a project.
    user : User
        Who opened the page. Stores check what they may do at the time of each action.
    project : Project
        The open project.
    dark : bool
        Whether the theme is dark. Changing the theme reloads the page.
    origin : str
        The scheme and host of the server, for links that are handed to other people.
    query : dict of str
        The page's URL parameters. Anyone can edit them.
    """

    def __init__(self, visit: Visit, document: Document, loop: asyncio.AbstractEventLoop) -> None:
        self.site = visit.site
        self.user = visit.user
        self.dark = visit.theme == "dark"
        self.origin = visit.origin
        self.query = dict(visit.query)
        self.sign_in = visit.sign_in
        self.shell = Shell(
            partial(loop.call_soon_threadsafe, self._release), health=visit.site.url("health")
        )
        self.project = visit.project
        self._document: Document | None = document
        self._loop = loop
        self._background = Background(_WORKERS, self.soon)
        self._polls = Background(_WORKERS, self.soon)
        self._cleanups: list[Callable[[], object]] = []
        self._held: list[Callable[[], object]] | None = None

    def check_access(self) -> None:
        """Raise `AccessError` if the user has since signed out, or lost the project.

        This reads the database, so call it on a thread.
        """
        if not self.site.admits(self.sign_in, self.project):
            raise AccessError("You are signed out, or no longer in this project. Reload the page.")

    def run(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        *,
        key: Hashable = None,
        failed: Callable[[BaseException], object] | None = None,
        intermediate: bool = False,
    ) -> None:
        """Run `work` on a thread, and then ``done(result)`` on the page.

        Parameters
        ----------
        work : callable
            Reads, writes or computes. It must not touch the page.
        key : hashable, optional
            Under one key the latest work wins, and earlier work is skipped or its result dropped:
            for previews and loading. Work without a key all runs, in order: for saving.
        failed : callable, optional
            Takes the error, in place of `fail`.
        intermediate : bool
            Also deliver results that newer work has overtaken, to keep up with a dragged slider.
        """
        self._background.submit(Task(work, done, failed or self.fail, intermediate), key)
        if self._document is not None:
            self.shell.busy = True

    def every(
        self, seconds: float, work: Callable[[], T], done: Callable[[T], object]
    ) -> Callable[[], None]:
        """Poll as `run` does, now and then `seconds` after each answer. Return a way to stop."""
        key = object()
        running = True

        def stop() -> None:
            nonlocal running
            running = False

        def ask() -> None:
            if running and self._document is not None:
                self._polls.submit(Task(work, answered, self.fail), key)

        def answered(result: T) -> None:
            if running:
                done(result)
                self._loop.call_soon_threadsafe(self._loop.call_later, seconds, ask)

        ask()
        return stop

    def soon(self, change: Callable[[], object]) -> None:
        """Have `change` called where the page may be changed. Any thread may call this."""
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._schedule, change)

    def _schedule(self, change: Callable[[], object]) -> None:
        if self._held is not None:
            self._held.append(change)
        elif self._document is not None:
            self._document.add_next_tick_callback(partial(self._apply, change))

    async def hand_over(self) -> None:
        """Get ready for the browser to fetch the page.

        Quick work is awaited, so that its results are drawn along with the rest. Later results
        are held until the page is drawn, as Panel drops or reorders changes made meanwhile.
        """
        deadline = self._loop.time() + _FIRST_RESULTS_SECONDS
        while self._background.busy and self._loop.time() < deadline:
            await asyncio.sleep(0.01)
        self._held = self._held or []

    def _release(self) -> None:
        held, self._held = self._held or [], None
        for change in held:
            self._schedule(change)

    def _apply(self, change: Callable[[], object]) -> None:
        with set_curdoc(self._document):
            try:
                change()
            except Exception as error:
                self.fail(error)
            self.shell.busy = self._background.busy

    def notify(self, text: str, kind: Literal["success", "warning", "error"] = "success") -> None:
        """Show a notice. An error stays until it is dismissed, or the user moves on."""
        self.shell.send("notify", text=text, kind=kind)

    def focus(self, layout: Column) -> None:
        """Move the focus to a layout's first control once that is drawn, unless the user types."""
        layout.tags = [tag := uuid4().hex]
        self.shell.send("focus", tag=tag)

    def fail(self, error: BaseException) -> None:
        """Tell the user what went wrong."""
        self.notify(explain(error), "error")

    def confirm(self, question: str, verb: str, confirmed: Callable[[], object]) -> None:
        """Ask before something that cannot be undone. `verb` labels the button that does it."""
        self.shell.ask(question, verb, None, lambda _: confirmed())

    def prompt(
        self, label: str, verb: str, answered: Callable[[str], object], text: str = ""
    ) -> None:
        """Ask for one line of text, such as a name, starting from `text`."""
        self.shell.ask(label, verb, text, answered)

    def remember(self, **values: object) -> None:
        """Keep values in the URL, so that `query` holds them after a reload. None removes one."""
        merged = self.query | values
        self.query = {name: str(value) for name, value in merged.items() if value is not None}
        self.shell.send("remember", query=self.query)

    def recall(self, name: str) -> int | None:
        """Return an id that the URL holds, or None."""
        return as_id(self.query.get(name))

    def url(self, path: str) -> str:
        """Return the URL of a `ProjectHandler` route in the open project."""
        return self.site.url(f"api/{self.project.id}/{path}")

    def static(self, path: str) -> str:
        """Return the URL of a file in the package's ``static`` folder."""
        return self.site.static(path)

    def page_url(self, page: str, **query: object) -> str:
        """Return the URL of another page, in the same project."""
        return self.site.url(page, **{"project": self.project.id, **query})

    def go(self, page: str, **query: object) -> None:
        """Open another page in this tab."""
        self.shell.send("go", url=self.page_url(page, **query))

    def on_close(self, cleanup: Callable[[], object]) -> None:
        """Have `cleanup` called when the tab has gone."""
        self._cleanups.append(cleanup)

    def close(self) -> None:
        """Stop delivering results, and clean up."""
        self._document = None
        while self._cleanups:
            self._cleanups.pop()()


def as_id(text: str | None) -> int | None:
    """Read a database id from a URL or a cookie."""
    return int(text) if text and text.isdecimal() and len(text) <= 18 else None
