"""Small pictures of scans, which lists load as they scroll."""

from silversmith.workspace.scans import Scans
from silversmith_dashboard.routes.base import ProjectHandler, Route
from silversmith_dashboard.site import RESEARCHERS


class Thumbnail(ProjectHandler):
    """The thumbnail of one scan."""

    async def get(self, scan_id: str) -> None:
        """Send a PNG."""
        png = await self.blocking(Scans(self.project).thumbnail, int(scan_id))
        self.set_header("Content-Type", "image/png")
        self.finish(png)


ROUTES = [Route(r"thumbnails/(\d{1,18})", Thumbnail, RESEARCHERS)]
