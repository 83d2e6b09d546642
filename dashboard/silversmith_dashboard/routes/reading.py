"""The pages and requests of readers: below ``read/<token>``, or ``reading/<id>`` with an account.

These are plain pages with no live session. A reader's browser gets only what a `Step` holds and
what the trial's editor answers, and a page that is open goes on working after a restart.
"""

import time
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote

from tornado.web import HTTPError

from silversmith.errors import InputError
from silversmith.studies.course import Stage
from silversmith.studies.reads import Outcome
from silversmith.studies.settings import HEARTBEAT_SECONDS
from silversmith.studies.timing import Observed
from silversmith.workspace.errors import AccessError
from silversmith.workspace.studies.access import Pass, studies_read_by
from silversmith.workspace.studies.reading import Reading
from silversmith.workspace.workspace import Workspace
from silversmith_dashboard.components.feed import Request
from silversmith_dashboard.editor.backend import EditorBackend
from silversmith_dashboard.editor.tools import MANUAL
from silversmith_dashboard.routes.base import PUBLIC, Handler, Route
from silversmith_dashboard.routes.feed import FrameHandler
from silversmith_dashboard.session import as_id
from silversmith_dashboard.site import EVERYONE, RESEARCHERS

_CLEAN_UP = frozenset({"fill_holes", "keep_largest", "clear"})
_EDITOR_TOOLS: Mapping[str, frozenset[str]] = {
    "contour": MANUAL,
    "watershed": _CLEAN_UP | {"region"},
    "level_set": _CLEAN_UP | {"level_set"},
}
_ANSWER = "answer:"


@lru_cache(maxsize=64)
def _editor(workspace: Workspace, shown: Pass, position: int) -> EditorBackend:
    """Kept between requests for its level-set preview. It checks the pass on each one."""
    project, segmentation_id, families = Reading(workspace, shown).editing(position)
    tools = frozenset().union(*(_EDITOR_TOOLS[family] for family in families))
    return EditorBackend(project, segmentation_id, tools=tools)


class ReaderHandler(Handler):
    """A request from the reader whom the first part of the URL names."""

    async def admitted(self) -> None:
        """Take the reader's pass from the URL."""
        key = self.path_args.pop(0)
        by_link = self.roles is PUBLIC
        self.shown = Pass.of_link(key) if by_link else Pass.of_account(self.user, int(key))
        self.home = self.site.url(f"{'read' if by_link else 'reading'}/{key}")
        self.reading = Reading(self.site.workspace, self.shown)

    def editor(self, position: int) -> EditorBackend:
        return _editor(self.site.workspace, self.shown, position)


