"""The Tornado application: Bokeh's sessions, behind our routes and no others."""

import panel as pn
from bokeh.application.handlers.function import FunctionHandler
from bokeh.server.tornado import BokehTornado
from bokeh.settings import settings as bokeh_settings
from panel.io.application import Application
from panel.reactive import Syncable
from tornado.routing import URLSpec
from tornado.web import HTTPError, RedirectHandler, RequestHandler

from silversmith_dashboard.logs import log
from silversmith_dashboard.routes.base import PUBLIC, Handler, Route
from silversmith_dashboard.routes.pages import mount
from silversmith_dashboard.routes.registry import all_routes
from silversmith_dashboard.site import Site

_SLOW_SECONDS = 2


class NotFound(Handler):
    """Takes every other URL, which hides the unguarded handlers that Bokeh and Panel add."""

    async def admitted(self) -> None:
        """Refuse."""
        raise HTTPError(404)


def create_application(site: Site) -> BokehTornado:
    """Assemble the routes of a site."""
    bokeh_settings.resources = "server"
    bokeh_settings.perform_document_validation = False
    pn.config.browser_info = False
    # Panel holds each change back for 50 ms. Previews are latest-wins, and need no such brake.
    Syncable._debounce = 1
    application = BokehTornado(
        {"/": Application(FunctionHandler(mount))},
        prefix=site.prefix,
        # The token in a page is readable by scripts, and by default holds all cookies and headers.
        include_cookies=[],
        include_headers=[],
        sign_sessions=True,
        secret_key=site.workspace.secret("pages").encode(),
        cookie_secret=site.workspace.secret("cookies"),
        check_unused_sessions_milliseconds=2_000,
        unused_session_lifetime_milliseconds=120_000,
        keep_alive_milliseconds=20_000,
        log_function=_log_request,
        site=site,
    )
    rules = [_rule(f"{site.prefix}/{route.path}", route) for route in all_routes()]
    bare_prefix = URLSpec(site.prefix, RedirectHandler, {"url": site.url(""), "permanent": False})
    application.add_handlers(".*", [*rules, bare_prefix, _rule(".*", Route("", NotFound, PUBLIC))])
    return application


def _rule(pattern: str, route: Route) -> URLSpec:
    handler = type(route.handler.__name__, (route.handler,), {"roles": route.roles})
    return URLSpec(pattern, handler, route.arguments)


def _log_request(handler: RequestHandler) -> None:
    """Log refused and slow requests by their handler, as URLs hold tokens and file names."""
    status, seconds = handler.get_status(), handler.request.request_time()
    if status >= 400 or seconds > _SLOW_SECONDS:
        log.info(
            "%s %s %d in %.2f s", handler.request.method, type(handler).__name__, status, seconds
        )
