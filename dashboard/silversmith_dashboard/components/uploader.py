"""A place to drop files and folders, which are streamed to the server's disk."""

from collections.abc import Callable
from functools import partial
from typing import Any

import param

from silversmith.workspace.uploads import Upload
from silversmith_dashboard.components.scripted import Scripted
from silversmith_dashboard.routes.uploads import Inbox, close_inbox, open_inbox
from silversmith_dashboard.session import Session


class Uploader(Scripted):
    """Takes files and folders by drag and drop or from a dialog, with progress and cancel.

    Parameters
    ----------
    on_upload : callable
        Takes each finished `Upload`, on the page. Read its files through ``session.run``, and
        keep a reference to it for as long as they are needed.
    """

    label = param.String(default="Drop files or a folder here")
    hint = param.String(default="", doc="A second line, such as the formats that are read.")
    accept = param.String(default="", doc='The endings that the dialog offers: ".csv,.xlsx".')
    multiple = param.Boolean(default=True, doc="Whether several files, or folders, are taken.")
    whole_page = param.Boolean(default=False, doc="Whether a drop anywhere on the page counts.")
    url = param.String()

    _script = "uploader.js"
    _styles = ("uploader.css",)

    def __init__(
        self, session: Session, on_upload: Callable[[Upload], object], **params: Any
    ) -> None:
        def deliver(upload: Upload) -> None:
            session.soon(partial(on_upload, upload))

        token = open_inbox(Inbox(session.user.id, session.project.id, deliver))
        session.on_close(partial(session.run, partial(close_inbox, token)))
        super().__init__(url=session.url(f"uploads/{token}"), **params)
