"""Where the server listens, and how the person who started it gets in."""

import html
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

from tornado.netutil import bind_sockets

from silversmith.errors import InputError
from silversmith.workspace.settings import DEFAULT_PORT
from silversmith.workspace.users import Users
from silversmith_dashboard.site import Site


def listen(site: Site, port: int | None) -> list[socket.socket]:
    """Take a port. Without one given, a single user gets a free one if the usual one is taken."""
    if port is None and not site.needs_accounts():
        with suppress(OSError):
            return bind_sockets(DEFAULT_PORT, site.address)
        port = 0
    port = DEFAULT_PORT if port is None else port
    try:
        return bind_sockets(port, site.address)
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port} of {site.address}: {error.strerror}. "
            "Choose another --port or --address."
        ) from error


def origin_of(site: Site, port: int) -> str:
    """Return the scheme, host and port by which users reach the site."""
    host = socket.getfqdn() if site.address in {"0.0.0.0", "::"} else site.address
    return site.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"


def announce(
    site: Site, port: int, *, project_id: int | None, browser: bool, say: Callable[[str], None]
) -> None:
    """Say how to get in, and open a single user's link, at `project_id` if that is given."""
    if site.needs_accounts():
        path = site.url("")
    else:
        wanted = {} if project_id is None else {"project": project_id}
        path = site.url("login", token=site.link_token, **wanted)
    link = origin_of(site, port) + path
    say(f"Silversmith is serving {site.workspace.root} at\n\n    {link}\n")
    for advice in _advice(site, port):
        say(advice)
    if browser and not site.needs_accounts() and _has_screen():
        _open_in_browser(site, link)


def _advice(site: Site, port: int) -> list[str]:
    advice = []
    if site.needs_accounts() and not Users(site.workspace).have_accounts():
        advice.append(
            "No one can sign in yet. Make the first administrator with: "
            f"silversmith user add NAME --workspace {site.workspace.root}"
        )
    if not site.on_loopback and not origin_of(site, port).startswith("https:"):
        advice.append(
            "Passwords and images cross the network unencrypted. "
            "Serve on loopback behind a proxy with TLS, and name it with --public-url."
        )
    if site.on_loopback and not site.public_url and "SSH_CONNECTION" in os.environ:
        advice.append(
            f"To open it from your own computer: ssh -L {port}:{site.address}:{port} "
            f"{socket.gethostname()}"
        )
    return advice


def _has_screen() -> bool:
    """Without one, Python would start a text browser in the server's terminal."""
    return sys.platform != "linux" or bool(
        {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & {*os.environ}
    )


def _open_in_browser(site: Site, link: str) -> None:
    """Open the link through a private file, as everyone on a machine can read command lines."""
    page = site.workspace.scratch / "open.html"
    page.touch(mode=0o600)
    page.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">')
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
