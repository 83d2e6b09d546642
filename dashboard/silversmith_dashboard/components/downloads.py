"""Downloads that are written to disk on a thread and streamed from there."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import panel_material_ui as pmui

from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.routes.downloads import Offer, offer, withdraw
from silversmith_dashboard.session import Session

Produce = Callable[[Path], Path]


def download(session: Session, produce: Produce, *, subject: str) -> None:
    """Have the browser save what `produce` writes.

    Parameters
    ----------
    produce : callable
        Runs on a thread. It writes into the empty folder that it is given, and returns the path of
        a file there, or of a subfolder, which is sent as a zip archive.
    subject : str
        What the audit log calls the export: by id, such as ``"scan 12"``, and never by name.
    """
    project = session.project

    def prepare() -> Offer:
        # The folder also deletes itself when an error or a closed tab leaves it unreferenced.
        folder = TemporaryDirectory(dir=project.workspace.scratch)
        path = produce(Path(folder.name))
        path = _zipped(path, Path(folder.name)) if path.is_dir() else path
        return Offer(session.user.id, project.id, subject, path, folder)

    def send(prepared: Offer) -> None:
        token = offer(prepared)
        session.on_close(lambda: withdraw(token))
        session.shell.send("download", url=session.url(f"downloads/{token}"))

    session.run(prepare, send, key=produce)


def download_button(
    session: Session, label: str, produce: Produce, *, subject: Callable[[], str], **params: Any
) -> pmui.Button:
    """A button that starts a `download`, and asks `subject` what it is at that moment."""
    return button(
        label, lambda: download(session, produce, subject=subject()), icon="download", **params
    )


def _zipped(source: Path, folder: Path) -> Path:
    files = sorted(source.rglob("*"))
    path = folder / f"{source.name}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in files:
            archive.write(file, file.relative_to(source))
    return path
