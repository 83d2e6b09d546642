"""Components whose JavaScript asks for its data over HTTP.

Slices sent through the page's websocket take three times as long, and cannot be dropped once
they are out of date. So each such component opens a feed, which the route ``feed/<token>`` serves.
"""

import base64
import secrets
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import param

from silversmith.errors import InputError
from silversmith_dashboard.components.frames import pack
from silversmith_dashboard.components.scripted import Scripted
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


class FedComponent(Scripted):
    """A component that fills its container, drawn by a module in ``static/`` from a feed.

    Without a session, as in a notebook, there is no server to ask. The modules then come with the
    component, and requests and answers travel as its messages.
    """

    script = param.String(doc="The URL of the module that exports `render`, or its file name.")
    sources = param.Dict(default={}, doc="Without a server, the text of each module by name.")

    _script = "mount.js"
    _styles: ClassVar[tuple[str, ...]] = ("viewer/viewer.css",)

    def __init__(self, session: Session | None, script: str, **params: Any) -> None:
        self._session = session
        self._actions: Actions = {}
        # The feed before the present one stays open for requests that are still on their way.
        self._feeds: deque[Feed] = deque(maxlen=2)
        fill = "stretch_width" if "height" in params else "stretch_both"
        params = {"sizing_mode": fill, "min_height": 200, "margin": 0} | params
        if session is None:
            modules = [STATIC / "dom.js", *(STATIC / script).parent.glob("*.js")]
            params["sources"] = {path.name: path.read_text("utf-8") for path in modules}
        super().__init__(
            script=session.static(script) if session else (STATIC / script).name, **params
        )

    def _serve(self, actions: Actions) -> str:
        """Answer with these actions from now on. Return their feed's URL, if there is a server."""
        self._actions = actions
        if self._session is None:
            return ""
        self._feeds.append(Feed(self._session, actions))
        return self._feeds[-1].url

    def _receive(self, data: dict[str, Any]) -> None:
        """Take a message from the component's JavaScript."""

    def _handle_msg(self, data: dict[str, Any]) -> None:
        if self._session is not None or "ticket" not in data:
            self._receive(data)
            return
        answer: dict[str, object]
        try:
            frame = pack(self._actions[data["action"]](data["request"]))
            answer = {"frame": base64.b64encode(frame).decode()}
        except InputError as error:
            answer = {"message": str(error), "outdated": isinstance(error, OutdatedError)}
        self._send_msg({"ticket": data["ticket"], **answer})
