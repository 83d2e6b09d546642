"""The route that monitors ask."""

from silversmith.workspace.users import Users
from silversmith_dashboard.routes.base import PUBLIC, Handler, Route


class Health(Handler):
    """Answers as long as the event loop runs and the database can be read."""

    async def get(self) -> None:
        """Read from the database, and say no more than that it worked."""
        await self.blocking(Users(self.site.workspace).have_accounts)
        self.finish({"status": "ok"})


ROUTES = [Route("health", Health, PUBLIC)]
