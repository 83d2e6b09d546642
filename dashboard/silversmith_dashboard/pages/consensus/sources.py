"""Choose the masks of a new consensus: the project's own, an upload, or a folder of the server."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import panel as pn

from silversmith.cohorts.cohort import in_order
from silversmith.errors import InputError
from silversmith.workspace.cohorts.files import masks_by_case
from silversmith.workspace.cohorts.record import CohortRecord
from silversmith.workspace.cohorts.store import Cohorts, Scoring
from silversmith.workspace.folders import Folders
from silversmith.workspace.scans import Scan, Scans
from silversmith.workspace.uploads import Upload
from silversmith_dashboard.components.buttons import button, link_button
from silversmith_dashboard.components.controls import select, text_input
from silversmith_dashboard.components.layout import Part, Slot, card
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import text
from silversmith_dashboard.components.toggle import toggle
from silversmith_dashboard.components.uploader import Uploader
from silversmith_dashboard.pages.consensus.state import Following
from silversmith_dashboard.session import Session

_EVERY_SCAN = ""
_OWN_REFERENCES = 0

_Add = Callable[[Callable[[Cohorts, Scoring | None], CohortRecord]], None]


def new_consensus(session: Session, state: Following) -> pn.Column:
    """The card on which raters' masks are chosen."""

    def add(make: Callable[[Cohorts, Scoring | None], CohortRecord]) -> None:
        state.add(lambda cohorts: make(cohorts, None))

    purpose = "Fuse several raters' masks of one scan or a whole cohort, and see how well each did."
    hint = "A folder for each case or for each rater, a zip archive, or the masks of one scan"
    ways = {
        "Masks in this project": lambda: _ProjectMasks(session, add, "Fuse these masks", 2).view,
        "Upload": lambda: _upload(session, add, "Drop the raters' masks here", hint),
        "Server folder": lambda: _ServerFolder(session, add).view,
    }
    return card("New consensus", text(purpose, muted=True), *_choice(ways), max_width=760)


def new_comparison(session: Session, state: Following, against: int | None) -> pn.Column:
    """The card on which predictions are chosen, and what they are scored `against`."""
    names = {
        record.id: f"The consensus of {record.name}"
        for record in state.records
        if record.finished and not record.compares
    } | {_OWN_REFERENCES: "References that I add with the predictions"}
    target = select(
        "Score against", names, value=against if against in names else next(iter(names))
    )

    def add(make: Callable[[Cohorts, Scoring | None], CohortRecord]) -> None:
        scoring = Scoring(target.value or None)
        state.add(lambda cohorts: make(cohorts, scoring))

    purpose = "Measure the overlap and the surface distances of one method's masks, or of several."
    hint = "A folder for each method, with a file for each case; and one of references, if needed"
    ways = {
        "Upload": lambda: _upload(session, add, "Drop the folders here", hint),
        "Server folder": lambda: _ServerFolder(session, add).view,
        "Masks in this project": lambda: _ProjectMasks(session, add, "Score these masks", 1).view,
    }
    return card(
        "Score predictions", text(purpose, muted=True), target, *_choice(ways), max_width=760
    )


def _choice(ways: Mapping[str, Callable[[], Part]]) -> list[Part]:
    slot = Slot()
    source = toggle("Source", {name: name for name in ways}, lambda name: slot.show(ways[name]()))
    slot.show(ways[source.value]())
    return [source, slot]


def _upload(session: Session, add: _Add, label: str, hint: str) -> pn.Column:
    def arrived(upload: Upload) -> None:
        def keep(cohorts: Cohorts, scoring: Scoring | None) -> CohortRecord:
            try:
                return cohorts.add_upload(upload.folder, scoring)
            finally:
                upload.discard()

        add(keep)

    advice = (
        "Grey images are optional: call them image or scan. A manifest may lie among the files."
    )
    uploader = Uploader(session, arrived, label=label, hint=hint)
    return pn.Column(uploader, text(advice, muted=True), sizing_mode="stretch_width")


class _ProjectMasks:
    """The scans that have `fewest` masks or more, with the button `verb` that takes them."""

    def __init__(self, session: Session, add: _Add, verb: str, fewest: int) -> None:
        self._session, self._add, self._verb = session, add, verb
        self._cases: Mapping[str, Mapping[str, Scan]] = {}
        self._left_out: set[str] = set()
        self._table = Table(
            {"used": "Used", "rater": "Mask", "cases": "Scans"},
            on_select=self._flip,
            max_height=380,
        )
        self.view = Slot()
        scans = Scans(session.project)
        session.run(lambda: masks_by_case(scans.all(), fewest=fewest), self._listed, key=self)

    def _listed(self, cases: Mapping[str, Mapping[str, Scan]]) -> None:
        self._cases = cases
        if not cases:
            advice = text("No scan of this project has masks enough. Add them, or choose Upload.")
            self.view.show(
                advice, link_button("Add scans and masks", self._session.page_url("data"))
            )
            return
        names = {case: case for case in cases}
        names |= {_EVERY_SCAN: f"All {len(cases)} scans"} if len(cases) > 1 else {}
        wanted = self._session.recall("scan")
        linked = [
            c for c, raters in cases.items() if wanted in (m.image_id for m in raters.values())
        ]
        first = linked[0] if wanted and linked else next(iter(names))
        self._choice = select("Scan", names, on_change=lambda _: self._draw(), value=first)
        advice = text(
            "Masks of one name count as one rater. Click a row to leave it out.", muted=True
        )
        take = button(self._verb, self._take, kind="primary", icon="play_arrow", width=200)
        self.view.show(self._choice, advice, self._table, take)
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

    def _take(self) -> None:
        cases = {
            case: {rater: scan.id for rater, scan in raters.items() if rater not in self._left_out}
            for case, raters in self._chosen().items()
        }
        name = self._choice.value or "All scans"
        self._add(lambda cohorts, scoring: cohorts.add_scans(name, cases, scoring))


class _ServerFolder:
    def __init__(self, session: Session, add: _Add) -> None:
        self._session, self._add, self._folders = session, add, Folders(session.project)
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
        self._add(lambda cohorts, scoring: cohorts.add_folder(folder, scoring))
