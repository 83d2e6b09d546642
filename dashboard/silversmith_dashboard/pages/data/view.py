"""Puts the Data page together: the uploader and the list, the viewer, and the details."""

from functools import partial

import panel as pn

from silversmith.workspace.scans import Scan, Scans
from silversmith_dashboard.components.layout import Part, Slot, empty_state, page_layout, section
from silversmith_dashboard.components.slice_viewer import Overlay, SliceViewer
from silversmith_dashboard.components.toggle import toggle
from silversmith_dashboard.components.uploader import Uploader
from silversmith_dashboard.pages.data.arrivals import Arrivals
from silversmith_dashboard.pages.data.details import Details
from silversmith_dashboard.pages.data.scan_list import ScanList
from silversmith_dashboard.pages.data.state import Opened, open_scan
from silversmith_dashboard.session import Session

_KINDS = {"": "Detect", "image": "As images", "mask": "As masks"}


def build(session: Session) -> pn.Row:
    return _DataPage(session).layout


class _DataPage:
    def __init__(self, session: Session) -> None:
        self._session, self._scans = session, Scans(session.project)
        self._question: Part | None = None
        self._opened: Opened | None = None
        self._list = ScanList(session, self._open)
        self._viewer = SliceViewer(session)
        self._details = Details(session, self._open)
        self._main = Slot(sizing_mode="stretch_both")
        self._empty = empty_state(
            "Add a scan to begin",
            "Drop files, a DICOM folder or a zip archive anywhere on this page. Masks that come "
            "with a scan are put on it. Names and dates in DICOM headers are not kept.",
            icon="upload_file",
        )
        arrivals = Arrivals(session, self._added, self._ask)
        kind = toggle("Add files as", _KINDS, lambda _: None)
        uploader = Uploader(
            session,
            lambda upload: arrivals.add(upload, kind.value or None),
            hint="DICOM, NIfTI, NRRD, TIFF, PNG and more",
            whole_page=True,
        )
        self.layout = page_layout(
            [section("Add", uploader, kind, arrivals.status), section("Scans", self._list)],
            self._main,
            details=[self._details.column],
        )
        self._open(session.recall("scan"))

    def _open(self, scan_id: int | None) -> None:
        """List the scans again, and show one: the first, if that one has gone."""
        self._session.run(partial(self._read, scan_id), self._show, key=self)

    def _read(self, scan_id: int | None) -> tuple[list[Scan], Opened | None]:
        listed = self._scans.all()
        chosen = [scan for scan in listed if scan.id == scan_id] or listed
        return listed, open_scan(self._scans, chosen[0].id) if chosen else None

    def _show(self, found: tuple[list[Scan], Opened | None]) -> None:
        listed, opened = found
        before, self._opened = self._opened, opened
        with pn.io.hold():
            self._list.show(listed)
            self._list.chosen = opened.scan.id if opened else 0
            self._details.show(opened, listed)
            if opened is not None:
                filled = opened.scan.kind != "image"
                overlays = [
                    Overlay(each, str(each.name), style="fill" if filled else "outline")
                    for each in opened.drawings
                ]
                other = before is None or _image_id(before.scan) != _image_id(opened.scan)
                self._viewer.show(opened.backdrop, overlays, reset=other)
                if other or filled:
                    self._viewer.go_to(opened.focus)
            self._arrange()
        self._session.remember(scan=opened and opened.scan.id)

    def _added(self, scans: list[Scan]) -> None:
        count = len(scans)
        self._session.notify(f"Added {scans[0].name}" + f" and {count - 1} more" * (count > 1))
        self._open(scans[0].id if count == 1 else _image_id(scans[0]))

    def _ask(self, question: Part | None) -> None:
        self._question = question
        self._arrange()

    def _arrange(self) -> None:
        self.layout.objects[-1].visible = self._opened is not None  # the column of details
        shown: Part = self._viewer if self._opened else self._empty
        shown = shown if self._question is None else self._question
        if self._main.objects != [shown]:
            self._main.show(shown)


def _image_id(scan: Scan) -> int:
    return scan.image_id or scan.id
