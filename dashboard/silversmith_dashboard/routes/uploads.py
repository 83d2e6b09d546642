"""Receives an upload in pieces, with flat memory, for the uploader that an open page shows."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from tornado.web import stream_request_body

from silversmith.errors import InputError
from silversmith.io.limits import MAX_FOLDER_BYTES
from silversmith.workspace.errors import NotFoundError
from silversmith.workspace.uploads import Upload
from silversmith_dashboard.routes.base import ProjectHandler, Route
from silversmith_dashboard.site import RESEARCHERS

_BUFFER_BYTES = 4 << 20  # a thread for each of the socket's small chunks would halve the speed


@dataclass
class Inbox:
    """Where one user's uploads to one project go. `deliver` is called from any thread."""

    user_id: int
    project_id: int
    deliver: Callable[[Upload], None]
    upload: Upload | None = None


_INBOXES: dict[str, Inbox] = {}


def open_inbox(inbox: Inbox) -> str:
    """Return the token under which ``uploads/<token>/<offset>`` takes the stream of an `Upload`."""
    token = secrets.token_urlsafe()
    _INBOXES[token] = inbox
    return token


def close_inbox(token: str) -> None:
    """Take no more, and delete an upload that is unfinished."""
    if upload := _INBOXES.pop(token).upload:
        upload.discard()


@stream_request_body
class Receive(ProjectHandler):
    """One piece of an upload. The piece at offset 0 starts a new one."""

    async def opened(self) -> None:
        """Find the upload before any of the body is read."""
        token, offset = self.path_args
        inbox = _INBOXES.get(token)
        if inbox is None or (inbox.user_id, inbox.project_id) != (self.user.id, self.project.id):
            raise NotFoundError("upload")
        self._inbox, self._offset = inbox, int(offset)
        if self._offset == 0:
            await self._abandon()
            inbox.upload = await self.blocking(Upload, self.project.workspace.scratch)
        if inbox.upload is None:
            raise NotFoundError("upload")
        self._upload = inbox.upload
        self._buffer = bytearray()
        self._refusal: InputError | None = None
        self.request.connection.set_max_body_size(MAX_FOLDER_BYTES)  # type: ignore[union-attr]

    async def data_received(self, chunk: bytes) -> None:
        """Gather a chunk. The socket is not read while this waits for the disk."""
        self._buffer += chunk
        if len(self._buffer) >= _BUFFER_BYTES:
            await self._store()

    async def put(self, *_: str) -> None:
        """End the piece, and hand the upload to its page if it was the last."""
        await self._store()
        if self._refusal is not None:
            await self._abandon()
            raise self._refusal
        if self._upload.complete and self._inbox.upload is self._upload:
            self._inbox.upload = None
            self._inbox.deliver(self._upload)
        del self._upload  # a handler lingers until the next garbage collection

    async def delete(self, *_: str) -> None:
        """Cancel the upload."""
        await self._abandon()

    async def _store(self) -> None:
        data, self._buffer = bytes(self._buffer), bytearray()
        try:
            if self._refusal is None:
                await self.blocking(self._upload.receive, self._offset, data)
        except InputError as error:
            # A browser reads no answer until it has sent the whole piece.
            self._refusal = error
        self._offset += len(data)

    async def _abandon(self) -> None:
        upload, self._inbox.upload = self._inbox.upload, None
        if upload is not None:
            await self.blocking(upload.discard)


ROUTES = [Route(r"uploads/([\w-]+)/(\d{1,18})", Receive, RESEARCHERS)]
