"""The project's scans with their thumbnails, and under each its masks."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import param

from silversmith.phrases import counted
from silversmith.workspace.scans import Scan
from silversmith_dashboard.components.scripted import Scripted
from silversmith_dashboard.session import Session

_KINDS = {"image": "", "mask": "Mask", "labels": "Label map"}


class ScanList(Scripted):
    """A list that filters by name, and unfolds the masks of the chosen scan."""

    rows = param.List(default=[])
    chosen = param.Integer(default=0, doc="The id of the marked scan.")
    thumbnails = param.String()

    _script = "scan-list.js"
    _styles = ("scan-list.css",)

    def __init__(self, session: Session, on_select: Callable[[int], object]) -> None:
        url = session.url("thumbnails/")
        super().__init__(thumbnails=url, margin=4)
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
        self.rows = [_with_parts(rows[scan_id], each) for scan_id, each in parts.items()]

    def _handle_msg(self, data: Any) -> None:
        self._on_select(int(data))


def _with_parts(row: dict[str, Any], parts: list[Any]) -> dict[str, Any]:
    kinds = Counter(part["about"].lower() or "image" for part in parts)
    counts = [counted(count, kind) for kind, count in kinds.items()]
    return row | {"about": ", ".join([row["about"], *counts]), "parts": parts}


def _about(scan: Scan) -> str:
    size = " × ".join(map(str, scan.grid.shape))
    return ", ".join(filter(None, [_KINDS[scan.kind], size, "colour" * (scan.channels > 1)]))