class ReaderPage(ReaderHandler):
    """Shows a reader where they stand, and takes the forms that move them on."""

    async def get(self) -> None:
        """Show the present step."""
        await self._show_step("")

    async def post(self) -> None:
        """Take a form, and show the next step."""
        study, pseudonym = await self.blocking(self.reading.title)
        try:
            await self.blocking(self._action())
        except AccessError:
            self.redirect(self.home, status=HTTPStatus.SEE_OTHER)
        except InputError as error:
            self.set_status(HTTPStatus.BAD_REQUEST)
            await self._show_step(str(error))
        else:
            if self.get_body_argument("work", "") == "erase":
                # The link has gone with everything else, so there is no page to go back to.
                step = {"stage": Stage.WITHDRAWN}
                self._show_sheet(study=study, pseudonym=pseudonym, step=step, erased=True)
            else:
                self.redirect(self.home, status=HTTPStatus.SEE_OTHER)

    def _action(self) -> Callable[[], None]:
        field = partial(self.get_body_argument, default="", strip=False)
        answers = {
            unquote(name.removeprefix(_ANSWER)): field(name)
            for name in self.request.body_arguments
            if name.startswith(_ANSWER)
        }
        match field("action"), as_id(field("position")), field("work"):
            case "consent", _, "":
                if not field("agreed"):
                    raise InputError("You have not agreed to take part. Tick the box to begin.")
                return partial(self.reading.consent, answers)
            case "start", int(position), "":
                return partial(self.reading.start, position)
            case "answer", int(position), "":
                return partial(self.reading.answer_trial, position, answers)
            case "close", _, "":
                return partial(self.reading.answer_closing, field("method"), answers)
            case "withdraw", _, "keep" | "erase" as work:
                return partial(self.reading.withdraw, erase=work == "erase")
        raise HTTPError(HTTPStatus.BAD_REQUEST)

    async def _show_step(self, problem: str) -> None:
        study, pseudonym = await self.blocking(self.reading.title)
        step = await self.blocking(self.reading.step)
        if step.stage is not Stage.READING:
            # Rounded up, so that the session is open at the minute that is shown.
            resumes = time.strftime("%A %d %B %Y at %H:%M %Z", time.localtime(step.resumes + 59))
            self._show_sheet(
                study=study, pseudonym=pseudonym, step=step, problem=problem, resumes=resumes
            )
        elif self.request.method == "POST":
            self.redirect(self.home, status=HTTPStatus.SEE_OTHER)
        else:
            editor = await self.blocking(self.editor, step.position)
            url = f"{self.home}/{step.position}"
            trial = {"url": url, "setup": editor.setup, "heartbeat": HEARTBEAT_SECONDS}
            self.show("reading/trial.html", study=study, step=step, trial=trial)

    def _show_sheet(self, **variables: Any) -> None:
        is_staff = self.roles is not PUBLIC and self.user.role in RESEARCHERS
        defaults = {"problem": "", "erased": False, "is_staff": is_staff}
        self.show("reading/sheet.html", **defaults | variables)


class TrialRequest(ReaderHandler, FrameHandler):
    """Takes a trial's events, and its pause or submission."""

    async def post(self, position: str, action: str) -> None:
        """Answer whether the trial goes on."""
        await self.answer(partial(self._respond, int(position), action))

    def _respond(self, position: int, action: str, request: Request) -> bool:
        match action, request:
            case "events", {"events": list(events)}:
                return self.reading.record(position, list(map(_observed, events)))
            case "pause", {"age": age}:
                self.reading.pause(position, age=age)
            case "submit", {"age": age, "outcome": outcome} if outcome in list(Outcome):
                self.reading.submit(position, Outcome(outcome), age=age)
            case _:
                raise HTTPError(HTTPStatus.BAD_REQUEST)
        return False


class EditorRequest(ReaderHandler, FrameHandler):
    """Passes a request to the editor of the trial that is being read."""

    async def post(self, position: str, action: str) -> None:
        """Answer with slices, or the state after an edit."""
        await self.answer(partial(self._respond, int(position), action))

    def _respond(self, position: int, action: str, request: Request) -> object:
        actions = self.editor(position).actions
        if action not in actions:
            raise HTTPError(HTTPStatus.NOT_FOUND)
        return actions[action](request)


class StudiesOfAccount(Handler):
    """Lists the studies that have invited the signed-in account."""

    async def get(self) -> None:
        """Show the list."""
        studies = await self.blocking(studies_read_by, self.site.workspace, self.user)
        self.show("reading/studies.html", studies=studies)


def _observed(event: object) -> Observed:
    match event:
        case {"page": page, "number": number, "kind": kind, "age": age}:
            return Observed(page, number, kind, age)
    raise HTTPError(HTTPStatus.BAD_REQUEST)


ROUTES = [
    Route("reading", StudiesOfAccount, EVERYONE),
    *(
        Route(start + rest, handler, roles)
        for start, roles in ((r"read/([\w-]+)", PUBLIC), (r"reading/(\d{1,18})", EVERYONE))
        for rest, handler in (
            ("", ReaderPage),
            (r"/(\d{1,9})/(\w+)", TrialRequest),
            (r"/(\d{1,9})/editor/(\w+)", EditorRequest),
        )
    ),
]
