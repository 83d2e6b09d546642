"""Choose the masks of a new consensus: the project's own, an upload, or a folder of the server."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import panel as pn

from silversmith.cohorts.cohort import in_order
from silversmith.errors import InputError
from silversmith.workspace.cohorts.files import masks_by_case
from silversmith.workspace.folders import Folders
from silversmith.workspace.scans import Scan, Scans
from silversmith.workspace.uploads import Upload
from silversmith_dashboard.components.buttons import button, link_button
from silversmith_dashboard.components.controls import select, text_input
from silversmith_dashboard.components.layout import Slot, card
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import text
from silversmith_dashboard.components.toggle import toggle
from silversmith_dashboard.components.uploader import Uploader
from silversmith_dashboard.pages.consensus.state import Following
from silversmith_dashboard.session import Session

_EVERY_SCAN = ""


def new_consensus(session: Session, state: Following) -> pn.Column:
    """The card on which the masks are chosen."""
    slot = Slot()
    ways = {
        "Masks in this project": lambda: _ProjectMasks(session, state).view,
        "Upload": lambda: _upload(session, state),
        "Server folder": lambda: _ServerFolder(session, state).view,
    }
    source = toggle("Source", {name: name for name in ways}, lambda name: slot.show(ways[name]()))
    slot.show(ways[source.value]())
    purpose = text(
        "Fuse several raters' masks of one scan, or of a whole cohort, and see how well each did.",
        muted=True,
    )
    return card("New consensus", purpose, source, slot, max_width=760)


def _upload(session: Session, state: Following) -> pn.Column:
    def arrived(upload: Upload) -> None:
        state.add(lambda cohorts: cohorts.add_upload(upload.folder))

    hint = "A folder for each case or for each rater, a zip archive, or the masks of one scan"
    advice = (
        "Grey images are optional: call them image or scan. A manifest may lie among the files."
    )
    uploader = Uploader(session, arrived, label="Drop the raters' masks here", hint=hint)
    return pn.Column(uploader, text(advice, muted=True), sizing_mode="stretch_width")


class _ProjectMasks:
    def __init__(self, session: Session, state: Following) -> None:
        self._session, self._state = session, state
        self._cases: Mapping[str, Mapping[str, Scan]] = {}
        self._left_out: set[str] = set()
        self._table = Table(
            {"used": "Used", "rater": "Rater", "cases": "Scans"},
            on_select=self._flip,
            max_height=380,
        )
        self.view = Slot()
        session.run(lambda: masks_by_case(Scans(session.project).all()), self._listed, key=self)

    def _listed(self, cases: Mapping[str, Mapping[str, Scan]]) -> None:
        self._cases = cases
        if not cases:
            advice = text(
                "No scan of this project has two masks or more. Add them, or upload a cohort."
            )
            self.view.show(
                advice, link_button("Add scans and masks", self._session.page_url("data"))
            )
            return
        names = {case: case for case in cases}
        names |= (
            {_EVERY_SCAN: f"All {len(cases)} scans with several masks"} if len(cases) > 1 else {}
        )
        self._choice = select(
            "Scan", names, on_change=lambda _: self._draw(), value=next(iter(names))
        )
        advice = text(
            "Masks of one name count as one rater. Click a row to leave it out.", muted=True
        )
        fuse = button("Fuse these masks", self._fuse, kind="primary", icon="play_arrow", width=200)
        self.view.show(self._choice, advice, self._table, fuse)
        self._draw()

    def _chosen(self) -> dict[str, Mapping[str, Scan]]:
        return {
            c: raters for c, raters in self._cases.items() if self._choice.value in (c, _EVERY_SCAN)
        }

    def _draw(self) -> None:
        cases = self._chosen().values()
        self._table.show(
            {
                "used": "–" if rater in self._left_out else "✓",
                "rater": rater,
                "cases": sum(rater in each for each in cases),
            }
            for rater in sorted({rater for each in cases for rater in each}, key=in_order)
        )

    def _flip(self, row: Row) -> None:
        self._left_out ^= {row["rater"]}
        self._draw()

    def _fuse(self) -> None:
        cases = {
            case: {rater: scan.id for rater, scan in raters.items() if rater not in self._left_out}
            for case, raters in self._chosen().items()
        }
        name = self._choice.value or "All scans"
        self._state.add(lambda cohorts: cohorts.add_scans(name, cases))


class _ServerFolder:
    def __init__(self, session: Session, state: Following) -> None:
        self._session, self._state, self._folders = session, state, Folders(session.project)
        self._path = text_input("Folder")
        self._path.param.watch(lambda event: self._browse(event.new), "value")
        self._table = Table(
            {"name": "Folders in it"}, on_select=self._enter, empty="", max_height=360
        )
        self.view = Slot()
        session.run(self._folders.allowed, self._listed, key=self)

    def _listed(self, allowed: list[Path]) -> None:
        if not allowed:
            self.view.show(
                text("No folder is allowed yet. An administrator can allow one on the Admin page.")
            )
            return
        use = button("Use this folder", self._use, kind="primary", icon="folder_open", width=200)
        advice = text(
            "Choose the folder that holds the cases. Its files are read in place.", muted=True
        )
        self.view.show(advice, self._path, self._table, use)
        self._table.show({"name": str(each), "path": str(each)} for each in allowed)

    def _enter(self, row: Row) -> None:
        self._path.value = row["path"]

    def _browse(self, path: str) -> None:
        self._session.run(partial(self._rows, path.strip()), self._table.show, key=self)

    def _rows(self, path: str) -> list[Row]:
        allowed = self._folders.allowed()
        if not path:
            return [{"name": str(each), "path": str(each)} for each in allowed]
        folder = self._folders.resolve(path)
        try:
            names = [
                each.name for each in os.scandir(folder) if each.is_dir() and each.name[0] != "."
            ]
        except OSError as error:
            raise InputError(f"{path} cannot be listed ({error.strerror}). Check it.") from None
        up = {"name": "↑ Up", "path": "" if folder in allowed else str(folder.parent)}
        return [
            up,
            *({"name": name, "path": str(folder / name)} for name in sorted(names, key=in_order)),
        ]

    def _use(self) -> None:
        folder = self._path.value.strip()
        if not folder:
            raise InputError("No folder is chosen. Click one in the list.")
        self._state.add(lambda cohorts: cohorts.add_folder(folder))
