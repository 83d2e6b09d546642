"""Components whose JavaScript asks for its data over HTTP.

Slices sent through the page's websocket take three times as long, and cannot be dropped once
they are out of date. So each such component opens a feed, which the route ``feed/<token>`` serves.
"""

import secrets
from collections.abc import Callable, Mapping
from typing import Any
from weakref import WeakValueDictionary

import param
from panel.custom import JSComponent

from silversmith.errors import InputError
from silversmith_dashboard.session import Session
from silversmith_dashboard.templating import STATIC

Request = dict[str, Any]
Actions = Mapping[str, Callable[[Request], object]]

_open_feeds: WeakValueDictionary[str, "Feed"] = WeakValueDictionary()


class OutdatedError(InputError):
    """The request concerns something that has since been replaced."""


class Feed:
    """What one component of one page answers, to that page's user and until the page closes.

    Each action runs on a worker thread, and returns JSON values with NumPy arrays among them.
    """

    def __init__(self, session: Session, actions: Actions) -> None:
        self.session = session
        self.actions = actions
        token = secrets.token_urlsafe(16)
        self.url = session.site.url(f"feed/{token}")
        _open_feeds[token] = self
        session.on_close(lambda: _open_feeds.pop(token, None))


def find_feed(token: str) -> Feed | None:
    return _open_feeds.get(token)


class FedComponent(JSComponent):
    """A component that fills its container, drawn by a module in ``static/`` from a feed."""

    script = param.String(doc="The URL of the module that exports `render`.")
    feed = param.String(doc="The URL of the feed.")

    _esm = STATIC / "viewer" / "mount.js"
    _stylesheets = [(STATIC / "viewer" / "viewer.css").read_text("utf-8")]  # noqa: RUF012

    def __init__(self, session: Session, script: str, actions: Actions, **params: Any) -> None:
        self._feed = Feed(session, actions)
        fill = "stretch_width" if "height" in params else "stretch_both"
        params = {"sizing_mode": fill, "min_height": 200, "margin": 0} | params
        super().__init__(script=session.static(script), feed=self._feed.url, **params)
