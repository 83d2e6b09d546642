"""An open page without a browser: its HTML, its websocket, and the routes that it is given."""

import json
import re
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from support.server import PATIENCE


def page_token(html):
    return re.search(r'"token":\s*"([^"]+)"', html)[1]


def open_socket(client, name, token, **headers):
    """Connect to a page's websocket with the cookies of an HTTP client."""
    request = client.build_request("GET", f"{name}/ws", headers=headers)
    return connect(
        str(request.url.copy_with(scheme="ws")),
        subprotocols=["bokeh", token],
        additional_headers={k: v for k, v in request.headers.items() if k in {"cookie", "origin"}},
        open_timeout=PATIENCE,
        ping_interval=None,
        max_size=None,
        max_queue=None,
        proxy=None,
    )


class LivePage:
    """Speaks Bokeh's protocol. `received` is the text of everything that the page was sent."""

    def __init__(self, client, name, **query):
        self.client = client
        self.received = client.get(name, params=query).raise_for_status().text
        self._name, self._components = name, {}

    def __enter__(self):
        self.socket = open_socket(self.client, self._name, page_token(self.received)).__enter__()
        self.wait_for("ACK")
        self.send("PULL-DOC-REQ")
        json.loads(self.wait_for('"roots"'), object_hook=self._note_component)
        self._send_event("document_ready")
        self.tell("Shell", "listening")
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, kind, content=None):
        for part in ({"msgid": "1", "msgtype": kind}, {}, content or {}):
            self.socket.send(json.dumps(part))

    def tell(self, component, data):
        """Send a message as the script of the first `component` of that class does."""
        self._send_event("data_event", model={"id": self._components[component]}, data=data)

    def _note_component(self, found):
        if name := found.get("attributes", {}).get("class_name"):
            self._components.setdefault(name, found["id"])
        return found

    def _send_event(self, name, **values):
        event = {
            "type": "event",
            "name": name,
            "values": {"type": "map", "entries": [*values.items()]},
        }
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        self.send("PATCH-DOC", {"events": [sent]})

    def wait_for(self, text):
        """Read until a further message holds `text`."""
        while text not in (fragment := self._read()):
            pass
        return fragment

    def find(self, pattern):
        """Return the first match of `pattern` in what the page was sent, or will be."""
        while not (match := re.search(pattern, self.received)):
            self._read()
        return match

    def wait_until_closed(self):
        """Return the code with which the server closes the connection."""
        with suppress(ConnectionClosed):
            while True:
                self._read()
        return self.socket.close_code

    def _read(self):
        fragment = self.socket.recv(PATIENCE)
        text = fragment if isinstance(fragment, str) else ""
        self.received += text
        return text
