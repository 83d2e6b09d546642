"""The project's scans with their thumbnails, and under each its masks."""

from collections.abc import Callable, Sequence
from typing import Any

import param
from panel.custom import JSComponent

from silversmith.workspace.scans import Scan
from silversmith_dashboard.session import Session
from silversmith_dashboard.templating import STATIC

_KINDS = {"image": "", "mask": "Mask", "labels": "Label map"}


class ScanList(JSComponent):
    """A list that filters by name, and unfolds the masks of the chosen scan."""

    rows = param.List(default=[])
    chosen = param.Integer(default=0, doc="The id of the marked scan.")
    thumbnails = param.String()

    _esm = STATIC / "scan-list.js"
    _stylesheets = [(STATIC / "scan-list.css").read_text("utf-8")]  # noqa: RUF012

    def __init__(self, session: Session, on_select: Callable[[int], object]) -> None:
        url = session.url("thumbnails/")
        super().__init__(thumbnails=url, sizing_mode="stretch_width", margin=4)
        self._on_select = on_select

    def show(self, scans: Sequence[Scan]) -> None:  # type: ignore[override]
        """List the scans. One that belongs to an unlisted image stands on its own."""
        rows = {
            scan.id: {"id": scan.id, "name": scan.name, "about": _about(scan)} for scan in scans
        }
        parts: dict[int, list[Any]] = {s.id: [] for s in scans if s.image_id not in rows}
        for scan in scans:
            if scan.image_id in parts:
                parts[scan.image_id].append(rows[scan.id] | {"about": _KINDS[scan.kind]})
        self.rows = [rows[scan_id] | {"parts": each} for scan_id, each in parts.items()]

    def _handle_msg(self, data: Any) -> None:
        self._on_select(int(data))


def _about(scan: Scan) -> str:
    size = " × ".join(map(str, scan.grid.shape))
    return ", ".join(filter(None, [_KINDS[scan.kind], size, "colour" * (scan.channels > 1)]))
