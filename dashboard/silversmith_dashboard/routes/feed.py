"""Slices, surfaces and edits, for the components of open pages."""

import json
from collections.abc import Callable
from http import HTTPStatus

from tornado.web import HTTPError

from silversmith_dashboard.components.feed import OutdatedError, Request, find_feed
from silversmith_dashboard.components.frames import pack
from silversmith_dashboard.routes.base import Handler, Route
from silversmith_dashboard.site import EVERYONE


class FrameHandler(Handler):
    """Answers a JSON request with a frame, as ``static/viewer/feed.js`` expects."""

    async def answer(self, respond: Callable[[Request], object]) -> None:
        """Call `respond` on a thread, and send what it returns."""
        try:
            frame = await self.blocking(lambda: pack(respond(self._request())))
        except OutdatedError as error:
            self._refuse(HTTPStatus.CONFLICT, str(error))
        else:
            self.set_header("Content-Type", "application/octet-stream")
            self.set_header("Content-Encoding", "deflate")
            self.write(frame)

    def _request(self) -> Request:
        try:
            return Request(json.loads(self.request.body))
        except (TypeError, ValueError):
            raise HTTPError(HTTPStatus.BAD_REQUEST) from None

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self.set_status(status)
        self.write({"message": message})


class FeedHandler(FrameHandler):
    """Passes a request to a feed of the caller's own page."""

    async def post(self, token: str, action: str) -> None:
        feed = find_feed(token)
        if feed is None or feed.session.user.id != self.user.id:
            self._refuse(HTTPStatus.GONE, "This page is no longer connected. Reload it.")
            return
        if action not in feed.actions:
            raise HTTPError(HTTPStatus.NOT_FOUND)

        def respond(request: Request) -> object:
            feed.session.check_access()
            return feed.actions[action](request)

        await self.answer(respond)


ROUTES = [Route(r"feed/([\w-]+)/(\w+)", FeedHandler, EVERYONE)]
