"""The controls of each way to add tissue to a library."""

from collections.abc import Callable
from functools import partial

from silversmith.io.polygons import POLYGON_SUFFIXES
from silversmith.phrases import counted, listed
from silversmith.synthesis.patches import TISSUES
from silversmith.synthesis.settings import H_IN, H_OUT, PATCH_COUNT, PATCH_SIZE, STRIP_LENGTH
from silversmith.workspace.scans import Scan
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import control
from silversmith_dashboard.components.layout import Part, fields
from silversmith_dashboard.components.scan_picker import ScanPicker
from silversmith_dashboard.components.text import text
from silversmith_dashboard.components.toggle import toggle
from silversmith_dashboard.components.uploader import Uploader
from silversmith_dashboard.pages.patches.canvas import Canvas
from silversmith_dashboard.pages.patches.state import PatchesState

WAYS = {
    "squares": "Drag squares",
    "mask": "Pick from the mask",
    "outline": "Draw an outline",
    "strips": "Collect contour strips",
    "upload": "Upload ready-made patches",
}


class Ways:
    """Has a method for each of `WAYS`, which makes its controls."""

    def __init__(self, state: PatchesState, canvas: Canvas, masks: ScanPicker) -> None:
        self._state, self._canvas, self._masks = state, canvas, masks
        names = {tissue: tissue.capitalize() for tissue in TISSUES}
        self._tissue = toggle("Tissue", names, lambda tissue: state.param.update(tissue=tissue))

    def controls(self, way: str) -> list[Part]:
        make: Callable[[], list[Part]] = getattr(self, f"_{way}")
        return make()

    def _squares(self) -> list[Part]:
        state, advice = self._state, text(muted=True)
        better = "Squares give the paper's model. An outline predicts real results better."

        def advise(*_: object) -> None:
            place = "inside" if state.tissue == "interior" else "outside"
            advice.object = (
                f"Click {place} the object to add a patch of {side} × {side} pixels."
                if (side := state.square_side)
                else f"Drag a square {place} the object. The first sets the size of the rest."
            )

        state.param.watch(advise, ["tissue", "library"])
        advise()
        return [self._tissue, advice, text(better, muted=True)]

    def _mask(self) -> list[Part]:
        state = self._state
        # One button throughout, since a click on one that has just been replaced is lost.
        more = button("", lambda: state.session.run(state.outlined_alike, self._ask), visible=False)

        def offer(masks: dict[Scan, Scan]) -> None:
            label = f"Add {counted(len(masks), 'more outlined scan')}"
            more.param.update(label=label, visible=bool(masks))

        def look(*_: object) -> None:
            state.session.run(state.outlined_alike, offer, key=more)

        state.param.watch(look, ["mask", "library"])
        look()
        advice = (
            "Takes patches, strips and the outline's surroundings. This gives the profile model, "
            "which predicts real results best."
        )
        return [
            text(advice, muted=True),
            control(PATCH_SIZE, state),
            control(PATCH_COUNT, state),
            button("Pick patches", state.add_mask, kind="primary"),
            more,
        ]

    def _ask(self, masks: dict[Scan, Scan]) -> None:
        names = listed([scan.name for scan in masks])
        self._state.session.confirm(
            f"Add {names}? Their masks should show the same structure.",
            "Add",
            partial(self._state.add_masks, masks.values()),
        )

    def _outline(self) -> list[Part]:
        state, viewer = self._state, self._canvas.viewer
        advice = (
            "Click corner by corner or drag, and press Enter to close. A ring inside another is a "
            "hole. Saving keeps the outline as a mask, and picks patches by it."
        )

        def save() -> None:
            state.session.prompt(
                "Name of the outline",
                "Save",
                lambda name: state.save_outline(name, self._masks.refresh),
                "Outline",
            )

        clear = button("Clear", lambda: state.param.update(drawn={}))
        imported = Uploader(
            state.session,
            lambda upload: state.import_polygon(viewer.position, upload),
            label="Or drop a polygon here",
            hint="GeoJSON, or a table of x and y",
            accept=",".join(POLYGON_SUFFIXES),
            multiple=False,
        )
        keep = button("Save outline", save, kind="primary")
        return [text(advice, muted=True), fields(keep, clear), imported]

    def _strips(self) -> list[Part]:
        state, viewer = self._state, self._canvas.viewer
        advice = "Unrolls the band along the mask's outline on this slice, for the contour zone."
        return [
            text(advice, muted=True),
            *(control(setting, state) for setting in (H_IN, H_OUT, STRIP_LENGTH)),
            button("Collect strips", lambda: state.add_strips(viewer.position), kind="primary"),
        ]

    def _upload(self) -> list[Part]:
        uploader = Uploader(
            self._state.session,
            self._state.add_pictures,
            label="Drop patches here",
            hint="Pictures of one tissue, all of one size",
        )
        return [self._tissue, uploader]
