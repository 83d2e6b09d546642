"""The editor, with the controls that choose, compare, save and download its segmentation."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from silversmith.errors import InputError
from silversmith.segmentation.settings import DEPTH
from silversmith.workspace.scans import Scan
from silversmith.workspace.segmentations import Segmentations
from silversmith_dashboard.components.buttons import button, link_button
from silversmith_dashboard.components.controls import distinct_names, select
from silversmith_dashboard.components.downloads import download
from silversmith_dashboard.components.editor_view import EditorView
from silversmith_dashboard.components.layout import (
    Part,
    Slot,
    empty_state,
    fields,
    page_layout,
    section,
)
from silversmith_dashboard.components.scan_picker import ScanPicker
from silversmith_dashboard.editor.backend import EditorBackend
from silversmith_dashboard.editor.measures import Reference
from silversmith_dashboard.pages.segment import state
from silversmith_dashboard.pages.segment.exports import FORMATS, export
from silversmith_dashboard.pages.segment.region_finder import RegionFinder
from silversmith_dashboard.pages.segment.smoothing import smoothing_controls
from silversmith_dashboard.session import Session

_NO_REFERENCE = "none"


class Editing:
    """Fills the page. `modes` stands at the top of its column."""

    def __init__(self, session: Session, settings: state.Settings, modes: Part) -> None:
        self._session, self._settings, self._modes = session, settings, modes
        self._project, self._store = session.project, Segmentations(session.project)
        self._opened: state.Opened | None = None
        self._finder = RegionFinder(session, settings, lambda: self._editor.refresh())
        self._segmentations = select("Segmentation", on_change=self._choose)
        self._references = select("Compare with", on_change=self._compare)
        manage = {
            "New segmentation…": self._create,
            "Rename…": self._rename,
            "Copy the reference into a structure…": self._adopt,
            "Delete…": self._delete,
        }
        downloads = {label: partial(self._download, suffix) for suffix, label in FORMATS.items()}
        above = Slot(
            modes,
            ScanPicker(session, lambda scan: self._open(scan, session.recall("segmentation"))),
            fields(self._segmentations, _menu("More", manage, width=64, margin=(4, 10, 4, 0))),
            self._finder,
        )
        below = Slot(
            self._references,
            fields(
                button("Save as masks", self._publish, margin=(4, 4, 4, 10)),
                _menu("Download", downloads, sizing_mode="stretch_width", margin=(4, 10, 4, 4)),
            ),
            section("Smoothing for regions", *smoothing_controls(settings)),
        )
        self._editor = EditorView(session, self._finder.crop, above=above, below=below)
        self._editor.param.watch(self._follow_depth, "depth")
        self._page = Slot(self._editor, sizing_mode="stretch_both")

    def __panel__(self) -> pn.Column:
        return self._page

    @property
    def _backend(self) -> EditorBackend:
        if self._opened is None:
            raise InputError("No scan is open. Choose one first.")
        return self._opened.backend

    def _open(self, scan: Scan | None, wanted: int | None) -> None:
        if scan is None:
            advice = "Add an image on the Data page, and then segment it here."
            way = link_button("Add a scan", self._session.page_url("data"))
            empty = empty_state("No scan to segment", advice, way, icon="gesture")
            self._page.show(page_layout([self._modes], empty))
            return
        # No one must draw on one scan while the page names another.
        self._opened = None
        self._editor.clear()
        self._finder.open(None)
        work = partial(state.open_segmentation, self._project, scan, wanted)
        self._session.run(work, self._show, key=self)

    def _show(self, opened: state.Opened) -> None:
        self._opened, chosen = opened, opened.backend.segmentation.id
        self._session.remember(segmentation=chosen)
        self._editor.show(opened.backend)
        self._finder.open(opened.backend)
        names = {each.id: each.name for each in opened.segmentations}
        self._segmentations.param.update(options=distinct_names(names), value=chosen)
        # The browser knows the choice by its name, which may have changed while its id has not.
        self._segmentations.param.trigger("value")
        self._list_references(opened.references)

    def _list_references(self, references: Mapping[str, str]) -> None:
        wanted = self._session.query.get("reference", "")
        key = wanted if wanted in references else _NO_REFERENCE
        options = distinct_names({_NO_REFERENCE: "No reference", **references})
        self._references.param.update(options=options, value=key)
        self._compare(key)

    def _choose(self, segmentation_id: int | None) -> None:
        if self._opened and segmentation_id != self._backend.segmentation.id:
            self._open(self._backend.scan, segmentation_id)

    def _compare(self, key: str | None) -> None:
        if self._opened is None:
            return
        backend, key = self._backend, key if key in self._opened.references else None
        self._session.remember(reference=key)

        def show(reference: Reference | None) -> None:
            if reference or backend.reference:
                backend.reference = reference
                self._editor.refresh()

        def load() -> Reference | None:
            return state.load_reference(self._project, key) if key else None

        self._session.run(load, show, key=self._references)

    def _follow_depth(self, event: param.parameterized.Event) -> None:
        regions = self._opened.backend.regions if self._opened else None
        if event.new and regions and regions.tree.strongest_edge:
            share = min(event.new / regions.tree.strongest_edge, DEPTH.maximum)
            self._settings.editors_depth = float(f"{share:.3g}")

    def _create(self) -> None:
        scan = self._backend.scan

        def create(name: str) -> None:
            work = partial(state.new_segmentation, self._project, scan, name)
            self._session.run(work, lambda made: self._open(scan, made.id))

        count = len(self._segmentations.options)
        self._session.prompt("Name", "Create", create, f"Segmentation {count + 1}")

    def _rename(self) -> None:
        scan, segmentation = self._backend.scan, self._backend.segmentation

        def rename(name: str) -> None:
            work = partial(self._store.rename, segmentation.id, name)
            self._session.run(work, lambda _: self._open(scan, segmentation.id))

        self._session.prompt("Name", "Rename", rename, segmentation.name)

    def _delete(self) -> None:
        scan, segmentation = self._backend.scan, self._backend.segmentation
        work = partial(self._store.delete, segmentation.id)
        self._session.confirm(
            f"Delete {segmentation.name} and all its structures? This cannot be undone.",
            "Delete",
            lambda: self._session.run(work, lambda _: self._open(scan, None)),
        )

    def _adopt(self) -> None:
        chosen, key = self._backend.segmentation.id, self._references.value
        if self._opened is None or key not in self._opened.references:
            raise InputError("There is no reference. Choose one under “Compare with” first.")

        def adopt(name: str) -> None:
            work = partial(state.adopt_reference, self._project, chosen, key, name)
            self._session.run(work, lambda _: self._editor.refresh())

        name = self._opened.references[key]
        self._session.prompt("Name of the new structure", "Copy", adopt, name)

    def _publish(self) -> None:
        backend = self._backend

        def publish() -> tuple[list[Scan], dict[str, str]]:
            masks = self._store.publish(backend.segmentation.id)
            return masks, state.list_references(self._project, backend.scan)

        def saved(found: tuple[list[Scan], dict[str, str]]) -> None:
            masks, references = found
            names = ", ".join(mask.name for mask in masks)
            self._session.notify(f"Saved for Patches and Consensus: {names}.")
            if self._opened and self._opened.backend is backend:
                self._opened = replace(self._opened, references=references)
                self._list_references(references)

        self._session.run(publish, saved)

    def _download(self, suffix: str) -> None:
        chosen = self._backend.segmentation.id
        produce = partial(export, self._project, chosen, suffix)
        download(self._session, produce, subject=f"segmentation {chosen}")


def _menu(label: str, actions: Mapping[str, Callable[[], object]], **params: Any) -> Part:
    menu = pmui.MenuButton(
        label=label,
        items=[{"label": name} for name in actions],
        variant="outlined",
        height=32,
        sx={"fontSize": 13, "height": 32, "textTransform": "none"},
        **params,
    )

    def chosen(item: Any) -> None:
        actions[item["label"]]()

    menu.on_click(chosen)
    return menu
