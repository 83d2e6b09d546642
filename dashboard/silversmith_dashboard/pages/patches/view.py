"""The Patches page: a scan, between the ways to add its tissue and the library so far."""

from functools import cache, partial
from pathlib import Path

import panel as pn
import param

from silversmith.io.write import file_name
from silversmith.synthesis.storage import SUFFIX, save_library
from silversmith.workspace.scans import Scan
from silversmith_dashboard.components.buttons import item_actions, link_button
from silversmith_dashboard.components.controls import select
from silversmith_dashboard.components.downloads import download
from silversmith_dashboard.components.gallery import Gallery
from silversmith_dashboard.components.layout import (
    Part,
    Slot,
    empty_state,
    page_layout,
    section,
)
from silversmith_dashboard.components.library_picker import LibraryPicker, OpenLibrary
from silversmith_dashboard.components.scan_picker import ScanPicker
from silversmith_dashboard.components.text import caution, text
from silversmith_dashboard.components.uploader import Uploader
from silversmith_dashboard.pages.patches.canvas import Canvas
from silversmith_dashboard.pages.patches.cards import cards_of
from silversmith_dashboard.pages.patches.state import PatchesState
from silversmith_dashboard.pages.patches.ways import WAYS, Ways
from silversmith_dashboard.session import Session


def build(session: Session) -> pn.Row:
    state = PatchesState(session, on_change=lambda library_id: libraries.refresh(library_id))
    canvas, main, tools = Canvas(state), Slot(sizing_mode="stretch_both"), Slot()
    is_way_chosen = False

    def choose_scan(scan: Scan | None) -> None:
        state.param.update(scan=scan, mask=None, drawn={})
        masks.refresh()
        if scan is None:
            upload = link_button("Go to Data", session.page_url("data"))
            advice = "Patches are cut from your own scans. Upload one first."
            main.show(empty_state("No scans yet", advice, upload, icon="grid_view"))
        elif main.objects != [canvas.viewer]:
            main.show(canvas.viewer)

    def choose_mask(mask: Scan | None) -> None:
        state.mask = mask
        if mask and not is_way_chosen:
            method.value = "mask"  # It predicts best.

    def choose_library(library: OpenLibrary | None) -> None:
        is_other = library and library.id != (state.library and state.library.id)
        state.library = library
        sources = [entry.scan_id for entry in library.entries if entry.scan_id] if library else []
        if is_other and sources and not (state.scan and state.scan.id in sources) and not pinned:
            scans.refresh(sources[0])

    def choose_way(way: str) -> None:
        nonlocal is_way_chosen
        is_way_chosen = True
        show_way(way)

    def show_way(way: str) -> None:
        canvas.viewer.tool = {"squares": "square", "outline": "polygon"}.get(way)
        tools.show(*controls_of(way))

    pinned = session.recall("scan")
    masks = ScanPicker(
        session,
        choose_mask,
        label="Mask",
        name="mask",
        kinds=("mask",),
        where=lambda mask: mask.image_id == (state.scan.id if state.scan else 0),
    )
    scans, libraries = ScanPicker(session, choose_scan), LibraryPicker(session, choose_library)
    controls_of = cache(Ways(state, canvas, masks).controls)
    method = select("Method", WAYS, on_change=choose_way)
    show_way(method.value)
    controls: list[Part] = [
        section("Source", scans, masks),
        section("Add tissue", method, tools),
        section("Collect into", libraries, *_library_actions(state)),
    ]
    return page_layout(controls, main, details=[_contents(state, canvas)])


def _library_actions(state: PatchesState) -> list[Part]:
    session, row = state.session, Slot()

    def rename() -> None:
        session.prompt("New name", "Rename", state.rename, state.chosen_library().name)

    def export() -> None:
        library = state.chosen_library()

        def produce(folder: Path) -> Path:
            path = folder / file_name(library.name, SUFFIX)
            save_library(library.content, path)
            return path

        download(session, produce, subject=f"library {library.id}")

    def delete() -> None:
        session.confirm(f"Delete {state.chosen_library().name}?", "Delete", state.delete)

    new = partial(session.prompt, "Name of the library", "Create", state.create)
    actions = item_actions({"New": new, "Rename": rename, "Export": export, "Delete": delete})
    state.param.watch(lambda event: row.show(*[actions] * bool(event.new)), "library")
    importer = Uploader(
        session,
        state.import_file,
        label="Import a library",
        hint="It holds real pixels: treat it as patient data",
        accept=SUFFIX,
        multiple=False,
    )
    return [row, importer]


def _contents(state: PatchesState, canvas: Canvas) -> Part:
    session, counts, warning, onward = state.session, text(), caution(), Slot()
    synthesize = link_button("Make silver standards", "", sizing_mode="stretch_width")
    gallery = Gallery(
        on_select=canvas.reveal,
        actions={"Remove": state.remove},
        empty="Nothing yet. What you add from your scans appears here.",
        side=228,
    )

    def show(event: param.parameterized.Event) -> None:
        library: OpenLibrary | None = event.new
        entries = library.entries if library else []
        session.run(partial(cards_of, entries), gallery.show, key=gallery)
        if library is None or not entries:
            counts.object = warning.object = ""
            onward.show()
            return
        content = library.content
        counts.object = (
            f"Patches: {len(content.interior)} interior, {len(content.exterior)} exterior\n"
            f"Strips: {len(content.strips)} · Outlined samples: {len(content.samples)}"
        )
        warning.object = " ".join(content.warnings) * (content.default_model == "fourier")
        synthesize.href = session.page_url("synthesize", library=library.id)
        ready = bool(content.samples or (content.interior and content.exterior))
        onward.show(*[synthesize] * ready)

    state.param.watch(show, "library")
    return section("In the library", counts, warning, onward, gallery)
