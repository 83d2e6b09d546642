"""Starts the server, and stops it cleanly."""

import asyncio
import html
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop, PeriodicCallback
from tornado.netutil import bind_sockets

from silversmith.errors import InputError
from silversmith.workspace.jobs.runner import JobRunner
from silversmith.workspace.users import Users
from silversmith_dashboard.application import create_application
from silversmith_dashboard.demo.runner import fill_demo
from silversmith_dashboard.routes.pages import close_barred_sockets
from silversmith_dashboard.site import Site
from silversmith_dashboard.warmup import warming_up

# Tornado holds a body in memory before any handler sees it. Streamed uploads lift the limit.
_BODY_BYTES = 8 << 20
_REQUEST_THREADS = 32
_ACCESS_CHECK_MILLISECONDS = 1000


def serve(
    site: Site, *, port: int, demo: bool, browser: bool, warm_up: bool, say: Callable[[str], None]
) -> None:
    """Serve a site until the process is interrupted or terminated.

    Parameters
    ----------
    port : int
        0 takes any free port.
    demo : bool
        First add the demo project, unless it is there.
    browser : bool
        Open the single-user link in a browser.
    warm_up : bool
        Compile the numerical code in the background, and not on its first use.
    say : callable
        Takes the lines meant for the person who started the server.
    """
    with site.workspace.claim():
        sockets = _listen(site.address, port)
        if demo:
            fill_demo(site, say)
        with JobRunner(site.workspace), warming_up(compile_kernels=warm_up):
            link = _link(site, sockets[0].getsockname()[1])

            def announce() -> None:
                say(f"Silversmith is serving {site.workspace.root} at\n\n    {link}\n")
                if not site.needs_accounts():
                    if browser:
                        _open_in_browser(site, link)
                elif not Users(site.workspace).have_accounts():
                    say("No one can sign in yet. Run `silversmith user add NAME`.")

            with suppress(KeyboardInterrupt):
                asyncio.run(_run(site, sockets, announce))


def _listen(address: str, port: int) -> list[socket.socket]:
    try:
        return bind_sockets(port, address)
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port} of {address}: {error.strerror}. "
            "Choose another --port or --address."
        ) from error


def _link(site: Site, port: int) -> str:
    host = socket.getfqdn() if site.address in {"0.0.0.0", "::"} else site.address
    origin = site.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    if site.needs_accounts():
        return origin + site.url("")
    return origin + site.url("login", token=site.link_token)


def _open_in_browser(site: Site, link: str) -> None:
    """Open the link through a private file, as everyone on a machine can read command lines."""
    page = site.workspace.scratch / "open.html"
    page.touch(mode=0o600)
    page.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">')
    threading.Thread(target=webbrowser.open, args=[page.resolve().as_uri()], daemon=True).start()


async def _run(site: Site, sockets: list[socket.socket], started: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(_REQUEST_THREADS, thread_name_prefix="request"))
    application = create_application(site)
    application.initialize(IOLoop.current())
    application.start()
    # Only a proxy on this machine is believed about the caller's address.
    behind_proxy = site.public_url is not None and site.on_loopback
    server = HTTPServer(application, xheaders=behind_proxy, max_body_size=_BODY_BYTES)
    server.add_sockets(sockets)
    PeriodicCallback(close_barred_sockets, _ACCESS_CHECK_MILLISECONDS).start()
    terminated = asyncio.Event()
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(terminated.set))
    started()
    try:
        await terminated.wait()
    finally:
        server.stop()
        application.stop()
