"""Streams a file that a page has prepared, once, to the person who asked for it."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO
from urllib.parse import quote

from tornado.iostream import StreamClosedError

from silversmith.workspace.errors import NotFoundError
from silversmith_dashboard.routes.base import ProjectHandler, Route
from silversmith_dashboard.site import RESEARCHERS

_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Offer:
    """A file that waits in a temporary folder for one user in one project."""

    user_id: int
    project_id: int
    subject: str
    path: Path
    folder: TemporaryDirectory[str]


_OFFERS: dict[str, Offer] = {}


def offer(download: Offer) -> str:
    """Return the token under which a file can be fetched from ``downloads/<token>``."""
    token = secrets.token_urlsafe()
    _OFFERS[token] = download
    return token


def withdraw(token: str) -> None:
    """Delete an offered file, unless it has been fetched."""
    if download := _OFFERS.pop(token, None):
        download.folder.cleanup()


class Download(ProjectHandler):
    """Sends an offered file with flat memory, and records the export."""

    async def get(self, token: str) -> None:
        """Send the file and delete it."""
        download = _OFFERS.get(token)
        caller = (self.user.id, self.project.id)
        if download is None or (download.user_id, download.project_id) != caller:
            raise NotFoundError("download")
        del _OFFERS[token]
        try:
            path = download.path
            await self.blocking(self.project.audit, "export", download.subject)
            self.set_header("Content-Type", "application/octet-stream")
            self.set_header("Content-Length", path.stat().st_size)
            name = quote(path.name, safe="")
            self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{name}")
            with path.open("rb") as file, suppress(StreamClosedError):
                await self._stream(file)
        finally:
            await self.blocking(download.folder.cleanup)

    async def _stream(self, file: BinaryIO) -> None:
        while chunk := await self.blocking(file.read, _CHUNK_BYTES):
            if not await self.blocking(self.site.admits, self.sign_in, self.project):
                self.detach().close()
                return
            self.write(chunk)
            await self.flush()


ROUTES = [Route(r"downloads/([\w-]+)", Download, RESEARCHERS)]
