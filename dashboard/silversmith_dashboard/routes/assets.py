"""Scripts, styles and fonts: ours, and those of Bokeh and Panel. None of them holds data."""

from bokeh.embed.bundle import extension_dirs
from bokeh.server.views.multi_root_static_handler import MultiRootStaticHandler
from bokeh.server.views.static_handler import StaticHandler
from panel.io.server import ComponentResourceHandler
from tornado.web import StaticFileHandler

from silversmith_dashboard.routes.base import PUBLIC, Handler, Route
from silversmith_dashboard.site import EVERYONE
from silversmith_dashboard.templating import STATIC, STATIC_VERSION


class Asset(Handler, StaticFileHandler):
    """A file that browsers may keep."""

    def set_extra_headers(self, path: str) -> None:
        """Let versioned URLs be kept for good, and have all others checked before each use."""
        versioned = self.request.query or f"/{STATIC_VERSION}/" in self.request.path
        self.set_header("Cache-Control", "max-age=31536000, immutable" if versioned else "no-cache")


class BokehAsset(Asset, StaticHandler):
    """A file of BokehJS."""


class ExtensionAsset(Asset, MultiRootStaticHandler):
    """A file of Panel or its Material components."""


class ComponentAsset(Asset, ComponentResourceHandler):
    """A file that a Panel component lists as its resource."""


ROUTES = [
    Route(r"assets/\w+/(.*)", Asset, PUBLIC, {"path": str(STATIC)}),
    Route(r"static/extensions/(.*)", ExtensionAsset, PUBLIC, {"root": extension_dirs}),
    Route(r"static/(.*)", BokehAsset, PUBLIC),
    Route(r"components/(.*)", ComponentAsset, EVERYONE),
]
