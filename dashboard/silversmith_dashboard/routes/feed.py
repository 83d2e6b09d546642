"""Slices, surfaces and edits, for the components of open pages."""

import json
from http import HTTPStatus

from tornado.web import HTTPError

from silversmith_dashboard.components.feed import Feed, OutdatedError, find_feed
from silversmith_dashboard.components.frames import pack
from silversmith_dashboard.routes.base import Handler, Route
from silversmith_dashboard.site import EVERYONE


class FeedHandler(Handler):
    """Passes a JSON request to a feed of the caller's own page."""

    async def post(self, token: str, action: str) -> None:
        feed = find_feed(token)
        if feed is None or feed.session.user.id != self.user.id:
            self._refuse(HTTPStatus.NOT_FOUND, "This page is no longer connected. Reload it.")
            return
        try:
            frame = await self.blocking(self._answer, feed, action)
        except OutdatedError as error:
            self._refuse(HTTPStatus.CONFLICT, str(error))
        else:
            self.set_header("Content-Type", "application/octet-stream")
            self.set_header("Content-Encoding", "deflate")
            self.write(frame)

    def _answer(self, feed: Feed, action: str) -> bytes:
        feed.session.check_access()
        if action not in feed.actions:
            raise HTTPError(HTTPStatus.NOT_FOUND)
        try:
            request = json.loads(self.request.body)
        except ValueError:
            raise HTTPError(HTTPStatus.BAD_REQUEST) from None
        return pack(feed.actions[action](request))

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self.set_status(status)
        self.write({"message": message})


ROUTES = [Route(r"feed/([\w-]+)/(\w+)", FeedHandler, EVERYONE)]
