"""The column that describes the chosen scan, with all that can be done to it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from silversmith.alignment import GridMismatchError
from silversmith.phrases import counted
from silversmith.workspace.importing import move_drawing
from silversmith.workspace.pairing import misfit
from silversmith.workspace.scans import Scan, Scans
from silversmith_dashboard.components.buttons import button, item_actions, link_button
from silversmith_dashboard.components.controls import distinct_names, select
from silversmith_dashboard.components.downloads import download
from silversmith_dashboard.components.facts import Facts
from silversmith_dashboard.components.layout import Part, Slot, fields, section
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import heading, text
from silversmith_dashboard.pages.data import state
from silversmith_dashboard.session import Session

_ONE_OBJECT = "To use one structure on other pages, make it a mask."


class Details:
    """Its widgets are made once, since each takes the browser long to mount.

    Parameters
    ----------
    changed : callable
        Called after a change, with the id of the scan to show, or None for any.
    """

    def __init__(self, session: Session, changed: Callable[[int | None], object]) -> None:
        self._session, self._scans, self._changed = session, Scans(session.project), changed
        self._scan: Scan | None = None
        self._masks = 0
        self._title, self._facts, self._notes = heading(margin=(14, 10, 4, 10)), Facts(), text()
        self._format, self._owner = select("Format"), select("Drawn on", on_change=self._attach)
        self._structures = Table(
            {"name": "Structure", "size": "Size"},
            actions={"To mask": self._extract},
            max_height=230,
        )
        self._with_masks = button("With masks", partial(self._download, state.export_with_masks))
        self._next = {
            page: link_button(label, "", kind="plain", sizing_mode="stretch_width")
            for page, label in (("patches", "Mark patches"), ("segment", "Segment"))
        }
        self._fuse = link_button("Fuse its masks", "", kind="plain", sizing_mode="stretch_width")
        self._onwards = section("Next", fields(*self._next.values()), self._fuse)
        self._parts: list[Part] = [
            self._title,
            item_actions({"Rename": self._rename, "Delete": self._delete}),
            self._facts,
            self._notes,
            self._owner,
            self._structures,
            self._onwards,
            section(
                "Download",
                self._format,
                fields(button("Download", partial(self._download, state.export)), self._with_masks),
            ),
        ]
        self.column = Slot()

    def show(self, opened: state.Opened | None, listed: Sequence[Scan]) -> None:
        self._scan = None  # so that filling the widgets is not taken for the user's choice
        if opened is None:
            self.column.show()
            return
        scan, formats = opened.scan, state.formats_for(opened.scan)
        self._masks = sum(each.image_id == scan.id for each in listed)
        self._title.object = scan.name
        self._facts.show(opened.facts)
        self._notes.object = "\n".join([*opened.notes, *[_ONE_OBJECT] * (scan.kind == "labels")])
        self._format.param.update(options=distinct_names(formats), value=next(iter(formats)))
        images = {0: "No scan"} | {each.id: each.name for each in listed if each.kind == "image"}
        self._owner.param.update(
            options=distinct_names(images),
            value=scan.image_id if scan.image_id in images else 0,
            visible=scan.kind != "image",
        )
        self._structures.show(
            {"label": label, "name": name, "size": size}
            for label, (name, size) in opened.structures.items()
        )
        self._structures.visible = bool(opened.structures)
        self._with_masks.visible = bool(self._masks)
        self._onwards.visible = scan.kind == "image"
        for page, link in self._next.items():
            link.href = self._session.page_url(page, scan=scan.id)
        self._fuse.href = self._session.page_url("consensus", consensus=0, scan=scan.id)
        self._fuse.visible = self._masks > 1
        if not self.column.objects:
            self.column.show(*self._parts)
        self._scan = scan

    def _download(self, export: Callable[..., Path]) -> None:
        if scan := self._scan:
            produce = partial(export, self._scans, scan, self._format.value)
            download(self._session, produce, subject=f"scan {scan.id}")

    def _rename(self) -> None:
        if scan := self._scan:

            def rename(name: str) -> None:
                work = partial(self._scans.rename, scan.id, name)
                self._session.run(work, lambda _: self._changed(scan.id))

            self._session.prompt("Name", "Rename", rename, scan.name)

    def _delete(self) -> None:
        if scan := self._scan:
            masks = f", its {counted(self._masks, 'mask')}" * bool(self._masks)
            work = partial(self._scans.delete, scan.id)
            self._session.confirm(
                f"Delete {scan.name}{masks} and all work on it? This cannot be undone.",
                "Delete",
                partial(self._session.run, work, lambda _: self._changed(scan.image_id)),
            )

    def _extract(self, row: Row) -> None:
        scan, scans, label = self._scan, self._scans, row["label"]
        if scan is None:
            return

        def first() -> tuple[Scan, list[Scan]]:
            return state.extract(scans, scan, label), state.still_to_extract(scans, scan, label)

        def offer(found: tuple[Scan, list[Scan]]) -> None:
            mask, others = found

            def rest() -> Scan:
                for each in others:
                    state.extract(scans, each, label)
                return mask

            self._made(mask)
            if others:
                maps = counted(len(others), "other label map")
                self._session.confirm(
                    f"Also make a mask of {mask.name} from {maps}?",
                    "Make masks",
                    partial(self._session.run, rest, self._made),
                )

        self._session.run(first, offer)

    def _attach(self, image_id: int) -> None:
        scan = self._scan
        if scan is None or scan.kind == "image":
            return
        move = partial(move_drawing, self._session.project, scan, image_id or None)

        def refused(error: BaseException) -> None:
            self._changed(scan.id)
            if not isinstance(error, GridMismatchError):
                self._session.fail(error)
                return
            self._session.confirm(
                f"{misfit(error)} Add a copy that is resampled onto that scan?",
                "Resample",
                partial(self._session.run, partial(move, resample=True), self._made),
            )

        self._session.run(move, self._made, failed=refused)

    def _made(self, scan: Scan) -> None:
        self._changed(scan.id)
