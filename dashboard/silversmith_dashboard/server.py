"""Starts the server, and stops it cleanly."""

import asyncio
import ctypes
import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial

from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop, PeriodicCallback

from silversmith.workspace.jobs.runner import JobRunner
from silversmith_dashboard.application import create_application
from silversmith_dashboard.demo.runner import fill_demo
from silversmith_dashboard.launch import announce, listen, origin_of
from silversmith_dashboard.routes.pages import close_barred_sockets
from silversmith_dashboard.site import Site
from silversmith_dashboard.warmup import warming_up

# Tornado holds a body in memory before any handler sees it. Streamed uploads lift the limit.
_BODY_BYTES = 8 << 20
_REQUEST_THREADS = 32
_ACCESS_CHECK_MILLISECONDS = 1000
_M_ARENA_MAX = -8
_TRIM_MILLISECONDS = 2000


def serve(
    site: Site,
    *,
    port: int | None,
    demo: bool,
    browser: bool,
    warm_up: bool,
    say: Callable[[str], None],
) -> None:
    """Serve a site until the process is interrupted or terminated.

    Parameters
    ----------
    port : int, optional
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
        sockets = listen(site, port)
        taken = sockets[0].getsockname()[1]
        site.workspace.set_setting("url", origin_of(site, taken) + site.prefix)
        project_id = fill_demo(site.workspace, say) if demo else None
        started = partial(announce, site, taken, project_id=project_id, browser=browser, say=say)
        with JobRunner(site.workspace), warming_up() if warm_up else nullcontext():
            asyncio.run(_run(site, sockets, started))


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
    # glibc keeps freed memory for itself, which others on a shared machine would go without.
    libc = ctypes.CDLL(None)
    if trim := getattr(libc, "malloc_trim", None):
        libc.mallopt(_M_ARENA_MAX, 2)  # A heap for each thread would leave more gaps.
        PeriodicCallback(partial(asyncio.to_thread, trim, 0), _TRIM_MILLISECONDS).start()
    terminated = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, terminated.set)
    started()
    await terminated.wait()
    server.stop()
